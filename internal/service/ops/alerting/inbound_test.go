package alerting_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun/aliyuntest"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/provider/smpp/smpptest"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
	"github.com/hongyan-sms/hongyan/internal/provider/twilio/twiliotest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAMarketingChannelThatItsProviderCannotReach(t *testing.T) {
	c, aliyun := startCluster(t), aliyuntest.StartQueues(t)
	shop, config := c.shop(), aliyun.Config()
	delete(config, "reply_queue")
	channel := shop.Create("/channels", object{"name": "aliyun", "kind": "aliyun", "config": config})
	c.after(0)
	require.Empty(t, shop.alerts(alert.RepliesNotReceived, ""), "it carries no marketing yet")
	shop.FiledOffer(aliyun, channel)
	shop.requireLifecycle(alert.RepliesNotReceived, "“aliyun” carries marketing. Replies cannot arrive", func() {
		shop.Call("PATCH /channels/"+channel, object{"config": object{"reply_queue": aliyuntest.ReplyQueue}})
	})
}

func TestACallbackURLThatWasNeverEnteredAtTheProviderOfASharedChannel(t *testing.T) {
	c, gateway := startCluster(t), gatewaytest.Start(t)
	shop, operator := c.shop(), c.operator()
	shared := operator.Call("POST /admin/channels", object{"name": "shared", "kind": "http", "config": object{"url": gateway.URL + "/send"}})
	id, template := shared["id"].(string), shop.Template("marketing", "春茶上市")
	operator.Call("PUT /admin/channels/"+id+"/grants/"+shop.ID.String(), nil)
	shop.Call("PUT /templates/"+template+"/channels/"+id, nil)
	operator.Call("POST /admin/reviews/"+operator.Items("/admin/reviews")[0]["id"].(string)+"/approve", object{})
	numbers := shop.AddCustomers(20)
	shop.Await(shop.Launch(object{"template_id": template}), "finished")

	c.after(3 * time.Hour)
	require.Empty(t, operator.alerts(alert.RepliesNotReceived, ""))
	c.after(time.Hour)
	require.Contains(t, string(shop.Try("GET /channels/"+id, nil).Raw), "Ask the administrator")
	operator.requireLifecycle(alert.RepliesNotReceived, "has never called back", func() {
		reply := object{"replies": []object{{"from": numbers[0], "text": "好"}}}
		require.Equal(t, http.StatusOK, apptest.Exchange(t, "POST", shared["callback_url"].(string), reply).Status)
	})
	require.Empty(t, shop.alerts(alert.RepliesNotReceived, ""))
}

func TestACallbackURLThatTwilioRefuses(t *testing.T) {
	const public = "https://sms.example.com" // It is only ever named to the stand-in.
	c, twilio := startCluster(t, func(config *app.Config) { config.PublicURL = public }), twiliotest.Start(t)
	shop := c.shop()
	made := shop.Call("POST /channels", object{"name": "twilio", "kind": "twilio", "config": twilio.Config()})
	reply := func() {
		posted := twiliotest.Reply(made["callback_url"].(string), "SM1", "+13125550100", "hello", "")
		require.Equal(t, http.StatusOK, apptest.Exchange(t, "POST", strings.Replace(posted.URL, public, c.url, 1), posted.Body,
			"X-Twilio-Signature", posted.Header.Get("X-Twilio-Signature")).Status)
	}
	reply() // What came before the refusal proves nothing.
	twilio.Refuse("", "21609")
	shop.AddCustomers(1)
	campaign := shop.Launch(object{"template_id": shop.Template("marketing", "春茶上市")})
	apptest.Until(t, "it has a reply fault", func() bool { return shop.Call("GET /channels/"+made["id"].(string), nil)["deaf"] != nil })
	twilio.Refuse("", "")
	shop.Await(campaign, "finished")
	shop.requireLifecycle(alert.RepliesNotReceived, "has refused the callback URL", reply)
}

