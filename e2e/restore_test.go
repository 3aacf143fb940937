package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestARestoreKilledBeforeItsHoldIsNeverServed(t *testing.T) {
	original := apptest.Start(t)
	shop := original.Shop()
	backup := filepath.Join(t.TempDir(), "backup.zip")
	s := newServer(t)
	s.run("backup", backup, "--data", original.Config.Data, "--database", original.Config.Database)

	empty := apptest.EmptyConfig(t)
	s.configuration = append(s.configuration, "HONGYAN_DATA="+empty.Data, "HONGYAN_DATABASE="+empty.Database)
	killed := s.command("restore", backup)
	killed.Env = append(killed.Env, "HONGYAN_FAILPOINT=restore.loaded")
	require.Error(t, killed.Run())
	refusal, err := s.command("serve").CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(refusal), "run the same `hongyan restore` again")

	s.run("restore", backup)
	require.Contains(t, string(s.run("hold", "list")), "restore")
	shop.URL = apptest.StartWith(t, empty).WithKeysReleased().URL
	require.Equal(t, shop.ID.String(), shop.Call("GET /merchant", nil)["id"])
}
