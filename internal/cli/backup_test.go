package cli_test

import (
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// onSQLite is a configuration that stays on SQLite when the tests run on MySQL.
func onSQLite(t *testing.T) app.Config {
	return app.Config{Data: t.TempDir(), Listen: "127.0.0.1:0", AllowPrivateTargets: true, SecretKey: strings.Repeat("ab", 32)}
}

func TestACampaignCaughtMidSendIsNeverSentAgain(t *testing.T) {
	t.Parallel()
	onTested := func(t *testing.T) app.Config { return apptest.EmptyConfig(t) }
	for name, configs := range map[string][2]func(*testing.T) app.Config{"from SQLite": {onSQLite, onTested}, "to SQLite": {onTested, onSQLite}} {
		t.Run(name, func(t *testing.T) { restoreMidSend(t, configs[0](t), configs[1](t)) })
	}
}

func restoreMidSend(t *testing.T, from, to app.Config) {
	original := apptest.StartWith(t, from)
	shop := newSender(t, original)
	numbers := shop.AddCustomers(20)
	shop.gateway.StallAfter(5)
	campaign := shop.Launch(nil)
	apptest.Until(t, "the sixth call is on the wire", func() bool {
		_, now := shop.Progress(campaign)
		return shop.gateway.Stalled() == 1 && now["accepted"] == 5
	})
	file := filepath.Join(t.TempDir(), "backup.zip")
	require.Contains(t, runOn(t, from, "backup", file).succeeds(), "does not hold the secret key")
	customers := shop.Items("/customers")

	shop.gateway.Resume() // Sending goes on, so the backup is now out of date.
	shop.Await(campaign, "finished")
	forgotten := shop.sendOne(number(50))
	shop.awaitField(forgotten, "state", "accepted")
	original.Stop()

	printed := runOn(t, to, "restore", file).succeeds()
	for _, said := range []string{"backup made at 20", "15 unfinished messages are now unknown", "0 launches", "Opt-outs", "draft", "hongyan release"} {
		require.Contains(t, printed, said)
	}
	shop.URL = apptest.StartWith(t, to).WithKeysReleased().URL
	require.Equal(t, customers, shop.Items("/customers"))
	require.Equal(t, object{"restored": 15.0}, shop.awaitField(campaign, "state", "finished")["reasons"])

	single := shop.sendOne(number(51))
	require.NotEqual(t, forgotten, single)
	held := shop.Launch(nil)
	shop.awaitField(held, "waiting_for", "hold")
	shop.Call("POST "+held+"/cancel", nil)
	shop.AwaitCounts(held, counts{"cancelled": 20}) // The dispatcher has had its turn.
	require.Equal(t, "pending", shop.Call("GET "+single, nil)["state"])
	require.Contains(t, runOn(t, to, "hold", "list").succeeds(), "all merchants (restore")

	runOn(t, to, "release").succeeds()
	shop.awaitField(single, "state", "accepted")
	shop.awaitField(shop.sendOne(number(52)), "state", "accepted")
	require.Equal(t, append(numbers, number(50), number(51), number(52)), shop.recipients())
	require.Equal(t, counts{"accepted": 5, "unknown": 15}, shop.Await(campaign, "finished"))
}

func TestALaunchThatTheBackupCaughtUndecidedFails(t *testing.T) {
	t.Parallel()
	original := apptest.Start(t)
	shop := newSender(t, original)
	shop.AddCustomers(1)
	draft := shop.Draft(nil)
	original.Stop()
	idle, err := app.Open(t.Context(), original.Config, io.Discard) // It records the launch, and does not carry it out.
	require.NoError(t, err)
	_, err = idle.Campaign.Launch(t.Context(), shop.ID, ident.Parse(path.Base(draft)), campaign.Seen{})
	require.NoError(t, errors.Join(err, idle.Close()))

	file, to := filepath.Join(t.TempDir(), "backup.zip"), apptest.EmptyConfig(t)
	runOn(t, original.Config, "backup", file).succeeds()
	require.Contains(t, runOn(t, to, "restore", file).succeeds(), "1 launch has failed")
	runOn(t, to, "release").succeeds()
	shop.URL = apptest.StartWith(t, to).URL
	failed := shop.awaitField(draft, "state", "failed")
	require.Equal(t, "restored", failed["error"].(object)["code"])
	require.Empty(t, shop.gateway.Taken())
}

func TestRestoreTakesTheKeyFromTheFolderAndAWrongOneCostsNothing(t *testing.T) {
	t.Parallel()
	from, to, file := t.TempDir(), filepath.Join(t.TempDir(), "new"), filepath.Join(t.TempDir(), "backup.zip")
	run(t, "merchant", "add", "--name", "shop", "--data", from).succeeds()
	run(t, "backup", file, "--data", from).succeeds()

	run(t, "restore", file, "--data", to).fails("put the old secret.key in")
	run(t, "restore", file, "--data", to, "--secret-key", strings.Repeat("cd", 32)).fails("not the one")
	run(t, "restore", file, "--data", to, "--secret-key", "abc").fails("64 hexadecimal digits")
	require.NoDirExists(t, to)

	require.NoError(t, os.Mkdir(to, 0o700))
	require.NoError(t, os.Rename(filepath.Join(from, "secret.key"), filepath.Join(to, "secret.key")))
	run(t, "restore", file, "--data", to).succeeds()
	run(t, "restore", file, "--data", to).fails("is not empty")
	require.Contains(t, run(t, "release", "--data", to).succeeds(), "Nothing is held")
}

func TestBackupIsPrivateAndReplacesNothing(t *testing.T) {
	t.Parallel()
	config, folder := apptest.EmptyConfig(t), t.TempDir()
	file := filepath.Join(folder, "backup.zip")
	runOn(t, config, "backup", file).fails("there is no data in")
	require.NoFileExists(t, filepath.Join(config.Data, "customer.db"))

	runOn(t, config, "merchant", "add", "--name", "shop").succeeds()
	runOn(t, config, "backup", filepath.Join(folder, "missing", "backup.zip")).fails("write " + filepath.Join(folder, "missing", "backup.zip"))
	runOn(t, config, "backup", file).succeeds()
	first, err := os.Stat(file)
	require.NoError(t, err)
	if runtime.GOOS != "windows" {
		require.EqualValues(t, 0o600, first.Mode())
	}
	runOn(t, config, "backup", file).fails("never replaces a file")
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Len(t, entries, 1)
	kept, err := os.Stat(file)
	require.NoError(t, err)
	require.True(t, os.SameFile(first, kept))
}
