//go:build cluster

package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/provider/webhook/webhooktest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestSixProcessesOnSixSchemas(t *testing.T) {
	t.Parallel()
	f := newSplitInstallation(t)
	scheduleDatabase := &cluster{}
	f.schemas["schedule"] = scheduleDatabase.proxied(t, f.schemas["schedule"])
	f.start("customer", "campaign", "delivery", "schedule", "ops")
	f.nodes["ops"].run("settings", "set", "launch_lease", "2s")

	t.Run("a service that no node hosts is named", func(t *testing.T) {
		require.Contains(t, f.shop(t, "ops").Refused(http.StatusServiceUnavailable, "service_unavailable", "GET /staff", nil), "receivable")
	})
	f.start("receivable")
	t.Run("a command needs its own role", func(t *testing.T) {
		output, err := f.nodes["ops"].command("merchant", "add", "--name", "shop").CombinedOutput()
		require.Error(t, err)
		require.Contains(t, string(output), "--roles leaves out: customer")
	})
	t.Run("a campaign keeps one trace", f.tracedCampaign)
	t.Run("an overdue scan", f.overdueScan)
	t.Run("kills in a launch", f.killsInALaunch)
	t.Run("a scheduler without its database", func(t *testing.T) { f.schedulerCutOff(t, scheduleDatabase) })
	t.Run("a rolling restart", f.rollingRestart)
}

func (f *splitInstallation) tracedCampaign(t *testing.T) {
	shop, gateway, id := f.shop(t, "receivable"), gatewaytest.Start(t), trace.New()
	audience := shop.AddCustomers(300)
	shop.Channel(gateway, object{"batch_size": 50})
	campaign := shop.Draft(nil)
	shop.Call("POST "+campaign+"/launch", nil, "traceparent", "00-"+id+"-00f067aa0ba902b7-01")
	require.Equal(t, counts{"accepted": 300}, shop.Await(campaign, "finished"))
	requireOnceEach(t, audience, gateway.Recipients())
	require.Subset(t, shop.Messages(campaign, "")[0], object{"trace_id": id, "campaign_name": "campaign"})
	for _, service := range []string{"receivable", "campaign", "customer", "delivery"} {
		apptest.Until(t, service+" has logged the trace", func() bool { return strings.Contains(f.nodes[service].log(), id) })
	}
	require.Equal(t, "launch-campaign", shop.Items("/audit?target_id=" + path.Base(campaign))[0]["action"])
}

func (f *splitInstallation) overdueScan(t *testing.T) {
	shop, receiver := f.shop(t, "campaign"), webhooktest.Start(t)
	hook := shop.Create("/channels", object{"name": "hook", "kind": "webhook", "config": receiver.Config()})
	shop.Call("PATCH /receivables/policy", object{"channel_ids": []string{hook}, "stale_after_days": 0})
	shop.Call("POST /imports?kind=staff&wait=true", []byte("code,name\namy,Amy\n"))
	book := shop.Call("POST /imports?kind=receivables&wait=true", []byte("number,customer,amount,due_date,owner\nA-1,Acme,600,2024-05-01,amy\n"))
	require.EqualValues(t, 1, shop.Call("GET /imports/"+book["id"].(string), nil)["created"])
	shop.Call("POST /receivables/scans?wait=true", object{"business_date": "2024-05-04"})
	apptest.Until(t, "the digest arrives", func() bool { return len(receiver.Events()) > 0 })
	require.Contains(t, string(receiver.Events()[0].Body), `"number":"A-1"`)
}

func (f *splitInstallation) schedulerCutOff(t *testing.T, database *cluster) {
	shop, admin, gateway := f.shop(t, "ops"), f.admin(t), gatewaytest.Start(t)
	shop.AddCustomers(1)
	shop.Channel(gateway, nil)
	var (
		due      time.Time
		campaign string
		mend     func()
	)
	for lead := 2 * time.Second; ; lead *= 2 { // The cut must come first, so a machine that was too slow gets longer.
		due = time.Now().Add(lead)
		campaign, mend = shop.Launch(object{"send_at": due.Format(time.RFC3339Nano)}), database.cutOff(t)
		if time.Now().Before(due) {
			break
		}
		mend()
		shop.Await(campaign, "finished")
	}
	apptest.Until(t, "the scheduler is shown as missing", func() bool {
		return time.Since(due) > 2*time.Second && fmt.Sprint(admin.Call("GET /admin/nodes", nil)["missing"]) == "[schedule]"
	})
	require.Equal(t, "scheduled", shop.Call("GET "+campaign, nil)["state"])
	mend()
	require.Equal(t, counts{"accepted": 1}, shop.Await(campaign, "finished"))
}

// rollingRestart gives each service a second node. As a load balancer does, it sends nothing straight to the one that restarts.
func (f *splitInstallation) rollingRestart(t *testing.T) {
	shop, gateway := f.shop(t, "ops"), gatewaytest.Start(t)
	shop.AddCustomers(10)
	shop.Channel(gateway, nil)
	template, campaign := shop.Template("notice", "您好"), shop.Draft(nil)
	nodes := append(slices.Collect(maps.Values(f.nodes)), f.node(app.Services...))
	nodes[len(nodes)-1].start("")

	var (
		inRotation = make([]sync.RWMutex, len(nodes))
		serial     atomic.Int64
		sent       atomic.Int64
		over       atomic.Bool
		load       sync.WaitGroup
	)
	requests := []func(n int64) (string, any){
		func(n int64) (string, any) {
			sent.Add(1)
			return "POST /messages", object{"phone": fmt.Sprintf("138%08d", n), "template_id": template}
		},
		func(n int64) (string, any) { return "POST /segments", object{"name": fmt.Sprint(n), "rule": "true"} },
		func(n int64) (string, any) { return "PATCH " + campaign, object{"name": fmt.Sprint(n)} },
		func(n int64) (string, any) { return "POST /staff", object{"code": fmt.Sprint(n), "name": "Amy"} },
		func(int64) (string, any) { return "GET /jobs", nil },
		func(int64) (string, any) { return "GET /assets", nil },
	}
	for _, request := range requests {
		load.Go(func() {
			for ; !over.Load(); time.Sleep(40 * time.Millisecond) {
				n := serial.Add(1)
				if i := rand.IntN(len(nodes)); inRotation[i].TryRLock() {
					through := *shop
					through.URL = nodes[i].url
					what, body := request(n)
					answer := through.Try(what, body)
					inRotation[i].RUnlock()
					assert.Less(t, answer.Status, http.StatusMultipleChoices, "%s: %s", what, answer.Raw)
				}
			}
		})
	}
	defer load.Wait()
	defer over.Store(true)
	for i, node := range nodes {
		before := serial.Load()
		apptest.Until(t, "requests are made", func() bool { return serial.Load() > before+60 })
		inRotation[i].Lock()
		node.stop()
		node.start("")
		inRotation[i].Unlock()
	}
	over.Store(true)
	load.Wait()
	apptest.Until(t, "every message is sent", func() bool { return len(shop.Items("/messages?limit=1000&state=accepted")) == int(sent.Load()) })
	require.Len(t, gateway.Taken(), int(sent.Load()))
}
