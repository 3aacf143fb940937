//go:build oasdiff

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func wallet(properties, required string) string {
	return fmt.Sprintf(`{"openapi": "3.1.0", "info": {"title": "t", "version": "v1"}, "paths": {"/api/v1/wallet": {"get": {"responses": {"200": {
		"description": "", "content": {"application/json": {"schema": {"type": "object", "properties": {%s}, "required": [%s]}}}}}}}}}`, properties, required)
}

func TestOasdiffFindsWhatAnAnswerLosesAndNotWhatItGains(t *testing.T) {
	const spent, note = `"spent": {"type": "string"}`, `"note": {"type": "string"}`
	root := t.TempDir()
	write := func(name, text string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o600))
	}
	levels, err := os.ReadFile(filepath.Base(levelsFile))
	require.NoError(t, err)
	write(levelsFile, string(levels))
	write(changelogFile, changelog)
	write(acceptedFile, "")
	write(releasedFile, wallet(spent+","+note, `"spent"`))

	write(currentFile, wallet(spent+","+note+`, "new": {"type": "string"}`, `"spent", "new"`))
	require.NoError(t, run(t.Context(), root))
	write(currentFile, wallet(spent, `"spent"`))
	require.ErrorContains(t, run(t.Context(), root), "removed the optional property `note`")
	write(currentFile, wallet(note, ""))
	require.ErrorContains(t, run(t.Context(), root), lostField)
	write(acceptedFile, "[Spending has moved]\n"+lostField)
	require.NoError(t, run(t.Context(), root))
	write(currentFile, "{")
	require.ErrorContains(t, run(t.Context(), root), "oasdiff: exit status")
}