func TestAProviderThatPostsReceiptsButNoReplies(t *testing.T) {
	c, gateway := startCluster(t), gatewaytest.Start(t)
	shop := c.shop()
	callback := shop.Channel(gateway, object{"batch_size": 1000})["callback_url"].(string)
	numbers := shop.AddCustomers(2000)
	shop.Await(shop.Launch(object{"template_id": shop.Template("marketing", "春茶上市")}), "finished")
	receipt := object{"receipts": []object{{"id": gateway.Taken()[0].ID, "status": "delivered"}}}
	require.Equal(t, http.StatusOK, apptest.Exchange(t, "POST", callback, receipt).Status)

	c.after(4 * time.Hour)
	shop.requireLifecycle(alert.RepliesNotReceived, "no reply has ever come", func() {
		reply := object{"replies": []object{{"from": numbers[0], "text": "好"}}}
		require.Equal(t, http.StatusOK, apptest.Exchange(t, "POST", callback, reply).Status)
	})
}

func TestADisabledChannelIsSupersededByOneThatCannotLogIn(t *testing.T) {
	c, smsc := startCluster(t), smpptest.Start(t)
	shop := c.shop()
	old := shop.Create("/channels", object{"name": "old", "kind": "smpp", "config": smsc.Config()})
	shop.AddCustomers(1)
	shop.Await(shop.Launch(object{"template_id": shop.Template("marketing", "春茶上市")}), "finished")
	shop.Call("PATCH /channels/"+old, object{"enabled": false})
	mistyped := smsc.Config()
	mistyped["password"] = "wrong"
	id := shop.Create("/channels", object{"name": "carrier", "kind": "smpp", "config": mistyped, "enabled": false})
	apptest.Until(t, "every node is refused", func() bool {
		return !slices.ContainsFunc(c.nodes, func(node *app.Node) bool { return len(node.Delivery.Channels.LoginFaults()) == 0 })
	})
	require.Equal(t, "bad_credentials", shop.Call("GET /channels/"+id, nil)["login_fault"])
	c.after(0)
	require.Empty(t, shop.alerts(alert.RepliesNotReceived, ""), "a short fault is not reported")
	shop.requireLifecycle(alert.RepliesNotReceived, "“carrier” cannot log in", func() {
		shop.Call("PATCH /channels/"+id, object{"config": smsc.Config()})
	})
}

func TestPullsThatKeepFailing(t *testing.T) {
	c, tencent := startCluster(t), tencenttest.StartPulls(t)
	shop := c.shop()
	tencent.RefusePulls(tencenttest.PullReplies, "UnauthorizedOperation")
	test := "POST /channels/" + shop.Create("/channels", object{"name": "tencent", "kind": "tencent", "config": tencent.Config()}) + "/test"
	shop.Call(test, object{})
	c.after(0)
	require.Empty(t, shop.alerts(alert.PullFailing, ""), "a short fault is not reported")
	shop.requireLifecycle(alert.PullFailing, "“tencent” cannot pull replies (UnauthorizedOperation)", func() {
		tencent.RefusePulls(tencenttest.PullReplies, "")
		shop.Call(test, object{})
	})
}

func TestLostRepliesThatCannotBeAskedForAgain(t *testing.T) {
	c, tencent := startCluster(t), tencenttest.StartPulls(t)
	shop := c.shop()
	channel := shop.Create("/channels", object{"name": "tencent", "kind": "tencent", "config": tencent.Config()})
	number := shop.AddCustomers(1)[0]
	shop.Await(shop.Launch(object{"template_id": shop.FiledOffer(tencent, channel)}), "finished")
	tencent.RefusePulls(tencenttest.PullByNumber, "UnauthorizedOperation")
	tencent.LoseNextResponse(tencenttest.PullReplies)
	tencent.AddReply(number, "R", time.Now())
	apptest.Until(t, "it alerts", func() bool {
		shop.Call("POST /channels/"+channel+"/test", object{})
		_, err := c.nodes[0].Delivery.Callbacks.Recheck(t.Context())
		require.NoError(t, err)
		c.after(30 * time.Second)
		return len(shop.alerts(alert.PullFailing, "open")) > 0
	})
	require.Contains(t, shop.alerts(alert.PullFailing, "open")[0]["text"], "cannot ask for them again (UnauthorizedOperation)")

	config := tencent.Config()
	config["pull_replies"], config["pull_receipts"] = false, false
	shop.Create("/channels", object{"name": "new", "kind": "tencent", "config": config})
	shop.Call("DELETE /channels/"+channel, nil)
	apptest.Until(t, "it passes to the live channel", func() bool {
		c.after(30 * time.Second)
		open := shop.alerts(alert.PullFailing, "open")
		return len(open) == 1 && strings.Contains(open[0]["text"].(string), "“new” may have lost replies")
	})
}
