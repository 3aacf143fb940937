package admin_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/admin"
	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/ops/backup"
	"github.com/hongyan-sms/hongyan/internal/service/receivable"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

const manifestEntry = "hongyan-backup.json"

// inFolder keeps the files where these tests can look at them.
func inFolder(t *testing.T) app.Config {
	config := apptest.EmptyConfig(t)
	config.S3 = ""
	return config
}

// backedUp returns the backup of a shop with a customer, a stored file and a frozen audience.
func backedUp(t *testing.T) (path string, shop *apptest.Shop) {
	node := apptest.StartWith(t, inFolder(t))
	shop = node.Shop()
	shop.Create("/customers", apptest.Object{"phone": "19900000001"})
	_, err := node.Customer.Segments.Freeze(t.Context(), shop.ID, ident.New(), rule.Audience{Include: []rule.Segment{{Rule: "true"}}}, nil)
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(filepath.Join(node.Config.Data, "files"), fstest.MapFS{"posters/spring": {Data: []byte("新茶")}}))

	path = filepath.Join(t.TempDir(), "backup.zip")
	manifest, err := admin.Backup(t.Context(), node.Config, path)
	require.NoError(t, err)
	require.Equal(t, 1, manifest.Files)
	node.Stop()
	return path, shop
}

// altered returns a copy of a backup whose manifest and other entries have been edited by change.
func altered(t *testing.T, path string, change func(*backup.Manifest, map[string][]byte)) string {
	original, err := zip.OpenReader(path)
	require.NoError(t, err)
	defer original.Close()
	entries := map[string][]byte{}
	for _, entry := range original.File {
		entries[entry.Name], err = fs.ReadFile(original, entry.Name)
		require.NoError(t, err)
	}
	var manifest backup.Manifest
	require.NoError(t, json.Unmarshal(entries[manifestEntry], &manifest))
	change(&manifest, entries)
	if entries[manifestEntry] != nil {
		entries[manifestEntry], err = json.Marshal(manifest)
		require.NoError(t, err)
	}
	var packed bytes.Buffer
	out := zip.NewWriter(&packed)
	for name, content := range entries {
		entry, err := out.CreateHeader(&zip.FileHeader{Name: name})
		require.NoError(t, err)
		_, err = entry.Write(content)
		require.NoError(t, err)
	}
	require.NoError(t, out.Close())
	return saved(t, packed.Bytes())
}

func saved(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "altered.zip")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

func TestRestoreRefusesABadFileBeforeItWritesAnything(t *testing.T) {
	t.Parallel()
	path, _ := backedUp(t)
	whole, err := os.ReadFile(altered(t, path, func(*backup.Manifest, map[string][]byte) {})) // This copy is not compressed.
	require.NoError(t, err)
	withManifest := func(change func(*backup.Manifest)) string {
		return altered(t, path, func(m *backup.Manifest, _ map[string][]byte) { change(m) })
	}
	without := func(name string) string {
		return altered(t, path, func(_ *backup.Manifest, entries map[string][]byte) { delete(entries, name) })
	}
	escaping := altered(t, path, func(m *backup.Manifest, entries map[string][]byte) {
		entries["files/../escaped"] = []byte("x")
		m.Files++
	})
	config := inFolder(t)
	for _, bad := range []struct{ file, why string }{
		{saved(t, whole[:len(whole)/2]), "only the start of one"},
		{saved(t, nil), "is not a Hongyan backup"},
		{saved(t, []byte("phone,name\n")), "is not a Hongyan backup"},
		{saved(t, bytes.Replace(whole, []byte("19900000001"), []byte("19900000002"), 1)), "checksum"},
		{without(manifestEntry), "is not a Hongyan backup"},
		{without("tables/delivery/blacklist"), "is damaged"},
		{without("files/posters/spring"), "is damaged"},
		{escaping, "is damaged"},
		{withManifest(func(m *backup.Manifest) { m.Format++ }), "that release or a later one"},
		{withManifest(func(m *backup.Manifest) { m.Services[0].Version++ }), "that release or a later one"},
		{withManifest(func(m *backup.Manifest) { m.Services[0].Name = "lottery" }), "that release or a later one"},
		{withManifest(func(m *backup.Manifest) { m.Services[0].Tables[0].Name = "x; DROP TABLE y" }), "is damaged"},
		{withManifest(func(m *backup.Manifest) { m.Services = nil }), "it has no ledger"},
	} {
		_, err := admin.Restore(t.Context(), config, bad.file, io.Discard)
		require.ErrorContains(t, err, bad.why)
	}
	entries, err := os.ReadDir(config.Data)
	require.NoError(t, err)
	require.Empty(t, entries)
}

