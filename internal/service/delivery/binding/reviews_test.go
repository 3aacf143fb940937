package binding_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun/aliyuntest"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestTheAdministratorReviewsOneVersion(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	admin, shop := node.Admin(), node.Shop().Unlimited()
	channel := admin.ShareChannel(shop, "http", object{"url": gatewaytest.Start(t).URL + "/send"})
	template := shop.Template("notice", "抽奖")
	submit, message := "PUT /templates/"+template+channel, object{"phone": "13800138000", "template_id": template}
	shop.Refused(http.StatusUnprocessableEntity, "decided_by_platform", submit, object{"code": "SMS_1", "wording": "抽奖"})
	node.Shop().Refused(http.StatusNotFound, "template_not_found", submit, nil)
	require.Equal(t, "pending", shop.Call(submit, nil)["state"])
	shop.Refused(http.StatusConflict, "template_not_approved", "POST /messages", message)

	shown := admin.Items("/admin/reviews?state=pending")[0]
	require.Subset(t, shown, object{
		"merchant_name": "shop", "name": "template", "body": "抽奖", "channel_name": "shared", "superseded": false,
		"warnings": []any{object{"code": "prize", "words": []any{"抽奖"}}},
	})
	first := "POST /admin/reviews/" + shown["id"].(string)
	admin.Refused(http.StatusUnprocessableEntity, "reason_required", first+"/refuse", object{"reason": " "})
	admin.Call(first+"/refuse", object{"reason": "不可抽奖"})
	require.Subset(t, bindingOf(shop, template), object{"state": "refused", "reason": "不可抽奖"})
	require.Equal(t, "pending", shop.Call(submit, nil)["state"])

	shop.Call("PATCH /templates/"+template, object{"body": "已发货"})
	shop.Call(submit, nil)
	require.Subset(t, admin.Call(first+"/approve", nil), object{"body": "抽奖", "superseded": true, "state": "approved"})
	shop.Refused(http.StatusConflict, "template_not_approved", "POST /messages", message)
	require.Equal(t, []any{"pending", "approved"}, apptest.Pluck(admin.Items("/admin/reviews?limit=1"), "state"))

	second := "POST /admin/reviews/" + admin.Items("/admin/reviews?state=pending")[0]["id"].(string)
	admin.Call(second+"/approve", nil)
	require.Equal(t, "approved", shop.Call(submit, nil)["state"], "submitting again loses no approval")
	sent := "GET /messages/" + shop.Create("/messages", message)
	apptest.Until(t, "the message is sent", func() bool { return shop.Call(sent, nil)["state"] == "accepted" })
	admin.Call(second+"/refuse", object{"reason": "投诉"})
	shop.Refused(http.StatusConflict, "template_not_approved", "POST /messages", message)
	shop.Call("DELETE /templates/"+template+channel, nil)
	admin.Refused(http.StatusNotFound, "review_not_found", second+"/approve", nil)
}

func TestAReviewOnAliyunTakesItsCodeWhichTheMerchantNeverSees(t *testing.T) {
	t.Parallel()
	node, aliyun := apptest.Start(t), aliyuntest.Start(t)
	admin, shop := node.Admin(), node.Shop().Unlimited()
	channel := admin.ShareChannel(shop, "aliyun", aliyun.Config())
	shop.Refused(http.StatusConflict, "platform_channel", "GET "+channel+"/catalogue", nil)
	shop.Refused(http.StatusConflict, "platform_channel", "POST "+channel+"/catalogue/sync", nil)
	shop.Refused(http.StatusConflict, "platform_channel", "POST "+channel+"/catalogue/import", object{"code": "SMS_1", "signature": apptest.Signature})
	template := shop.Template("marketing", "${name}您好，会员号${n}")
	shop.Call("PUT /templates/"+template+channel, nil)
	id := admin.Items("/admin/reviews")[0]["id"].(string)
	approve, code := "POST /admin/reviews/"+id+"/approve", object{"code": "SMS_1"}

	admin.Refused(http.StatusUnprocessableEntity, "code_required", approve, nil)
	aliyun.SetCatalogue(apptest.OfferCatalogue("SMS_1", "别的话", provider.Passed))
	admin.Refused(http.StatusUnprocessableEntity, "wording_differs", approve, code)
	aliyun.SetCatalogue(apptest.OfferCatalogue("SMS_1", apptest.AliyunOffer, provider.InReview))
	admin.Refused(http.StatusConflict, "not_approved_by_provider", approve, code)
	aliyun.SetCatalogue(apptest.OfferCatalogue("SMS_1", apptest.AliyunOffer, provider.Passed))
	require.Equal(t, true, apptest.Objects(admin.Call("GET /admin"+channel+"/catalogue?review_id="+id, nil)["templates"])[0]["matches"])
	admin.Call(approve, code)
	require.NotContains(t, bindingOf(shop, template), "code")

	shop.AddCustomers(1)
	require.Equal(t, apptest.Counts{"accepted": 1}, shop.Await(shop.Launch(object{"template_id": template}), "finished"))
	require.Equal(t, map[string]string{"userName": "N0", "No": "0"}, aliyun.Taken()[0].Values)

	sync := "POST /admin" + channel + "/catalogue/sync"
	require.Equal(t, object{"checked": 1.0, "changed": 0.0}, admin.Call(sync, nil))
	admin.Call("POST /admin/reviews/"+id+"/refuse", object{"reason": "投诉"})
	admin.Call(sync, nil)
	require.Equal(t, "refused", bindingOf(shop, template)["state"], "the provider cannot overrule the administrator")
}

func TestAMerchantsOwnBindingIsNoReview(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	channel := shop.Create("/channels", object{"name": "own", "kind": "aliyun", "config": aliyuntest.Start(t).Config()})
	shop.Call("PUT /templates/"+shop.Template("notice", "已发货")+"/channels/"+channel, object{"code": "SMS_1", "wording": "已发货"})
	require.Empty(t, node.Admin().Items("/admin/reviews"))
}
