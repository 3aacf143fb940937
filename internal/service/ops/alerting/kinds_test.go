package alerting_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/provider/webhook/webhooktest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// longTimeout keeps a call that is in flight from being given up when the clock jumps a minute.
var longTimeout = object{"timeout_ms": 120_000}

func always(verdict gatewaytest.Verdict) func(gatewaytest.Message) gatewaytest.Verdict {
	return func(gatewaytest.Message) gatewaytest.Verdict { return verdict }
}

func TestABreakerThatStaysOpen(t *testing.T) {
	c, gateway := startCluster(t), gatewaytest.Start(t)
	shop := c.shop()
	gateway.Decide(always(gatewaytest.Throttle))
	channel := "/channels/" + shop.Channel(gateway, longTimeout)["id"].(string)
	shop.Create("/messages", object{"phone": "13800138000", "template_id": shop.Template("notice", "您好")})
	apptest.Until(t, "the breaker opens", func() bool { return shop.Call("GET "+channel, nil)["failing_since"] != nil })
	c.after(0)
	require.Empty(t, shop.alerts(alert.BreakerOpen, ""), "a short fault is not reported")
	shop.requireLifecycle(alert.BreakerOpen, "“gateway” is failing (the provider answers with HTTP status 429)", gateway.Resume)
}

func TestDeadLettersUntilTheyAreResent(t *testing.T) {
	c, gateway := startCluster(t), gatewaytest.Start(t)
	shop := c.shop()
	gateway.Decide(always(gatewaytest.Retry))
	shop.Channel(gateway, object{"retry_delays_ms": []int{1}})
	shop.AddCustomers(3)
	campaign := shop.Launch(nil)
	require.Equal(t, apptest.Counts{"failed": 3}, shop.Await(campaign, "finished"))
	shop.requireLifecycle(alert.DeadLetters, "in the last day: 3.", func() {
		gateway.Resume()
		shop.Call("POST "+campaign+"/resend", nil)
		shop.AwaitCounts(campaign, apptest.Counts{"accepted": 3})
	})
}

func TestACampaignStallsOnlyIfNobodyMeantItToWait(t *testing.T) {
	c, gateway := startCluster(t), gatewaytest.Start(t)
	shop := c.shop()
	gateway.Decide(always(gatewaytest.Throttle))
	channel := "/channels/" + shop.Channel(gateway, longTimeout)["id"].(string)
	shop.AddCustomers(3)
	closed := c.clock.Now().In(time.FixedZone("", 8*3600)).Add(6 * time.Hour)
	shop.Call("PATCH /settings", object{"send_window": object{"start": closed.Format("15:04"), "end": closed.Add(30 * time.Minute).Format("15:04")}})
	shop.Await(shop.Launch(object{"name": "outside its window"}), "sending")
	campaign := shop.Launch(object{"name": "autumn", "service_notice": true, "template_id": shop.Template("notice", "您好")})
	shop.Await(campaign, "sending")
	shop.Call("POST "+campaign+"/pause", nil)
	shop.Call("PATCH "+channel, object{"enabled": false})
	shop.AwaitCounts(campaign, apptest.Counts{"pending": 3})
	c.after(10 * time.Minute)
	c.after(10 * time.Minute)
	shop.Call("POST "+campaign+"/resume", nil)
	c.after(0)
	require.Empty(t, shop.alerts(alert.CampaignStalled, ""), "it has only just been resumed")
	c.after(5 * time.Minute)
	require.Contains(t, shop.alerts(alert.CampaignStalled, "open")[0]["text"], "“autumn” has no channel")
	shop.Call("PATCH "+channel, object{"enabled": true})
	shop.requireLifecycle(alert.CampaignStalled, "“autumn” has made no progress", gateway.Resume)
}

func TestASharedChannelWithoutReceiptsIsReportedToTheOperator(t *testing.T) {
	c, gateway := startCluster(t), gatewaytest.Start(t)
	shop, operator, rehearser := c.shop(), c.operator(), c.shop()
	shared := operator.Call("POST /admin/channels", object{"name": "shared", "kind": "http", "config": object{"url": gateway.URL + "/send"}})
	operator.Call("PUT /admin/channels/"+shared["id"].(string)+"/grants/"+shop.ID.String(), nil)
	template := shop.Template("notice", "您好")
	shop.Call("PUT /templates/"+template+"/channels/"+shared["id"].(string), nil)
	operator.Call("POST /admin/reviews/"+operator.Items("/admin/reviews")[0]["id"].(string)+"/approve", object{})
	shop.AddCustomers(20)
	shop.Await(shop.Launch(object{"template_id": template}), "finished")
	rehearser.Create("/channels", object{"name": "sandbox", "kind": "sandbox"})
	rehearser.AddCustomers(20)
	rehearser.Await(rehearser.Launch(nil), "finished")

	c.after(20 * time.Minute)
	require.Empty(t, operator.alerts(alert.NoReceipts, ""))
	c.after(75 * time.Minute)
	require.Empty(t, shop.alerts("", ""))
	require.Empty(t, rehearser.alerts("", ""))
	operator.requireLifecycle(alert.NoReceipts, "“shared” has sent 20 messages", func() {
		receipt := object{"receipts": []object{{"id": gateway.Taken()[0].ID, "status": "delivered"}}}
		require.Equal(t, http.StatusOK, apptest.Exchange(t, "POST", shared["callback_url"].(string), receipt).Status)
	})
}

