package released_test

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/admin"
	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/ops/asset"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// installed lays out a release's data on SQLite.
func installed(t *testing.T, folder string) app.Config {
	config := apptest.EmptyConfig(t)
	config.Database, config.S3 = "", ""
	require.NoError(t, os.CopyFS(filepath.Join(config.Data, "files"), os.DirFS(filepath.Join(folder, "files"))))
	for _, service := range app.Services {
		_, err := openSQLite(t, config.Data, service).Exec(string(read(t, filepath.Join(folder, service+".sql"))))
		require.NoError(t, err)
	}
	return config
}

// upgraded serves the first release's data, after some statements on one service's database.
func upgraded(t *testing.T, service, statements string) *apptest.Node {
	config := installed(t, "testdata/1")
	_, err := openSQLite(t, config.Data, service).Exec(statements)
	require.NoError(t, err)
	return apptest.StartWith(t, config)
}

func TestABackupOfEachReleasesDataRestores(t *testing.T) {
	eachRelease(t, func(t *testing.T, folder string, r record) {
		file, config := filepath.Join(t.TempDir(), "backup.zip"), apptest.EmptyConfig(t)
		made, err := admin.Backup(t.Context(), installed(t, folder), file)
		require.NoError(t, errors.Join(err, made.RecordErr))
		_, err = admin.Restore(t.Context(), config, file, t.Output())
		require.NoError(t, err)
		shop := &apptest.Shop{T: t, URL: apptest.StartWith(t, config).WithKeysReleased().URL, Key: r.Key}
		require.NotEmpty(t, shop.Items("/customers"))
		link := shop.Call("POST "+r.Asset+"/link", object{})["url"].(string)
		require.Equal(t, assetText, string(apptest.Exchange(t, http.MethodGet, link, nil).Raw))
	})
}

func TestAnUpgradeStartsBackupsUnlessAnAdministratorHadSetTheJob(t *testing.T) {
	t.Parallel()
	for change, paused := range map[string]bool{"kind = kind": false, "timed_at = timed_at + 1": true, "last_run_id = 1": true} {
		admin := upgraded(t, "schedule", "UPDATE jobs SET "+change+" WHERE kind = 'data.backup'").Admin()
		jobs := admin.Items("/admin/jobs?kind=data.backup")
		require.Len(t, jobs, 1)
		require.Equal(t, paused, jobs[0]["state"] == "paused", change)
	}
}

func TestAFileThatOneCustomerHadBeforeTheUpgradeIsStillErasedWithThem(t *testing.T) {
	t.Parallel()
	node := upgraded(t, "ops", `DELETE FROM assets; DELETE FROM asset_attachments;
		INSERT INTO assets VALUES (7, 1, 'theirs', '', 1, 1, ''), (7, 2, 'shared', '', 1, 1, ''), (7, 3, 'loose', '', 1, 1, '');
		INSERT INTO asset_attachments VALUES (7, 10, 1), (7, 10, 2), (7, 11, 2)`)
	require.NoError(t, node.Assets.ForgetCustomer(t.Context(), 7, 10))
	require.NoError(t, node.Assets.ForgetCustomer(t.Context(), 7, 11))
	left, err := node.Assets.List(t.Context(), 7, nil, page.Request{})
	require.NoError(t, err)
	require.Equal(t, []string{"loose", "shared"}, xslices.Map(left.Items, func(a asset.Asset) string { return a.Name }))
}
