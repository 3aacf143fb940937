package cli_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func backupJob(admin *apptest.Shop) (path string) {
	return "/admin/jobs/" + admin.Items("/admin/jobs?kind=data.backup")[0]["id"].(string)
}

func TestBackupsRunByDefaultAndTheirAbsenceIsSaid(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	admin := node.Admin()
	job := backupJob(admin)
	require.NotEmpty(t, admin.Call("GET "+job, nil)["next_times"])
	require.Regexp(t, `warning +backups +none has been made yet; the first is due at`, runOn(t, node.Config, "doctor").succeeds())
	openAlerts := func() []object {
		require.NoError(t, node.Alerts.Round(t.Context()))
		return admin.Items("/admin/alerts?kind=no_backup&state=open")
	}
	require.Empty(t, openAlerts())

	admin.Call("POST "+job+"/pause", nil)
	node.Restart()
	node.AwaitAlert(admin, "/admin/alerts?kind=no_backup", "No backup has been made, and the backup job is paused")
	require.Regexp(t, `warning +backups +no backup has been made.*\n +To do: Resume it`, runOn(t, node.Config, "doctor").succeeds())

	runOn(t, node.Config, "backup", filepath.Join(t.TempDir(), "from-cron.zip")).succeeds()
	require.Empty(t, openAlerts())
	require.Regexp(t, `ok +backups +the last was made at`, runOn(t, node.Config, "doctor").succeeds())
}

func TestOldCopiesOfTheDataExpireWithoutTheJob(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	require.NoError(t, os.MkdirAll(filepath.Join(config.Data, "backups"), 0o700))
	paths := []string{"backups/hongyan-20200102T180000Z-b.zip", "backups/hongyan-20200101T180000Z-a.zip", "customer.db.v1.bak"}
	for i := range paths {
		paths[i] = filepath.Join(config.Data, paths[i])
		require.NoError(t, os.WriteFile(paths[i], nil, 0o600))
		require.NoError(t, os.Chtimes(paths[i], time.Time{}, time.Now().AddDate(0, 0, -8)))
	}
	apptest.StartWith(t, config)
	for _, path := range paths[1:] {
		apptest.Until(t, path+" is gone", func() bool {
			_, err := os.Stat(path)
			return os.IsNotExist(err)
		})
	}
	require.FileExists(t, paths[0])
}
