package channel_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/aliyun/aliyuntest"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
	"github.com/hongyan-sms/hongyan/internal/provider/twilio/twiliotest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestATestShowsAPullThatFailsAndLosesNothingThatItPulls(t *testing.T) {
	t.Parallel()
	shop, tencent, aliyun := apptest.Start(t).Shop().Unlimited(), tencenttest.StartPulls(t), aliyuntest.StartQueues(t)
	tencent.RefusePulls(tencenttest.PullReplies, "UnauthorizedOperation")
	id := shop.Create("/channels", object{"name": "tencent", "kind": "tencent", "config": tencent.Config()})
	require.Subset(t, shop.Call("POST /channels/"+id+"/test", object{"to": "13800138000", "template_id": shop.FiledOffer(tencent, id)}),
		object{"outcome": "not_taken", "proved": "message", "failed_pull": "replies", "code": "UnauthorizedOperation"})
	require.Contains(t, apptest.Pluck(apptest.Objects(shop.Call("GET /channels/"+id, nil)["pulls"]), "failure_code"), "UnauthorizedOperation")

	tencent.RefusePulls(tencenttest.PullReplies, "")
	tencent.AddReply("+8613800138000", "R", time.Now())
	require.Equal(t, "accepted", shop.Call("POST /channels/"+id+"/test", object{})["outcome"])
	apptest.Until(t, "the opt-out is stored", func() bool { return len(shop.Items("/blacklist")) == 1 })

	config := aliyun.Config()
	config["report_queue"] = "Alicom-Queue-4321-SmsReport"
	id = shop.Create("/channels", object{"name": "aliyun", "kind": "aliyun", "config": config})
	require.Subset(t, shop.Call("POST /channels/"+id+"/test", object{}), object{"proved": "credentials", "failed_pull": "receipts", "code": "QueueNotExist"})
	shop.Refused(http.StatusUnprocessableEntity, "invalid_config", "PATCH /channels/"+id, object{"config": object{"report_queue": "a/b"}})
	shop.Refused(http.StatusUnprocessableEntity, "invalid_config", "PATCH /channels/"+id, object{"config": object{"report_queue": aliyuntest.ReplyQueue}})
	for _, host := range []string{"token_endpoint", "queue_endpoint"} {
		shop.Refused(http.StatusUnprocessableEntity, "secret_needed", "PATCH /channels/"+id, object{"config": object{host: tencent.URL}})
	}
}

func TestTwoChannelsCannotPullTheSameSource(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop, other := node.Shop(), node.Shop()
	for kind, config := range map[string]object{"aliyun": aliyuntest.StartQueues(t).Config(), "tencent": tencenttest.StartPulls(t).Config()} {
		channel := object{"name": "the first", "kind": kind, "config": config}
		first := shop.Create("/channels", channel)
		require.Contains(t, shop.Refused(http.StatusConflict, "already_pulled", "POST /channels", channel), "the first")
		require.NotContains(t, other.Refused(http.StatusConflict, "already_pulled", "POST /channels", channel), "the first")

		stop := map[string]object{"aliyun": {"reply_queue": nil, "report_queue": nil}, "tencent": {"pull_replies": false, "pull_receipts": false}}[kind]
		require.Nil(t, shop.Call("PATCH /channels/"+first, object{"config": stop})["pulls"])
		second := other.Create("/channels", channel)
		shop.Refused(http.StatusConflict, "already_pulled", "PATCH /channels/"+first, object{"config": config})
		other.Call("DELETE /channels/"+second, nil)
		require.Len(t, shop.Call("PATCH /channels/"+first, object{"config": config})["pulls"], 2)
	}
}

func TestSavingAChannelThatCannotReceiveRepliesWarns(t *testing.T) {
	t.Parallel()
	shop, aliyun := apptest.Start(t).Shop(), aliyuntest.StartQueues(t)
	add := func(kind string, config object) object {
		return shop.Call("POST /channels", object{"name": kind, "kind": kind, "config": config, "enabled": false})
	}
	advice := func(channel object) string { return channel["deaf"].(object)["text"].(object)["en"].(string) }
	require.Nil(t, add("sandbox", nil)["deaf"])
	require.Nil(t, add("http", object{"url": gatewaytest.Start(t).URL})["deaf"], "it is on the same network")
	require.Contains(t, advice(add("http", object{"url": "https://sms.example/send"})), "public address") // It is off, and never called.
	require.NotContains(t, advice(add("twilio", twiliotest.Start(t).Config())), "pull")

	tencent := add("tencent", tencenttest.Start(t).Config())
	require.Contains(t, advice(tencent), "pull replies")
	require.Equal(t, tencent["deaf"], shop.Call("GET /channels/"+tencent["id"].(string), nil)["deaf"])
	apptest.PostCallback(t, tencent["callback_url"].(string), tencenttest.Reply("+8613800138000", "好", time.Now()))
	require.Nil(t, shop.Call("PATCH /channels/"+tencent["id"].(string), object{"name": "heard"})["deaf"])
	require.NotNil(t, shop.Call("PATCH /channels/"+tencent["id"].(string), object{"config": object{"sdk_app_id": "1400007777"}})["deaf"], "that is another application")

	config := aliyun.Config()
	delete(config, "reply_queue")
	receiptsOnly := add("aliyun", config)
	require.Equal(t, "private_url", receiptsOnly["deaf"].(object)["cause"])
	require.Nil(t, shop.Call("PATCH /channels/"+receiptsOnly["id"].(string), object{"config": object{"reply_queue": aliyuntest.ReplyQueue}})["deaf"])
}
