package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app/apptest"
)

func TestDemoSendsThroughTheSandboxAndTouchesNothingElse(t *testing.T) {
	temporary, theirs := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Setenv("HONGYAN_DATA", theirs)
	t.Setenv("HONGYAN_DATABASE", "not a URL")

	printed := run(t, "demo", "--once", "--listen", "127.0.0.1:0").succeeds()
	for _, said := range []string{"5,001 rows: 5,000 new", "sends nothing", "accepted", "blacklist", "【鸿雁茶铺】"} {
		require.Contains(t, printed, said)
	}
	require.NotContains(t, printed, `"level"`)
	for _, folder := range []string{temporary, theirs} {
		entries, err := os.ReadDir(folder)
		require.NoError(t, err)
		require.Empty(t, entries)
	}
}

func TestDemoServesOnAndKeepsAFolderThatItWasGiven(t *testing.T) {
	data := filepath.Join(t.TempDir(), "demo")
	demo := run(t, "demo", "--listen", "127.0.0.1:0", "--data", data)
	demo.awaitOutput("openapi.json")
	find := func(pattern string) string { return regexp.MustCompile(pattern).FindStringSubmatch(demo.printed())[1] }
	shop := apptest.Shop{T: t, URL: find(`Serving at (\S+)`), Key: find(`HONGYAN_API_KEY=(\S+)`)}
	require.Equal(t, "finished", shop.Call("GET "+find(`(/campaigns/\S+)`), nil)["state"])
	require.Len(t, shop.Call("GET "+find(`(/messages[^']+)`), nil)["items"], 3)
	require.Positive(t, shop.Call("POST /segments/preview", []byte(find(`-d '(.+)'`)), "Content-Type", "application/json")["count"])
	demo.interrupt()
	demo.succeeds()

	run(t, "demo", "--listen", "127.0.0.1:0", "--data", data).fails("never touches existing data")
	run(t, "hold", "list", "--data", data).succeeds()
}
