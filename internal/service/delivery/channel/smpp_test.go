package channel_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/smpp/smpptest"
	"github.com/hongyan-sms/hongyan/internal/provider/webhook/webhooktest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAWebhookReceivesTheOutcomesRepliesAndOptOutsOfAnSMPPChannel(t *testing.T) {
	t.Parallel()
	node, smsc, receiver := apptest.Start(t), smpptest.Start(t), webhooktest.Start(t)
	shop := node.Shop().Unlimited()
	link := "/channels/" + shop.Create("/channels", object{"name": "smpp", "kind": "smpp", "config": smsc.Config()})
	hook := shop.Create("/channels", object{
		"name": "hook", "kind": "webhook", "config": receiver.Config(), "retry_delays_ms": []int{10, 10, 10, 60_000},
		"events": []string{"message.outcome", "reply.received", "recipient.opted_out"},
	})
	awaitEvents := func(count int) (events []string) {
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
	awaitEvents(1)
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
	}, awaitEvents(4))

	shop.Call("PATCH "+link, object{"max_in_flight": 2, "config": smsc.Config()})
	shop.Create("/messages", code)
	require.Contains(t, awaitEvents(5)[4], "accepted", "an opt-out from marketing does not block a code")
	binds, _ := smsc.Binds()
	require.Equal(t, 1, binds, "a new limit needs no new connection")
	shop.Call("POST /blacklist", object{"phone": "13800138000", "scope": "all"})
	shop.Create("/messages", code)
	require.Contains(t, awaitEvents(6)[5], "suppressed")
	require.Len(t, shop.Items("/messages"), 3)
	require.Len(t, shop.Items("/messages?staff=true&channel_id="+hook), 6)

	shop.Refused(http.StatusUnprocessableEntity, "secret_needed", "PATCH "+link, object{"config": object{"host": "127.0.0.2"}})
	shop.Call("PATCH "+link, object{"config": object{"password": "wrong"}})
	require.Equal(t, "not_taken", shop.Call("POST "+link+"/test", object{})["outcome"], "a new secret needs no restart")
	require.NotContains(t, node.Logged()+string(shop.Try("GET /channels", nil).Raw), smpptest.Password)
}

func TestAGatewayThatSignsCarriesOnlyItsOwnSignature(t *testing.T) {
	t.Parallel()
	shop, smsc := apptest.Start(t).Shop().Unlimited(), smpptest.Start(t)
	config := smsc.Config()
	config["gateway_signature"] = "【鸿雁商城】"
	shop.Create("/channels", object{"name": "smpp", "kind": "smpp", "config": config})
	send := func(signature string) object {
		template := shop.Create("/templates", object{"name": signature, "kind": "notice", "signature": signature, "body": strings.Repeat("好", 65)})
		return shop.AwaitMessage(shop.Create("/messages", object{"phone": "13800138000", "template_id": template}))
	}
	require.Subset(t, send("鸿雁商城"), object{"state": "accepted", "parts": 2.0})
	require.Subset(t, send("别家小店"), object{"state": "suppressed", "reason": "no_route", "code": "other_signature"})
	parts := smsc.Taken()
	require.Len(t, parts, 2)
	require.Equal(t, []string{strings.Repeat("好", 61), "好好好好"}, []string{parts[0].Text, parts[1].Text})
}

func TestAChannelThatIsOffStaysBoundUntilAnotherNeedsItsLogin(t *testing.T) {
	t.Parallel()
	node, smsc := apptest.Start(t), smpptest.Start(t)
	shop := node.Shop().Unlimited()
	create := func(name string, enabled bool) string {
		return "/channels/" + shop.Create("/channels", object{"name": name, "kind": "smpp", "config": smsc.Config(), "timeout_ms": 50, "enabled": enabled})
	}
	await := func(binds, unbinds int) {
		apptest.Until(t, "the channel binds or unbinds", func() bool { in, out := smsc.Binds(); return in == binds && out == unbinds })
	}
	first := create("a", false)
	await(1, 0)
	shop.Create("/messages", object{"phone": "13900139000", "template_id": shop.Template("notice", "您好")})
	require.Zero(t, smsc.Reply("8613800138000", "STOP"))
	require.Len(t, shop.Items("/blacklist"), 1)
	require.Equal(t, "pending", shop.Items("/messages")[0]["state"])
	require.Zero(t, smsc.Offers())

	second := create("b", true)
	await(2, 1)
	shop.Call("DELETE "+second, nil)
	await(3, 2)
	shop.Call("DELETE "+first, nil)
	await(3, 3)
}