func TestARestoreThatWasCutShortIsNotServedAndCanBeRunAgain(t *testing.T) {
	t.Parallel()
	path, shop := backedUp(t)
	config := inFolder(t)
	short := altered(t, path, func(_ *backup.Manifest, entries map[string][]byte) {
		entries["tables/ops/setting_changes"] = []byte("t")
	})
	_, err := admin.Restore(t.Context(), config, short, io.Discard)
	require.ErrorContains(t, err, "must be run again")

	_, err = app.Open(t.Context(), config, io.Discard)
	require.ErrorContains(t, err, "run the same `hongyan restore` again")
	_, err = admin.Backup(t.Context(), config, filepath.Join(t.TempDir(), "half.zip"))
	require.ErrorContains(t, err, "has not finished")
	if elsewhere := config; config.Database != "" {
		elsewhere.Data = t.TempDir()
		_, err = app.Open(t.Context(), elsewhere, io.Discard)
		require.ErrorContains(t, err, "has not finished")
	}

	_, err = admin.Restore(t.Context(), config, path, io.Discard)
	require.NoError(t, err)
	shop.URL = apptest.StartWith(t, config).WithKeysReleased().URL
	require.Len(t, shop.Items("/customers"), 1)
	poster, err := os.ReadFile(filepath.Join(config.Data, "files", "posters", "spring"))
	require.NoError(t, err)
	require.Equal(t, "新茶", string(poster))
	require.NoDirExists(t, filepath.Join(config.Data, "files", "audiences"))
}

func TestRestoreLeavesExistingDataAlone(t *testing.T) {
	t.Parallel()
	path, _ := backedUp(t)
	node := apptest.Start(t)
	shop := node.Shop()
	_, err := admin.Restore(t.Context(), node.Config, path, io.Discard)
	require.ErrorContains(t, err, "is not empty")
	node.Restart()
	require.Equal(t, "shop", shop.Call("GET /merchant", nil)["name"])

	config := inFolder(t)
	require.NoError(t, os.CopyFS(config.Data, fstest.MapFS{"files/posters/spring": {}}))
	_, err = admin.Restore(t.Context(), config, path, io.Discard)
	require.ErrorContains(t, err, "files is not empty")
}

func TestABackupOfAnEarlierReleaseIsMigratedOn(t *testing.T) {
	t.Parallel()
	path, shop := backedUp(t)
	layouts, err := receivable.Schema.Layouts(t.Context())
	require.NoError(t, err)
	early := altered(t, path, func(m *backup.Manifest, _ map[string][]byte) {
		saved := &m.Services[slices.Index(app.Services, "receivable")]
		saved.Version, saved.Tables = 1, layouts[1] // They have no rows.
		m.Services = slices.DeleteFunc(m.Services, func(service backup.SavedService) bool { return service.Name == "ops" })
	})
	config := inFolder(t)
	_, err = admin.Restore(t.Context(), config, early, io.Discard)
	require.NoError(t, err)
	shop.URL = apptest.StartWith(t, config).WithKeysReleased().URL
	require.Empty(t, shop.Items("/receivables/digests"))
	require.Len(t, shop.Items("/customers"), 1)
}

func TestABackupHoldsEveryService(t *testing.T) {
	t.Parallel()
	manifest, err := admin.Backup(t.Context(), apptest.Start(t).Config, filepath.Join(t.TempDir(), "backup.zip"))
	require.NoError(t, err)
	var services []string
	for _, service := range manifest.Services {
		require.NotEmpty(t, service.Tables)
		services = append(services, service.Name)
	}
	require.ElementsMatch(t, []string{"customer", "campaign", "delivery", "schedule", "receivable", "ops"}, services)
}
