package api

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
)

func TestOperationIDsAndAuditingDoNotChange(t *testing.T) {
	paths := describe("").Paths
	var got strings.Builder
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		item := paths[path]
		for _, op := range []*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete} {
			if op != nil {
				fmt.Fprintf(&got, "%s %s %s audit=%s\n", op.Method, op.Path, op.OperationID, rest.AuditModeOf(op))
			}
		}
	}
	want, err := os.ReadFile("testdata/operations.txt")
	require.NoError(t, err)
	require.Equal(t, string(want), got.String(),
		"A released operation ID must not change: it is the action in stored audit entries, the key of the console's words for "+
			"them, and a method's name in generated clients. A route that stops being audited leaves changes unrecorded. "+
			"For a new route, add its line to testdata/operations.txt.")
}
