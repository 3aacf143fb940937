package api_test

import (
	"net/http"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// pricedShop has one of the platform's channels at 0.045 a part, on which a template is approved.
type pricedShop struct {
	*apptest.Shop
	node              *apptest.Node
	admin             *apptest.Shop
	gateway           *gatewaytest.Gateway
	channel, template string
}

func newPricedShop(t *testing.T) pricedShop {
	t.Parallel()
	node := apptest.Start(t)
	p := pricedShop{Shop: node.Shop().Unlimited(), node: node, admin: node.Admin(), gateway: gatewaytest.Start(t)}
	p.channel = shareFreeChannel(p.admin, p.Shop, "http", object{"url": p.gateway.URL + "/send"})
	p.admin.Call("PATCH /admin"+p.channel, object{"price": "0.045"})
	p.template = p.Template("notice", "您好")
	p.Call("PUT /templates/"+p.template+p.channel, nil)
	p.admin.Call("POST /admin/reviews/"+p.admin.Items("/admin/reviews")[0]["id"].(string)+"/approve", object{})
	return p
}

func (p pricedShop) topUps() string { return "POST /admin/merchants/" + p.ID.String() + "/top-ups" }

func TestMoneyForTenSendsTenAndIsAccountedFor(t *testing.T) {
	shop := newPricedShop(t)
	numbers := shop.AddCustomers(10)
	shop.gateway.Decide(func(m gatewaytest.Message) gatewaytest.Verdict {
		return map[bool]gatewaytest.Verdict{true: gatewaytest.Reject, false: gatewaytest.Accept}[m.To == numbers[3]]
	})
	drafts := []string{shop.Draft(object{"template_id": shop.template}), shop.Draft(object{"template_id": shop.template})}
	shop.Call("POST "+drafts[0]+"/statement", nil)
	apptest.Until(t, "the statement is done", func() bool { return shop.Call("GET "+drafts[0]+"/statement", nil)["state"] == "done" })
	require.Equal(t, object{"currency": "CNY", "expected": "0.45", "reserve": "0.45", "balance": "0.00", "affordable": false},
		shop.Call("GET "+drafts[0]+"/statement", nil)["cost"])

	require.Equal(t, "0.45", shop.admin.Call(shop.topUps(), object{"amount": "0.45", "reference": "=BANK-1"})["balance"])
	shop.admin.Refused(http.StatusUnprocessableEntity, "reference_reused", shop.topUps(), object{"amount": "1", "reference": "=BANK-1"})
	shop.admin.Refused(http.StatusUnprocessableEntity, "invalid_amount", shop.topUps(), object{"amount": "1e3", "reference": "2"})
	shop.admin.Refused(http.StatusConflict, "insufficient_funds", shop.topUps(), object{"amount": "-0.46", "reference": "2"})

	var launches sync.WaitGroup
	for _, draft := range drafts {
		launches.Go(func() { shop.Try("POST "+draft+"/launch", nil) })
	}
	launches.Wait()
	ends := map[any]object{}
	apptest.Until(t, "one has finished and one has failed", func() bool {
		for _, draft := range drafts {
			found := shop.Call("GET "+draft, nil)
			ends[found["state"]] = found
		}
		return ends["finished"] != nil && ends["failed"] != nil
	})
	require.Equal(t, "insufficient_funds", ends["failed"]["error"].(object)["code"])
	require.Equal(t, "0.405", ends["finished"]["cost"])
	require.Len(t, shop.gateway.Taken(), 9)
	require.Subset(t, shop.Call("GET /wallet", nil), object{"topped_up": "0.45", "balance": "0.045", "reserved": "0.00", "spent": "0.405", "sent_today": 9.0})

	lines := shop.Items("/wallet/statement?limit=1")
	require.Len(t, lines, 2)
	require.Empty(t, shop.Items("/wallet/statement?to=2020-01-01"))
	exported := string(shop.Try("GET /wallet/export", nil).Raw)
	require.Contains(t, exported, ",campaign,campaign,shared,9,0.00,0.405,0.00,0.00,CNY,")
	require.Contains(t, exported, ",top_up,'=BANK-1,,0,0.45,")
}

func TestAMerchantsOwnChannelNeedsNoBalance(t *testing.T) {
	shop := newPricedShop(t)
	message := object{"phone": "13800138000", "template_id": shop.template}
	shop.Refused(http.StatusConflict, "insufficient_funds", "POST /messages", message)
	own := gatewaytest.Start(t)
	shop.Channel(own, object{"priority": 5, "price": "0.03"})
	shop.Create("/messages", message)
	apptest.Until(t, "its cost shows", func() bool { return len(shop.Items("/wallet/statement")) == 1 })
	require.Subset(t, shop.Items("/wallet/statement")[0], object{"kind": "messages", "own_cost": "0.03", "charged": "0.00"})
	require.Len(t, own.Taken(), 1)
	require.Empty(t, shop.gateway.Taken())
}

func TestAMerchantUsesThePlatformsChannelButSeesNothingOfIt(t *testing.T) {
	shop := newPricedShop(t)
	shown := shop.Call("GET "+shop.channel, nil)
	require.Subset(t, shown, object{"platform": true, "price": "0.045"})
	for _, private := range []string{"callback_url", "config", "host"} {
		require.NotContains(t, shown, private)
	}
	for _, request := range []string{"PATCH " + shop.channel, "DELETE " + shop.channel, "POST " + shop.channel + "/test", "GET " + shop.channel + "/unmatched-receipts"} {
		shop.Refused(http.StatusConflict, "platform_channel", request, object{})
	}
	dollars := shop.admin.Create("/admin/channels", object{"name": "abroad", "kind": "http", "currency": "usd", "config": object{"url": shop.gateway.URL}})
	shop.admin.Refused(http.StatusConflict, "currency_differs", "PUT /admin/channels/"+dollars+"/grants/"+shop.ID.String(), nil)
	shop.admin.Call("DELETE /admin"+shop.channel+"/grants/"+shop.ID.String(), nil)
	require.Empty(t, shop.Items("/channels"))
}

func TestASingleMessageOverTheQuotaIsRefusedUntilMidnight(t *testing.T) {
	shop := newPricedShop(t)
	shop.admin.Call(shop.topUps(), object{"amount": "1", "reference": "1"})
	shop.admin.Call("PUT /admin/merchants/"+shop.ID.String()+"/quota", object{"daily_quota": 1})
	message := object{"phone": "13800138000", "template_id": shop.template}
	shop.Create("/messages", message)
	apptest.Until(t, "it has gone", func() bool { return len(shop.gateway.Taken()) == 1 })
	refused := shop.Try("POST /messages", message)
	require.Subset(t, refused.Body, object{"status": 429.0, "code": "daily_quota"})
	seconds, err := strconv.Atoi(refused.Header.Get("Retry-After"))
	require.NoError(t, err)
	require.InDelta(t, 43_200, seconds, 43_200)
}

func TestATopUpIsEnteredOnceHoweverItsReferenceIsTyped(t *testing.T) {
	shop := newPricedShop(t)
	shop.admin.Call(shop.topUps(), object{"amount": "100", "reference": "Bank-É 42"})
	for _, again := range []string{"Bank-É 42", "bank-é 42", " BANK-É42\u200b", "Ｂａｎｋ－É　４２"} {
		refusal := shop.admin.Refused(http.StatusConflict, "already_entered", shop.topUps(), object{"amount": "100.00", "reference": again})
		require.Contains(t, refusal, "Already entered: 100.00")
	}
	require.Contains(t, shop.admin.Refused(http.StatusUnprocessableEntity, "reference_reused", shop.topUps(),
		object{"amount": "10", "reference": "bank-é 42"}), "Already entered")
	shop.admin.Refused(http.StatusUnprocessableEntity, "required", shop.topUps(), object{"amount": "10", "reference": " "})
	require.Equal(t, "100.00", shop.Call("GET /wallet", nil)["balance"])
	require.Len(t, shop.admin.Items("/admin/audit?action=top-up-wallet"), 1)
	require.Equal(t, "200.00", shop.admin.Call(shop.topUps(), object{"amount": "100", "reference": "Bank-É 43"})["balance"])
}
