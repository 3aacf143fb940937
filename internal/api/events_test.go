package api_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/provider/smpp/smpptest"
	"github.com/hongyan-sms/hongyan/internal/provider/webhook/webhooktest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAWebhookHearsOfOutcomesRepliesAndOptOutsOverSMPP(t *testing.T) {
	t.Parallel()
	node, smsc, receiver := apptest.Start(t), smpptest.Start(t), webhooktest.Start(t)
	shop := node.Shop().Unlimited()
	link := "/channels/" + shop.Create("/channels", object{"name": "smpp", "kind": "smpp", "config": smsc.Config()})
	hook := shop.Create("/channels", object{
		"name": "hook", "kind": "webhook", "config": receiver.Config(), "retry_delays_ms": []int{10, 10, 10, 60_000},
		"events": []string{"message.outcome", "reply.received", "recipient.opted_out"},
	})
	heard := func(count int) (events []string) {
		apptest.Until(t, "the events arrive", func() bool { return len(receiver.Events()) >= count })
		for _, event := range receiver.Events() {
			var data struct{ Phone, State, Text, Source string }
			require.NoError(t, json.Unmarshal(event.Data, &data))
			events = append(events, event.Type+" "+data.Phone+" "+data.State+data.Text+data.Source)
		}
		return events
	}

	code := object{"phone": "13800138000", "template_id": shop.Template("code", "验证码${code}"+strings.Repeat("好", 70)), "variables": object{"code": "042917"}}
	sent := "/messages/" + shop.Create("/messages", code)
	heard(1)
	require.Len(t, smsc.Taken(), 2)
	require.Contains(t, smsc.Taken()[0].Text, "042917")
	require.Contains(t, shop.Call("GET "+sent, nil)["text"], "验证码******好")
	require.Empty(t, shop.Items("/messages?phone=13800138000&text=0429"))
	for _, part := range smsc.Taken() {
		require.Zero(t, smsc.Receipt(part, "DELIVRD"))
	}
	require.Zero(t, smsc.Reply("8613800138000", "退订"))
	require.ElementsMatch(t, []string{
		"message.outcome +8613800138000 accepted", "message.outcome +8613800138000 delivered",
		"reply.received +8613800138000 退订", "recipient.opted_out +8613800138000 reply",
	}, heard(4))

	shop.Call("PATCH "+link, object{"max_in_flight": 2, "config": smsc.Config()})
	shop.Create("/messages", code)
	require.Contains(t, heard(5)[4], "accepted", "an opt-out from marketing does not block a code")
	binds, _ := smsc.Binds()
	require.Equal(t, 1, binds, "a new limit needs no new connection")
	shop.Call("POST /blacklist", object{"phone": "13800138000", "scope": "all"})
	shop.Create("/messages", code)
	require.Contains(t, heard(6)[5], "suppressed")
	require.Len(t, shop.Items("/messages"), 3)
	require.Len(t, shop.Items("/messages?staff=true&channel_id="+hook), 6)

	shop.Refused(http.StatusUnprocessableEntity, "secret_needed", "PATCH "+link, object{"config": object{"host": "127.0.0.2"}})
	shop.Call("PATCH "+link, object{"config": object{"password": "wrong"}})
	require.Equal(t, "not_taken", shop.Call("POST "+link+"/test", object{})["outcome"], "a new secret needs no restart")
	require.NotContains(t, node.Logged()+string(shop.Try("GET /channels", nil).Raw), smpptest.Password)
}

func TestAButtonTestsAChannel(t *testing.T) {
	t.Parallel()
	shop, gateway, receiver := apptest.Start(t).Shop(), gatewaytest.Start(t), webhooktest.Start(t)
	made := shop.Channel(gateway, nil)
	test := "POST /channels/" + made["id"].(string) + "/test"
	require.Equal(t, object{"outcome": "accepted", "proved": "credentials"}, shop.Call(test, object{}))
	require.Empty(t, gateway.Taken())
	toMe := object{"to": "13800138000", "template_id": shop.Template("code", "验证码${code}")}
	require.Equal(t, "accepted", shop.Call(test, toMe)["outcome"])
	require.Equal(t, "【鸿雁商城】验证码123456", gateway.Taken()[0].Text)
	gateway.Decide(func(gatewaytest.Message) gatewaytest.Verdict { return gatewaytest.Throttle })
	require.Subset(t, shop.Call(test, toMe), object{"outcome": "not_taken", "code": "http_429"})

	hook := shop.Create("/channels", object{"name": "hook", "kind": "webhook", "config": receiver.Config()})
	require.Equal(t, "accepted", shop.Call("POST /channels/"+hook+"/test", object{})["outcome"])
	require.Equal(t, "channel.test", receiver.Events()[0].Type)
	shop.Refused(http.StatusUnprocessableEntity, "not_an_sms_channel", "POST /campaigns", object{
		"name": "c", "template_id": shop.Template("notice", "x"), "segment_ids": []string{shop.Segment("true")}, "channel_ids": []string{hook},
	})

	require.Equal(t, http.StatusUnprocessableEntity, apptest.Exchange(t, "POST", made["callback_url"].(string), []byte("<xml>")).Status)
	require.EqualValues(t, 1, shop.Call("GET /channels/"+made["id"].(string), nil)["malformed"])
}
