package api_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/smpp/smpptest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAGatewayThatSignsCarriesOnlyItsOwnSignature(t *testing.T) {
	t.Parallel()
	shop, smsc := apptest.Start(t).Shop().Unlimited(), smpptest.Start(t)
	config := smsc.Config()
	config["gateway_signature"] = "【鸿雁商城】"
	shop.Create("/channels", object{"name": "smpp", "kind": "smpp", "config": config})
	send := func(signature string) (message object) {
		template := shop.Create("/templates", object{"name": signature, "kind": "notice", "signature": signature, "body": strings.Repeat("好", 65)})
		sent := shop.Create("/messages", object{"phone": "13800138000", "template_id": template})
		apptest.Until(t, "it is settled", func() bool {
			message = shop.Call("GET /messages/"+sent, nil)
			return message["state"] != "pending" && message["state"] != "sending"
		})
		return message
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
		apptest.Until(t, "it logs in or out", func() bool { in, out := smsc.Binds(); return in == binds && out == unbinds })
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
