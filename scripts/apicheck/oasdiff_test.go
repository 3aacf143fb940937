//go:build oasdiff

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const released = `{"openapi": "3.1.0", "info": {"title": "t", "version": "v1"}, "paths": {"/api/v1/wallet": {"get": {
	"operationId": "get-wallet",
	"parameters": [{"name": "format", "in": "query", "schema": {"type": "string", "default": "csv"}}],
	"responses": {"200": {"description": "", "content": {"application/json": {"schema": {"type": "object", "properties": {
		"spent": {"type": "string"}, "note": {"type": "string"}, "state": {"type": "string", "enum": ["open", "closed"]}
	}, "required": ["spent"]}}}}}}}}}`

func TestOasdiffFindsWhatBreaksAProgramAndNothingElse(t *testing.T) {
	root := t.TempDir()
	write := func(name, text string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o600))
	}
	checkAfter := func(replacements ...string) error {
		write(currentFile, strings.NewReplacer(replacements...).Replace(released))
		return run(t.Context(), root)
	}
	levels, err := os.ReadFile(filepath.Base(levelsFile))
	require.NoError(t, err)
	write(levelsFile, string(levels))
	write(changelogFile, changelog)
	write(acceptedFile, "")
	write(releasedFile, released)

	require.NoError(t, checkAfter(`"closed"`, `"closed", "frozen"`, `"note"`, `"new": {"type": "string"}, "note"`))
	require.ErrorContains(t, checkAfter(`"openapi"`, `]`), "oasdiff: exit status")
	err = checkAfter(`"spent"`, `"paid"`, `"note"`, `"remark"`, `"closed"`, `"shut"`, `"csv"`, `"xlsx"`, "get-wallet", "get-purse")
	for _, want := range []string{lostField, "`note`", "`closed`", "`csv`", "`get-wallet`"} {
		require.ErrorContains(t, err, want)
	}
	write(acceptedFile, "[Spending has moved]\n"+lostField)
	require.NoError(t, checkAfter(`"spent"`, `"paid"`))
}
