package released_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/admin"
	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

// record is what a release knew of its installation. It lies beside the databases and files.
type record struct {
	At  time.Time `json:"at"`
	Key string    `json:"api_key"`
	// Answers has the API's responses by path, and Migrations has the SHA-256 of each migration.
	Answers    map[string]any    `json:"answers"`
	Migrations map[string]string `json:"migrations"`
	// Paused is a campaign that has yet to send, and Asset a file that holds assetText.
	Paused string `json:"paused"`
	Asset  string `json:"asset"`
}

const assetText = "会员日全场八折"

func eachRelease(t *testing.T, test func(t *testing.T, folder string, r record)) {
	t.Parallel()
	folders, err := filepath.Glob("testdata/*")
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		var r record
		require.NoError(t, json.Unmarshal(read(t, filepath.Join(folder, "record.json")), &r))
		t.Run(filepath.Base(folder), func(t *testing.T) { test(t, folder, r) })
	}
}

func read(t *testing.T, path string) []byte {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

func migrations(t *testing.T) map[string]string {
	sums, internal := map[string]string{}, os.DirFS("../..")
	require.NoError(t, fs.WalkDir(internal, ".", func(name string, _ fs.DirEntry, err error) error {
		if strings.Contains(name, "/store/migrations/") {
			sums[strings.TrimPrefix(name, "service/")] = fmt.Sprintf("%x", sha256.Sum256(read(t, "../../"+name)))
		}
		return err
	}))
	return sums
}

func TestNoReleasedMigrationIsEdited(t *testing.T) {
	eachRelease(t, func(t *testing.T, _ string, r record) {
		require.NotEmpty(t, r.Migrations)
		require.Subset(t, migrations(t), r.Migrations)
	})
}

// justStopped makes the upgrade a plain one: these files were in use until a moment ago, and no campaign is late.
const justStopped = `UPDATE jobs SET next_at = MAX(next_at, ?1) WHERE next_at > 0 AND kind IN ('campaign.send', 'campaign.repeat');
	UPDATE schedule_heartbeats SET seen_at = ?1`

// open starts a node on a release's data, after more SQL for some services. On MySQL it is moved there first.
func open(t *testing.T, folder string, r record, more map[string]string) *apptest.Shop {
	return &apptest.Shop{T: t, URL: serve(t, folder, r, more).URL, Key: r.Key}
}

func serve(t *testing.T, folder string, r record, more map[string]string) *apptest.Node {
	config := apptest.EmptyConfig(t)
	require.NoError(t, os.CopyFS(filepath.Join(config.Data, "files"), os.DirFS(filepath.Join(folder, "files"))))
	for _, service := range app.Services {
		_, err := openSQLite(t, config.Data, service).Exec(string(read(t, filepath.Join(folder, service+".sql"))) + more[service])
		require.NoError(t, err)
	}
	_, err := openSQLite(t, config.Data, "schedule").Exec(justStopped, time.Now().UnixMilli()+1)
	require.NoError(t, err)
	if config.Database != "" {
		_, err := admin.Move(t.Context(), config, io.Discard)
		require.NoError(t, err)
	}
	clock := new(apptest.Clock)
	clock.Set(r.At) // The node lives on from the day of the record, so that nothing has aged.
	config.Clock = clock.Now
	return apptest.StartWith(t, config)
}

func TestEachReleasesDataOpensWhole(t *testing.T) {
	eachRelease(t, func(t *testing.T, folder string, r record) {
		shop := open(t, folder, r, nil)
		for path, was := range r.Answers {
			requireKept(t, path, was, shop.Call("GET "+path, nil))
		}
		link := shop.Call("POST "+r.Asset+"/link", object{})["url"].(string)
		require.Equal(t, assetText, string(apptest.Exchange(t, http.MethodGet, link, nil).Raw))
		shop.Call("POST "+r.Paused+"/resume", nil)
		require.Equal(t, apptest.Counts{"accepted": 3, "suppressed": 2}, shop.Await(r.Paused, "finished"))
	})
}

// requireKept checks that a response still has all that it had. It may have gained fields.
func requireKept(t *testing.T, where string, was, is any) {
	switch was := was.(type) {
	case object:
		require.IsType(t, was, is, where)
		dropMadeUpConsent(was)
		for name, value := range was {
			if name == "validity_seconds" && value == 300.0 && was["kind"] != "code" {
				value = 0.0 // The first release gave every kind a code's default.
			}
			requireKept(t, where+" "+name, value, is.(object)[name])
		}
	case []any:
		require.Len(t, is, len(was), where)
		for i, value := range was {
			requireKept(t, fmt.Sprint(where, " ", i), value, is.([]any)[i])
		}
	default:
		require.Equal(t, was, is, where)
	}
}
