package cli_test

import (
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestDemoSendsThroughTheSandboxAndTouchesNothingElse(t *testing.T) {
	temporary, theirs := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Setenv("HONGYAN_DATA", theirs)
	t.Setenv("HONGYAN_DATABASE", "not a URL")

	printed := run(t, "demo", "--days", "0", "--once", "--listen", "127.0.0.1:0").succeeds()
	for _, said := range []string{"5,001 rows: 5,000 new", "sends nothing", "accepted", "blacklist", "【鸿雁茶铺】", "made 2 digests", "通常晚付"} {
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
	t.Parallel()
	data := filepath.Join(t.TempDir(), "demo")
	demo := run(t, "demo", "--days", "0", "--listen", "127.0.0.1:0", "--data", data)
	demo.awaitOutput("openapi.json")
	find := func(pattern string) string { return regexp.MustCompile(pattern).FindStringSubmatch(demo.printed())[1] }
	shop := apptest.Shop{T: t, URL: find(`Serving at (\S+)`), Key: find(`HONGYAN_API_KEY=(\S+)`)}
	require.Equal(t, "finished", shop.Call("GET "+find(`(/campaigns/\S+)`), nil)["state"])
	require.Len(t, shop.Call("GET "+find(`(/messages[^']+)`), nil)["items"], 3)
	require.Positive(t, shop.Call("POST /segments/preview", []byte(find(`-d '(.+)'`)), "Content-Type", "application/json")["count"])
	if app.HasConsole() {
		demo.awaitOutput("#")
		owner := shop.SignedIn(shop.Stranger().Try("POST /links/redeem", apptest.Object{"secret": find(`#(\S+)`)}))
		require.Equal(t, "鸿雁茶铺", owner.Call("GET /merchant", nil)["name"])
	} else {
		demo.awaitOutput("make build")
	}
	demo.interrupt()
	demo.succeeds()

	run(t, "demo", "--listen", "127.0.0.1:0", "--data", data).fails("never touches existing data")
	run(t, "hold", "list", "--data", data).succeeds()
}

func TestDemoLeavesAHistoryThatAgreesWithItsLog(t *testing.T) {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "demo")
	demo := run(t, "demo", "--days", "6", "--listen", "127.0.0.1:0", "--data", data)
	demo.awaitOutput("openapi.json")
	find := func(pattern string) string { return regexp.MustCompile(pattern).FindStringSubmatch(demo.printed())[1] }
	shop := apptest.Shop{T: t, URL: find(`Serving at (\S+)`), Key: find(`HONGYAN_API_KEY=(\S+)`)}

	zone, err := time.LoadLocation("Asia/Shanghai")
	require.NoError(t, err)
	logged, days := map[string]int{}, map[string]bool{}
	for _, message := range shop.Items("/messages") {
		at, err := time.Parse(time.RFC3339, message["at"].(string))
		require.NoError(t, err)
		logged[message["state"].(string)]++
		days[at.In(zone).Format(time.DateOnly)] = true
	}
	require.GreaterOrEqual(t, len(days), 6)
	totals := shop.Call("GET /statistics?from="+slices.Min(slices.Collect(maps.Keys(days)))+"&to="+slices.Max(slices.Collect(maps.Keys(days))), nil)["totals"].(apptest.Object)
	require.Positive(t, totals["opt_outs"])
	for _, state := range []string{"accepted", "delivered", "undelivered", "failed", "unknown", "suppressed"} {
		require.Positive(t, logged[state], state)
		require.EqualValues(t, logged[state], totals["counts"].(apptest.Object)[state], state)
	}

	timeOf := func(item apptest.Object, field string) time.Time {
		at, err := time.Parse(time.RFC3339, item[field].(string))
		require.NoError(t, err)
		return at
	}
	founded := timeOf(shop.Items("/keys")[0], "created_at")
	require.WithinDuration(t, time.Now().Add(-6*24*time.Hour), founded, time.Hour)
	for _, entry := range shop.Items("/audit") {
		require.WithinRange(t, timeOf(entry, "at"), founded, time.Now())
	}
	for _, customer := range shop.Items("/customers") {
		require.LessOrEqual(t, customer["attributes"].(apptest.Object)["最近购买"], timeOf(customer, "updated_at").Local().Format(time.DateOnly))
	}

	draft := shop.Items("/campaigns?state=draft")[0]["id"].(string)
	require.Equal(t, "image", shop.Items("/assets?campaign_id=" + draft)[0]["preview"])
	shop.Call("POST /campaigns/"+draft+"/launch", nil)
	require.Positive(t, shop.Await("/campaigns/"+draft, "finished")["delivered"])
	demo.interrupt()
	demo.succeeds()
	log, err := os.ReadFile(filepath.Join(data, "hongyan.log"))
	require.NoError(t, err)
	require.NotRegexp(t, `"level":"(WARN|ERROR)"`, string(log))
}

func TestOnlyTheDemoMakesUpReceipts(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Refused(http.StatusUnprocessableEntity, "unknown_kind", "POST /channels", apptest.Object{"name": "a", "kind": app.DemoChannel})
}
