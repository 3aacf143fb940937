package api_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app/apptest"
	"github.com/hongyan-sms/hongyan/internal/provider/smpp/smpptest"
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
