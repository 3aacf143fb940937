package alerting_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// The scheduler goes by the database's clock, so it does not fire when the cluster's is put forward.
func TestACampaignThatIsPastItsTime(t *testing.T) {
	c := startCluster(t)
	shop := c.shop()
	shop.Create("/channels", object{"name": "sandbox", "kind": "sandbox"})
	shop.AddCustomers(1)
	campaign := shop.Launch(object{"name": "autumn", "send_at": c.clock.Now().Add(time.Hour).Format(time.RFC3339)})
	c.after(time.Hour)
	require.Empty(t, shop.alerts("", ""))
	c.after(20 * time.Minute)
	shop.requireLifecycle(alert.CampaignLate, "“autumn” is past its time", func() { shop.Call("POST "+campaign+"/cancel", nil) })
}

func TestAJobThatFailsTwiceIsItsMerchantsAlone(t *testing.T) {
	c := startCluster(t)
	shop, neighbour := c.shop(), c.shop()
	shop.AddCustomers(1)
	draft := shop.Call("GET "+shop.Draft(nil), nil)
	path := "/jobs/" + shop.Create("/jobs", object{
		"kind": "campaign.repeat", "name": "birthdays", "argument": object{"campaign_id": draft["id"]}, "timing": object{"every_seconds": 86400},
	})
	shop.Call("POST "+path+"/run", nil)
	apptest.Until(t, "it fails for want of a channel", func() bool {
		run, _ := shop.Call("GET "+path, nil)["last_run"].(object)
		return run["state"] == "failed"
	})
	shop.requireLifecycle(alert.JobFailed, "“birthdays” failed, and so did its retry", func() {
		shop.Create("/channels", object{"name": "sandbox", "kind": "sandbox"})
		shop.Call("POST "+path+"/run", nil)
	})
	require.Empty(t, neighbour.alerts("", ""))
}

func TestAScanThatDidNotRun(t *testing.T) {
	c := startCluster(t)
	shop := c.shop()
	require.NoError(t, c.nodes[0].Schedule.Put(t.Context(), job.Spec{
		Ref: job.Ref{Merchant: shop.ID, Kind: "receivables.scan"}, Timing: job.Timing{At: time.Now().Add(-time.Hour), Misfire: job.Skip},
	}))
	apptest.Until(t, "it is skipped", func() bool { return shop.Items("/jobs")[0]["last_run"] != nil })
	shop.requireLifecycle(alert.ScanMissed, "“Scan receivables” was too late", func() {
		shop.Call("POST /jobs/"+shop.Items("/jobs")[0]["id"].(string)+"/pause", nil)
	})
}

func TestTwoNodesPingOnceAMinuteUnlessJobsAreHeld(t *testing.T) {
	c := startCluster(t)
	operator := c.operator()
	var pings atomic.Int64
	monitor := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { pings.Add(1) }))
	defer monitor.Close()
	c.set("heartbeat_url", monitor.URL)
	c.after(0)
	c.after(time.Minute)
	require.EqualValues(t, 2, pings.Load())

	require.NoError(t, c.nodes[0].Schedule.Restored(t.Context()))
	operator.requireLifecycle(alert.SchedulerSilent, "hongyan release", func() {
		require.EqualValues(t, 2, pings.Load())
		require.NoError(t, c.nodes[0].Schedule.Release(t.Context()))
	})
	require.Greater(t, pings.Load(), int64(2))
}
