package app

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Nodes find each other's procedures by path, so a path must never change by accident. After a deliberate change, edit
// the file by hand (it is sorted), or run:
//
//	HONGYAN_TEST_UPDATE=1 go test ./internal/app -run TestRPCPaths
func TestRPCPathsMatchTheGoldenFile(t *testing.T) {
	const golden = "testdata/rpc_paths.txt"
	node, err := Open(t.Context(), Config{Data: t.TempDir()}, io.Discard)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, node.Close()) })

	paths := strings.Join(node.mesh.Paths(), "\n") + "\n"
	if os.Getenv("HONGYAN_TEST_UPDATE") != "" {
		require.NoError(t, os.WriteFile(golden, []byte(paths), 0o600))
	}
	want, err := os.ReadFile(golden)
	require.NoError(t, err)
	require.Equal(t, string(want), paths, "if the change is deliberate, run this test with HONGYAN_TEST_UPDATE=1")
}
