//go:build cluster

package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// More than one page.
const launchAudience = 5100

func (f *splitInstallation) killsInALaunch(t *testing.T) {
	shop, admin, gateway := f.shop(t, "ops"), f.admin(t), gatewaytest.Start(t)
	audience := shop.AddCustomers(launchAudience)
	template, _ := onPricedChannel(admin, shop, "1000", object{
		"price": "0.01", "timeout_ms": 5000, "max_in_flight": 2,
		"config": object{"url": gateway.URL + "/send", "lookup_url": gateway.URL + "/lookup", "batch_size": 1000},
	})

	launchUntilKilled := func(victim *server, step string) (campaign string) {
		campaign = shop.Draft(object{"template_id": template})
		victim.stop()
		victim.start(step)
		shop.Try("POST "+campaign+"/launch", nil) // It is stored before the first step, but may go unanswered.
		require.EqualError(t, <-victim.exited, "signal: killed", step)
		return campaign
	}
	whole := 0
	requireSettled := func(step string) {
		want := object{"reserved": "0.00", "spent": fmt.Sprintf("%d.00", 51*whole), "balance": fmt.Sprintf("%d.00", 1000-51*whole)}
		apptest.Until(t, "no money is reserved after "+step, func() bool { return shop.Call("GET /wallet", nil)["reserved"] == "0.00" })
		require.Subset(t, shop.Call("GET /wallet", nil), want, step)
		require.Len(t, gateway.Taken(), whole*launchAudience, step)
	}

	for service, steps := range map[string][]string{
		"campaign": {"launch.recorded", "launch.taken", "launch.begun", "launch.frozen", "launch.staging", "launch.staged", "launch.decided", "launch.finished"},
		"delivery": {"batch.begun", "batch.staged", "batch.applying", "batch.applied"},
	} {
		for _, step := range steps {
			campaign := launchUntilKilled(f.nodes[service], step)
			f.nodes[service].start("")
			require.Equal(t, counts{"accepted": launchAudience}, shop.Await(campaign, "finished"), step)
			requireOnceEach(t, audience, gateway.Recipients()[whole*launchAudience:])
			whole++
			requireSettled(step)
		}
	}

	campaign := launchUntilKilled(f.nodes["delivery"], "batch.staged")
	shop.Try("POST "+campaign+"/cancel", nil) // It is stored, though the ledger cannot confirm it.
	f.nodes["delivery"].start("")
	require.Empty(t, shop.Await(campaign, "cancelled"))
	requireSettled("a cancel")
}
