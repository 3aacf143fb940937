package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	lostField = "GET /api/v1/wallet: removed the required property `spent` from the response with the `200` status"
	lostRoute = "POST /api/v1/customers/tags: API path removed without deprecation"
	changelog = `# Changelog

## Unreleased

### Spending has moved

**To upgrade:** read it from the statement.

### Faster imports

They are.

### No step

**To upgrade:**

<!--
### Hidden

**To upgrade:** nobody reads this.
-->

## 1.0.0

### Long ago

**To upgrade:** restart.
`
)

func TestAnAcceptedBreakWithAnUpgradeStepPasses(t *testing.T) {
	require.NoError(t, check(nil, "# Nothing yet.\n", changelog))
	list := "# Why.\n\n[Spending has moved]\n" + lostField + "\n  " + lostRoute
	require.NoError(t, check([]string{lostRoute, lostField}, list, changelog))
	crlf := strings.NewReplacer("\n", "\r\n")
	require.NoError(t, check([]string{lostRoute, lostField}, crlf.Replace(list), crlf.Replace(changelog)))
}

func TestAnyOtherBreakFails(t *testing.T) {
	for name, c := range map[string]struct{ list, want string }{
		"not listed":             {"", "break programs. Undo them, or add these lines to " + acceptedFile + ":\n" + lostField},
		"only in a comment":      {"[Spending has moved]\n# " + lostField, "break programs"},
		"another is listed":      {"[Spending has moved]\n" + lostRoute, "break programs"},
		"one too many is listed": {"[Spending has moved]\n" + lostField + "\n" + lostRoute, "Remove these lines:\n" + lostRoute},
		"under no title":         {lostField, "names no [changelog entry]"},
		"not in the changelog":   {"[Wallets]\n" + lostField, `no heading "### Wallets"`},
		"in an earlier release":  {"[Long ago]\n" + lostField, `no heading "### Long ago"`},
		"commented out":          {"[Hidden]\n" + lostField, `no heading "### Hidden"`},
		"with no upgrade step":   {"[Faster imports]\n" + lostField, "must say what to do"},
		"with an empty step":     {"[No step]\n" + lostField, "must say what to do"},
	} {
		require.ErrorContains(t, check([]string{lostField}, c.list, changelog), c.want, name)
	}
}
