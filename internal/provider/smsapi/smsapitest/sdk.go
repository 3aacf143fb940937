package smsapitest

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// RunSDK runs one of the scripts in testdata/sdks from an adapter's folder, and reads what it prints.
func RunSDK(t *testing.T, script string, input, output any) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	encoded, err := json.Marshal(input)
	require.NoError(t, err)
	var stderr bytes.Buffer
	node := exec.CommandContext(ctx, "node", script)
	node.Dir, node.Stdin, node.Stderr = "../testdata/sdks", bytes.NewReader(encoded), &stderr
	node.Env = []string{"PATH=" + os.Getenv("PATH")} // With no proxy or credentials that an SDK might pick up.
	printed, err := node.Output()
	require.NoError(t, err, "it needs Node, and npm ci in internal/provider/testdata/sdks\n%s", &stderr)
	require.NoError(t, json.Unmarshal(printed, output), string(printed))
}
