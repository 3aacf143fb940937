package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestTheBackupJobKeepsAFewFilesWhoseRestoreHoldsJobsUntilReleased(t *testing.T) {
	s := newServer(t)
	original := apptest.Start(t)
	s.run("settings", "set", "backups_kept", "2", "--data", original.Config.Data, "--database", original.Config.Database)
	original.Restart()
	admin := original.Admin()
	admin.Call("PUT /admin/holidays/2099-10-01", object{"name": "National Day", "working": false})
	backup := admin.Items("/admin/jobs?kind=data.backup")[0]
	path := "/admin/jobs/" + backup["id"].(string)
	admin.Call("POST "+path+"/pause", nil) // Or it might fire by itself in between.
	backUp := func() {
		admin.Call("POST "+path+"/run", nil)
		apptest.Until(t, "the backup has ended", func() bool { return admin.Call("GET "+path, nil)["state"] == "paused" })
		require.Subset(t, admin.Call("GET "+path, nil)["last_run"], object{"state": "succeeded", "failures": 0.0})
	}
	for range 3 {
		backUp()
	}
	files, err := filepath.Glob(filepath.Join(original.Config.Data, "backups", "*"))
	require.NoError(t, err)
	require.Len(t, files, 2)
	require.Contains(t, files[1], admin.Items(path + "/runs")[0]["id"])

	empty := apptest.EmptyConfig(t)
	s.configuration = append(s.configuration, "HONGYAN_DATA="+empty.Data, "HONGYAN_DATABASE="+empty.Database)
	s.run("restore", files[1])
	require.Contains(t, string(s.run("hold", "list")), "all jobs")
	s.start("")
	admin.URL = s.url
	admin = admin.SignedIn(admin.Stranger().Try("POST /session", object{"username": admin.Login.Username, "password": apptest.Password}))
	require.Equal(t, true, admin.Call("GET /admin/holidays?year=2099", nil)["known"])
	require.Equal(t, "skipped", admin.Items(path + "/runs")[0]["state"])
	admin.Refused(409, "jobs_held", "POST "+path+"/run", nil)

	require.Contains(t, string(s.run("release")), "Nothing is held")
	backUp()
}
