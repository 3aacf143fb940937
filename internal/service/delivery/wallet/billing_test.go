package wallet_test

import (
	"net/http"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func TestMoneyForTenSendsTenAndIsAccountedFor(t *testing.T) {
	f := apptest.NewPricedFixture(t, 0)
	numbers := f.AddCustomers(10)
	f.Gateway.Decide(func(m gatewaytest.Message) gatewaytest.Verdict {
		return map[bool]gatewaytest.Verdict{true: gatewaytest.Reject, false: gatewaytest.Accept}[m.To == numbers[3]]
	})
	drafts := []string{f.Draft(object{"template_id": f.TemplateID}), f.Draft(object{"template_id": f.TemplateID})}
	require.Equal(t, object{"currency": "CNY", "expected": "0.45", "reserve": "0.45", "balance": "0.00", "affordable": false},
		f.Preflight(drafts[0])["cost"])

	require.Equal(t, "0.45", f.Admin.Call(f.TopUpRequest(), object{"amount": "0.45", "reference": "=BANK-1"})["balance"])
	f.Admin.Refused(http.StatusUnprocessableEntity, "reference_reused", f.TopUpRequest(), object{"amount": "1", "reference": "=BANK-1"})
	f.Admin.Refused(http.StatusUnprocessableEntity, "invalid_amount", f.TopUpRequest(), object{"amount": "1e3", "reference": "2"})
	f.Admin.Refused(http.StatusConflict, "insufficient_funds", f.TopUpRequest(), object{"amount": "-0.46", "reference": "2"})

	var launches sync.WaitGroup
	for _, draft := range drafts {
		launches.Go(func() { f.Try("POST "+draft+"/launch", nil) })
	}
	launches.Wait()
	ends := map[any]object{}
	apptest.Until(t, "one has finished and one has failed", func() bool {
		for _, draft := range drafts {
			found := f.Call("GET "+draft, nil)
			ends[found["state"]] = found
		}
		return ends["finished"] != nil && ends["failed"] != nil
	})
	require.Equal(t, "insufficient_funds", ends["failed"]["error"].(object)["code"])
	require.Equal(t, "0.405", ends["finished"]["cost"])
	require.Len(t, f.Gateway.Taken(), 9)
	require.Subset(t, f.Call("GET /wallet", nil), object{"topped_up": "0.45", "balance": "0.045", "reserved": "0.00", "spent": "0.405", "sent_today": 9.0})

	lines := f.Items("/wallet/statement?limit=1")
	require.Len(t, lines, 2)
	require.Empty(t, f.Items("/wallet/statement?to=2020-01-01"))
	exported := string(f.Try("GET /wallet/export", nil).Raw)
	require.Contains(t, exported, ",campaign,campaign,shared,9,0.00,0.405,0.00,0.00,CNY,")
	require.Contains(t, exported, ",top_up,'=BANK-1,,0,0.45,")
}

func TestAMerchantsOwnChannelNeedsNoBalance(t *testing.T) {
	f := apptest.NewPricedFixture(t, 0)
	message := object{"phone": "13800138000", "template_id": f.TemplateID}
	f.Refused(http.StatusConflict, "insufficient_funds", "POST /messages", message)
	own := gatewaytest.Start(t)
	f.Channel(own, object{"priority": 5, "price": "0.03"})
	f.Create("/messages", message)
	apptest.Until(t, "the statement lists the message", func() bool { return len(f.Items("/wallet/statement")) == 1 })
	require.Subset(t, f.Items("/wallet/statement")[0], object{"kind": "messages", "own_cost": "0.03", "charged": "0.00"})
	require.Len(t, own.Taken(), 1)
	require.Empty(t, f.Gateway.Taken())
}

func TestAMerchantUsesThePlatformsChannelButSeesNothingOfIt(t *testing.T) {
	f := apptest.NewPricedFixture(t, 0)
	shown := f.Call("GET "+f.ChannelPath, nil)
	require.Subset(t, shown, object{"platform": true, "price": "0.045"})
	for _, private := range []string{"callback_url", "config", "host"} {
		require.NotContains(t, shown, private)
	}
	for _, request := range []string{"PATCH " + f.ChannelPath, "DELETE " + f.ChannelPath, "POST " + f.ChannelPath + "/test", "GET " + f.ChannelPath + "/unmatched-receipts"} {
		f.Refused(http.StatusConflict, "platform_channel", request, object{})
	}
	dollars := f.Admin.Create("/admin/channels", object{"name": "abroad", "kind": "http", "currency": "usd", "config": object{"url": f.Gateway.URL}})
	f.Admin.Refused(http.StatusConflict, "currency_differs", "PUT /admin/channels/"+dollars+"/grants/"+f.ID.String(), nil)
	f.Admin.Call("DELETE /admin"+f.ChannelPath+"/grants/"+f.ID.String(), nil)
	require.Empty(t, f.Items("/channels"))
}

func TestASingleMessageOverTheQuotaIsRefusedUntilMidnight(t *testing.T) {
	f := apptest.NewPricedFixture(t, 0)
	f.Admin.Call(f.TopUpRequest(), object{"amount": "1", "reference": "1"})
	f.Admin.Call("PUT /admin/merchants/"+f.ID.String()+"/quota", object{"daily_quota": 1})
	message := object{"phone": "13800138000", "template_id": f.TemplateID}
	f.Create("/messages", message)
	apptest.Until(t, "the first message is sent", func() bool { return len(f.Gateway.Taken()) == 1 })
	refused := f.Try("POST /messages", message)
	require.Subset(t, refused.Body, object{"status": 429.0, "code": "daily_quota"})
	seconds, err := strconv.Atoi(refused.Header.Get("Retry-After"))
	require.NoError(t, err)
	require.InDelta(t, 43_200, seconds, 43_200)
}

func TestATopUpIsEnteredOnceHoweverItsReferenceIsTyped(t *testing.T) {
	f := apptest.NewPricedFixture(t, 0)
	f.Admin.Call(f.TopUpRequest(), object{"amount": "100", "reference": "Bank-É 42"})
	for _, again := range []string{"Bank-É 42", "bank-é 42", " BANK-É42\u200b", "Ｂａｎｋ－É　４２"} {
		refusal := f.Admin.Refused(http.StatusConflict, "already_entered", f.TopUpRequest(), object{"amount": "100.00", "reference": again})
		require.Contains(t, refusal, "Already entered: 100.00")
	}
	require.Contains(t, f.Admin.Refused(http.StatusUnprocessableEntity, "reference_reused", f.TopUpRequest(),
		object{"amount": "10", "reference": "bank-é 42"}), "Already entered")
	f.Admin.Refused(http.StatusUnprocessableEntity, "required", f.TopUpRequest(), object{"amount": "10", "reference": " "})
	require.Equal(t, "100.00", f.Call("GET /wallet", nil)["balance"])
	require.Len(t, f.Admin.Items("/admin/audit?action=top-up-wallet"), 1)
	require.Equal(t, "200.00", f.Admin.Call(f.TopUpRequest(), object{"amount": "100", "reference": "Bank-É 43"})["balance"])
}
