package merchant_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func TestAMerchantAppliesIsRefusedAppliesAgainAndIsApproved(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	admin := node.Admin()
	application := object{"name": "茶铺", "contact": "tea@example.com", "timezone": "Mars/Olympus"}
	form := object{"merchant": application, "username": "tea", "password": apptest.Password}
	require.Equal(t, "merchant.timezone", admin.Stranger().Try("POST /applications", form).Body["field"])
	delete(application, "timezone")
	owner := admin.SignedIn(admin.Stranger().Try("POST /applications", form))
	admin.Stranger().Refused(http.StatusConflict, "username_taken", "POST /applications", form)
	require.Len(t, admin.Items("/admin/merchants?state=applied"), 1)
	owner.Refused(http.StatusForbidden, "merchant_not_approved", "GET /customers", nil)

	decide := "POST /admin/merchants/" + owner.ID.String()
	admin.Refused(http.StatusUnprocessableEntity, "required", decide+"/refuse", object{"reason": " "})
	admin.Refused(http.StatusConflict, "wrong_state", decide+"/reinstate", nil)
	admin.Call(decide+"/refuse", object{"reason": "请说明用途"})
	require.Subset(t, owner.Call("GET /session", nil)["merchant"], object{"state": "refused", "state_reason": "请说明用途", "timezone": "Asia/Shanghai"})
	owner.Refused(http.StatusForbidden, "merchant_not_approved", "POST /keys", object{"name": "k", "scopes": []string{"*"}})

	application["purpose"] = "会员通知"
	require.Subset(t, owner.Call("PUT /merchant/application", application), object{"state": "applied", "state_reason": "", "purpose": "会员通知"})
	admin.Call(decide+"/approve", nil)
	owner.Call("GET /customers", nil)
	owner.Refused(http.StatusConflict, "wrong_state", "PUT /merchant/application", application)
	require.Subset(t, admin.Items("/admin/audit")[0], object{"action": "approve-merchant", "target_name": "茶铺"})
}

func TestSuspensionStopsSendingUntilTheMerchantIsReinstated(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	admin, shop, gateway := node.Admin(), node.Shop().Unlimited(), gatewaytest.Start(t)
	shop.AddCustomers(5)
	channel := "PATCH /channels/" + shop.Channel(gateway, object{"enabled": false})["id"].(string)
	campaign, notice := shop.Launch(nil), object{"phone": "13800138000", "template_id": shop.Template("notice", "到货了")}
	shop.Call("POST /messages", notice)
	shop.Await(campaign, "sending")

	decide := "POST /admin/merchants/" + shop.ID.String()
	admin.Call(decide+"/suspend", object{"reason": "投诉过多"})
	shop.Call(channel, object{"enabled": true})
	require.NoError(t, node.Delivery.Batches.Release(t.Context(), shop.ID), "the operator's release must not lift it")
	require.Contains(t, shop.Refused(http.StatusForbidden, "merchant_suspended", "POST /messages", notice), "投诉过多")
	shop.Refused(http.StatusForbidden, "merchant_suspended", "POST "+shop.Draft(nil)+"/launch", nil)

	neighbour := node.Shop().Unlimited() // Once its campaign is sent, the dispatcher has skipped the suspended merchant's.
	neighbour.AddCustomers(1)
	neighbour.Channel(gatewaytest.Start(t), nil)
	neighbour.Await(neighbour.Launch(nil), "finished")
	require.Equal(t, "hold", shop.Call("GET "+campaign, nil)["waiting_for"])
	require.Empty(t, gateway.Recipients())

	admin.Call(decide+"/reinstate", nil)
	require.Equal(t, apptest.Counts{"accepted": 5}, shop.Await(campaign, "finished"))
	apptest.Until(t, "the notice is sent", func() bool { return strings.Contains(strings.Join(gateway.Recipients(), " "), "13800138000") })
}
