package ops_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/ops"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func settingsChange(values object) object { return object{"settings": values} }

func TestLiveSettingsHaveAHistoryAndRollBack(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	admin, standard := node.Admin(), node.Ops.Settings()
	heartbeat := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(heartbeat.Close)
	require.NoError(t, node.Ops.Set(t.Context(), "launch_lease", "9s"))
	change := settingsChange(object{"launch_lease": "7s", "heartbeat_url": heartbeat.URL + "/hunter2"})
	require.EqualValues(t, 2, admin.Call("PATCH /admin/settings", change)["version"])
	require.EqualValues(t, 2, admin.Call("PATCH /admin/settings", change)["version"], "the same again is no change")
	second := node.Ops.Settings()

	admin.Refused(http.StatusUnprocessableEntity, "invalid_setting", "PATCH /admin/settings", settingsChange(object{"launch_lease": "8s", "queue_tries": "0"}))
	admin.Refused(http.StatusUnprocessableEntity, "unknown_setting", "PATCH /admin/settings", settingsChange(object{"lease": "8s"}))
	admin.Refused(http.StatusNotFound, "version_not_found", "POST /admin/settings/rollback", object{"to_version": 3})
	for _, vague := range []object{{}, {"to_version": nil}} {
		require.Equal(t, http.StatusUnprocessableEntity, admin.Try("POST /admin/settings/rollback", vague).Status)
	}
	require.Equal(t, second, node.Ops.Settings())

	admin.Call("POST /admin/settings/rollback", object{"to_version": 0})
	require.Equal(t, standard, node.Ops.Settings())
	admin.Call("POST /admin/settings/rollback", object{"to_version": 2})
	require.Equal(t, second, node.Ops.Settings())
	admin.Call("PATCH /admin/flow-control", object{"profile": "promotion"})

	newest := admin.Call("GET /admin/settings/versions?limit=3", nil)
	older := admin.Items("/admin/settings/versions?cursor=" + newest["next_cursor"].(string))
	require.Len(t, older, 2)
	require.Equal(t, []any{
		object{"name": "heartbeat_url", "from": "", "to": "********"}, object{"name": "launch_lease", "from": "9s", "to": "7s"},
	}, older[0]["changes"])
	require.NotEmpty(t, older[0]["changed_by"])
	require.Empty(t, older[1]["changed_by"])
	require.Subset(t, newest["items"].([]any)[0], object{"version": 5.0, "changed_by": older[0]["changed_by"]})
	require.Subset(t, newest["items"].([]any)[2], object{"version": 3.0, "rolled_back_to": 0.0})

	audited := string(admin.Try("GET /admin/audit", nil).Raw)
	require.Contains(t, audited, "heartbeat_url:******** launch_lease:7s")
	require.Contains(t, audited, "to_version=0")
	require.NotContains(t, audited+string(admin.Try("GET /admin/settings", nil).Raw)+node.Logged(), "hunter2")
}

func TestASettingReachesEveryNodeAndABadOneNone(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	first, second := apptest.StartWith(t, config), apptest.StartWith(t, config)
	admin := first.Admin()
	setLease := func(lease time.Duration) {
		admin.Call("PATCH /admin/settings", settingsChange(object{"launch_lease": lease.String()}))
		apptest.Until(t, "the second node has the new value", func() bool { return second.Ops.Settings().LaunchLease == lease })
	}
	setLease(9 * time.Second)

	database, err := db.Open(t.Context(), config.Source("ops"), ops.Schema)
	require.NoError(t, err)
	defer database.Close()
	_, err = database.Exec(t.Context(), `INSERT INTO setting_changes (version, name, value)
		VALUES (70, 'launch_lease', 'soon'), (70, 'of_a_later_release', 'on'), (70, 'queue_tries', '3')`)
	require.NoError(t, err)
	for _, node := range []*apptest.Node{first, second, apptest.StartWith(t, config)} {
		apptest.Until(t, "the node has read the bad value", func() bool { return strings.Contains(node.Logged(), "a stored setting is ignored") })
		require.Equal(t, 9*time.Second, node.Ops.Settings().LaunchLease)
		require.Equal(t, 3, node.Ops.Settings().QueueTries)
	}
	require.Contains(t, string(admin.Try("GET /admin/settings", nil).Raw), "is not a duration")

	setLease(8 * time.Second)
	require.NotContains(t, string(admin.Try("GET /admin/settings", nil).Raw), "is not a duration")
}