func TestALowBalanceGoesByThePriceOrByTheMerchantsThreshold(t *testing.T) {
	c := startCluster(t)
	shop, operator := c.shop(), c.operator()
	shared := operator.Create("/admin/channels",
		object{"name": "shared", "kind": "http", "price": "0.045", "config": object{"url": gatewaytest.Start(t).URL}})
	operator.Call("PUT /admin/channels/"+shared+"/grants/"+shop.ID.String(), nil)
	topUp := func(amount string) {
		operator.Call("POST /admin/merchants/"+shop.ID.String()+"/top-ups", object{"amount": amount, "reference": amount})
	}
	c.after(0)
	require.Empty(t, shop.alerts(alert.LowBalance, ""), "it has never used its wallet")
	topUp("44")
	shop.requireLifecycle(alert.LowBalance, "44.00 CNY, which is below 45.00 CNY", func() { topUp("1") })

	shop.Call("PATCH /alerts/settings", object{"low_balance": "500"})
	c.after(0)
	require.Contains(t, shop.alerts(alert.LowBalance, "open")[0]["text"], "below 500.00 CNY")
	shop.Call("PATCH /alerts/settings", object{"low_balance": "0"})
	c.after(0)
	require.Empty(t, shop.alerts(alert.LowBalance, "open"))
}

func TestPushesThatFail(t *testing.T) {
	c, erp, gateway := startCluster(t), webhooktest.Start(t), gatewaytest.Start(t)
	shop := c.shop()
	erp.SetStatus(http.StatusBadRequest)
	shop.Create("/channels", object{"name": "erp", "kind": "webhook", "config": erp.Config(), "events": []string{"campaign.outcome"}, "retry_delays_ms": []int{}})
	shop.Channel(gateway, nil)
	shop.AddCustomers(3)
	shop.Launch(nil)
	apptest.Until(t, "the events fail", func() bool { return len(shop.Items("/messages?staff=true&state=failed")) == 3 })
	shop.requireLifecycle(alert.PushesFailing, "3 of the last 3 notes", func() { c.after(2 * time.Hour) })
	require.Len(t, erp.Offers(), 3, "a webhook that was not chosen gets no alerts")
}

func TestAlertsThatFailRaiseNoMore(t *testing.T) {
	c := startCluster(t)
	operator := c.operator()
	operator.receiver.SetStatus(http.StatusBadRequest)
	var hooks []string
	for range 4 {
		hooks = append(hooks, operator.Create("/admin/channels",
			object{"name": "hook", "kind": "webhook", "config": operator.receiver.Config(), "retry_delays_ms": []int{}}))
	}
	operator.Call("PATCH /admin/alerts/settings", object{"channel_ids": hooks})
	c.set("low_disk_percent", "100")
	c.after(0)
	require.Empty(t, operator.receivedEvents(alert.LowDisk))
	require.Equal(t, []string{"failed", "failed", "failed", "failed"}, operator.notificationStates())
	c.after(time.Minute)
	require.Empty(t, operator.alerts(alert.PushesFailing, ""))
}

func TestABurstOfRefusalsThatOnlyOneNodeSaw(t *testing.T) {
	c := startCluster(t)
	shop, neighbour := c.shop(), c.shop()
	shop.Create("/channels", object{"name": "sandbox", "kind": "sandbox"})
	code := object{"phone": "13800138000", "template_id": shop.Template("code", "验证码${code}"), "variables": object{"code": "042917"}}
	for refused := 0; refused < 100; {
		if shop.Try("POST /messages", code).Status == http.StatusTooManyRequests {
			refused++
		}
	}
	shop.requireLifecycle(alert.RateLimiting, "100 requests were refused", func() { c.after(5 * time.Minute) })
	require.Empty(t, neighbour.alerts("", ""))
}

func TestAStoppedNodesErrorsExpireWithItsReport(t *testing.T) {
	c := startCluster(t)
	operator := c.operator()
	for range 10 {
		c.nodes[1].Log.With("work", "any").ErrorContext(t.Context(), "background work failed")
	}
	operator.requireLifecycle(alert.LoggedErrors, "logged 10 errors", func() {
		c.stops[1]()
		c.nodes = c.nodes[:1]
		c.after(2 * time.Minute)
		require.Len(t, operator.alerts(alert.LoggedErrors, "open"), 1, "another node cannot say that they have stopped")
		c.after(time.Minute)
	})
}

func TestALowDiskThatTwoNodesShare(t *testing.T) {
	c := startCluster(t)
	operator := c.operator()
	c.set("low_disk_percent", "100")
	operator.requireLifecycle(alert.LowDisk, "% free", func() { c.set("low_disk_percent", "0") })
}

func TestAnUnclearReplyUntilItIsSettled(t *testing.T) {
	shop := startCluster(t).shop()
	callback := shop.Channel(gatewaytest.Start(t), nil)["callback_url"].(string)
	apptest.Exchange(t, http.MethodPost, callback, object{"replies": []object{{"from": "13800138000", "text": "烦不烦"}}})
	shop.requireLifecycle(alert.RepliesUnclear, "waiting in the inbox: 1.", func() {
		shop.Call("POST /replies/"+shop.Items("/replies")[0]["id"].(string)+"/settle", object{"opt_out": true})
	})
}
