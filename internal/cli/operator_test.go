package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestMerchantAddWorksBesideAServer(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	printed := runOn(t, node.Config, "merchant", "add", "--name", "Corner Shop", "--timezone", "Europe/London", "--region", "gb", "--currency", "gbp").succeeds()
	var made map[string]string
	require.NoError(t, json.Unmarshal([]byte(printed), &made))
	shop := apptest.Shop{T: t, URL: node.URL, Key: made["api_key"]}
	require.Subset(t, shop.Call("GET /merchant", nil),
		object{"id": made["id"], "name": "Corner Shop", "timezone": "Europe/London", "region": "GB", "currency": "GBP"})
}

func TestMerchantAddNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	config := apptest.EmptyConfig(t)
	runOn(t, config, "merchant", "add").fails("name:")
	for _, bad := range [][2]string{
		{"name", "  "}, {"name", strings.Repeat("长", 201)}, {"timezone", "Mars/Olympus"}, {"timezone", "Local"}, {"region", "XX"}, {"currency", "yuan"},
	} {
		require.Empty(t, runOn(t, config, "merchant", "add", "--name", "shop", "--"+bad[0], bad[1]).fails(bad[0]+":"))
	}
	run(t, "merchant", "ad").fails("unknown command")
}

func TestCommandsMayStartANewInstallationTogether(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	var commands []*command
	for range 4 {
		commands = append(commands, run(t, "merchant", "add", "--name", "shop", "--data", data))
	}
	for _, c := range commands {
		require.Contains(t, c.succeeds(), "api_key")
	}
}

func TestHoldStopsCampaignsButNotSingleMessages(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	held, free := newSender(t, node), newSender(t, node)
	held.AddCustomers(2)
	free.AddCustomers(2)

	require.Contains(t, runOn(t, node.Config, "hold", "--merchant", held.ID.String()).succeeds(), "Held: merchant "+held.ID.String())
	waiting := held.Launch(nil)
	held.awaitField(waiting, "waiting_for", "hold")
	free.Await(free.Launch(nil), "finished")
	held.awaitField(held.sendOne(number(7)), "state", "accepted")
	require.Equal(t, []string{number(7)}, held.recipients())

	runOn(t, node.Config, "hold").succeeds()
	alsoWaiting := free.Launch(nil)
	free.awaitField(alsoWaiting, "waiting_for", "hold")
	stillHeld := runOn(t, node.Config, "release").succeeds()
	require.Contains(t, stillHeld, held.ID.String())
	require.NotContains(t, stillHeld, "all merchants")
	free.Await(alsoWaiting, "finished")
	require.Equal(t, "hold", held.Call("GET "+waiting, nil)["waiting_for"])

	require.Equal(t, "Nothing is held.\n", runOn(t, node.Config, "release", "--merchant", held.ID.String()).succeeds())
	require.Equal(t, counts{"accepted": 2}, held.Await(waiting, "finished"))
}

func TestAMistypedHoldDoesNotSeemToWork(t *testing.T) {
	t.Parallel()
	config := apptest.EmptyConfig(t)
	for _, name := range []string{"hold", "release", "rotate-key"} {
		runOn(t, config, name).fails("there is no data in")
	}
	runOn(t, config, "merchant", "add", "--name", "shop").succeeds()
	for _, id := range []string{"", "0", "nobody"} {
		runOn(t, config, "hold", "--merchant", id).fails("no such merchant")
	}
	require.Equal(t, "Nothing is held.\n", runOn(t, config, "hold", "list").succeeds())
}

func TestSettingsReachARunningServerAndBadOnesAreRefused(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	require.Regexp(t, `launch_lease +5s`, runOn(t, node.Config, "settings").succeeds())
	require.Regexp(t, `launch_lease +9s`, runOn(t, node.Config, "settings", "set", "launch_lease", "9s").succeeds())
	apptest.Until(t, "the server follows", func() bool { return node.Ops.Settings().LaunchLease == 9*time.Second })

	runOn(t, node.Config, "settings", "set", "launch_lease", "soon").fails(`"soon" is not a duration`)
	runOn(t, node.Config, "settings", "set", "lease", "1s").fails("there are log_level")
	require.Regexp(t, `launch_lease +9s`, runOn(t, node.Config, "settings").succeeds())
	require.Regexp(t, `launch_lease +5s`, runOn(t, node.Config, "settings", "reset", "launch_lease").succeeds())
}

func TestChannelsAndErasedOptOutsSurviveANewKey(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := newSender(t, node)
	numbers := shop.AddCustomers(2)
	shop.Call("POST /blacklist", object{"phone": numbers[0]})
	shop.Call("DELETE /customers/"+shop.Items("/customers")[0]["id"].(string), nil)
	callback := shop.Call("GET /channels/"+shop.channel, nil)["callback_url"]

	newKey := strings.Repeat("cd", 32)
	runOn(t, node.Config, "rotate-key").fails("new-secret-key must be 64")
	runOn(t, node.Config, "rotate-key", "--new-secret-key", newKey).succeeds()
	shop.awaitField(shop.sendOne(number(7)), "state", "accepted") // A running node keeps working.
	runOn(t, node.Config, "serve", "--listen", "127.0.0.1:0").fails("the secret key is not the one")

	node.Config.SecretKey = newKey
	node.Restart()
	shop.AddCustomers(2)
	require.Equal(t, object{"blacklist": 1.0}, shop.awaitField(shop.Launch(nil), "state", "finished")["reasons"])
	require.Equal(t, []string{numbers[1], number(7)}, shop.recipients())
	require.Equal(t, callback, shop.Call("GET /channels/"+shop.channel, nil)["callback_url"])
}

func TestTheKeyInTheDataFolderIsRotatedInPlace(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	keyFile := filepath.Join(data, "secret.key")
	run(t, "merchant", "add", "--name", "shop", "--data", data).succeeds()
	oldKey, err := os.ReadFile(keyFile)
	require.NoError(t, err)

	run(t, "rotate-key", "--data", data).succeeds()
	run(t, "hold", "list", "--data", data).succeeds()
	run(t, "hold", "list", "--data", data, "--secret-key", string(oldKey)).fails("the secret key is not the one")

	require.NoError(t, os.Remove(keyFile))
	run(t, "hold", "list", "--data", data).fails("bring back the file")
	require.NoFileExists(t, keyFile)
}

func TestServeTakesAVariableAndAFileAndStopsCleanly(t *testing.T) {
	data := t.TempDir()
	t.Setenv("HONGYAN_LISTEN", "127.0.0.1:0")
	server := run(t, "serve", "--config", writeFile(t, "hongyan.yaml", "data: '"+data+"'"))
	server.awaitOutput(`"msg":"serving"`)
	var line struct{ Address string }
	printed := server.printed()
	require.NoError(t, json.NewDecoder(strings.NewReader(printed[max(strings.Index(printed, "{"), 0):])).Decode(&line))
	require.Equal(t, "ready\n", string(apptest.Exchange(t, "GET", "http://"+line.Address+"/readyz", nil).Raw))
	require.FileExists(t, filepath.Join(data, "delivery.db"))
	server.interrupt()
	require.Contains(t, server.succeeds(), `"msg":"stopped"`)
}
