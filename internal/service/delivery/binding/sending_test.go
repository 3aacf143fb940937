package binding_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun/aliyuntest"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAnImportedTemplateGoesToAliyunInBatchesWithoutRefusedValues(t *testing.T) {
	t.Parallel()
	f := apptest.NewAliyunFixture(t, 60_000)
	numbers := f.AddCustomers(150)
	f.Call("POST /imports?wait=true", []byte("phone,name\n"+numbers[50]+",【店长】\n"))
	campaign := f.Launch(object{"template_id": f.ImportOffer()})
	require.Equal(t, apptest.Counts{"accepted": 149, "suppressed": 1}, f.Await(campaign, "finished"))
	require.Subset(t, f.Messages(campaign, "suppressed")[0], object{"phone": numbers[50], "reason": "value_refused", "code": "value_has_brackets"})
	require.Equal(t, "【鸿雁商城】N7您好，会员号7，拒收请回复R", f.Items("/messages?phone=13900000007")[0]["text"])
	require.Equal(t, 2, apptest.CountCalls(f.Aliyun.Calls(), "SendBatchSms"))
	require.Len(t, f.Aliyun.Taken(), 149)
	for _, m := range f.Aliyun.Taken() {
		n := fmt.Sprint(slices.Index(numbers, "+86"+m.Number))
		require.Equal(t, []any{"SMS_1", apptest.Signature, map[string]string{"userName": "N" + n, "No": n}}, []any{m.Template, m.Signature, m.Values})
	}

	apptest.PostCallback(t, f.CallbackURL, f.Aliyun.Report(numbers[0], "DELIVERED"))
	apptest.PostCallback(t, f.CallbackURL, f.Aliyun.Report(numbers[1], "MOBILE_NOT_ON_SERVICE"))
	apptest.PostCallback(t, f.CallbackURL, aliyuntest.Reply(numbers[2], "R", 1))
	f.AwaitCounts(campaign, apptest.Counts{"accepted": 147, "delivered": 1, "undelivered": 1, "suppressed": 1})
	require.Equal(t, numbers[0], f.Messages(campaign, "delivered")[0]["phone"])
	require.Equal(t, []any{numbers[2]}, apptest.Pluck(f.Items("/replies"), "phone"))
	require.Contains(t, apptest.Pluck(f.Items("/blacklist"), "phone"), numbers[2])
}

func TestAnImportedTemplateGoesToTencentAndGetsReceiptsAndReplies(t *testing.T) {
	t.Parallel()
	shop, tencent := apptest.Start(t).Shop().Unlimited(), tencenttest.Start(t)
	tencent.SetCatalogue(apptest.OfferCatalogue("449739", "${2}店${1}折，仅${2}店，拒收请回复R", provider.Passed))
	channel := shop.Call("POST /channels", object{"name": "tencent", "kind": "tencent", "config": tencent.Config(), "timeout_ms": 60_000})
	imported := shop.Call(fmt.Sprint("POST /channels/", channel["id"], "/catalogue/import"),
		object{"code": "449739", "kind": "marketing", "signature": apptest.Signature, "variables": object{"2": "city|总", "1": "discount"}})
	require.Subset(t, imported, object{"name": "会员日", "kind": "marketing", "body": "${city|总}店${discount}折，仅${city|总}店，拒收请回复R"})
	shop.Call("POST /imports?wait=true", []byte("phone,city,discount\n13900000000,上海,8\n13900000001,上海,8\n13900000002,,9\n"))

	campaign := shop.Launch(object{"template_id": imported["id"]})
	require.Equal(t, apptest.Counts{"accepted": 3}, shop.Await(campaign, "finished"))
	require.Equal(t, 2, apptest.CountCalls(tencent.Calls(), "SendSms"), "one call for each set of values")
	var taken []string
	for _, m := range tencent.Taken() {
		taken = append(taken, fmt.Sprint(m.To, " ", m.Template, " ", m.Signature, " ", m.Values))
	}
	require.ElementsMatch(t, []string{
		"+8613900000000 449739 鸿雁商城 [8 上海]", "+8613900000001 449739 鸿雁商城 [8 上海]", "+8613900000002 449739 鸿雁商城 [9 总]",
	}, taken)

	callback := channel["callback_url"].(string)
	apptest.PostCallback(t, callback, tencent.Report("+8613900000001", "DELIVRD"))
	apptest.PostCallback(t, callback, tencenttest.Reply("+8613900000002", "几点开门", time.Now()))
	shop.AwaitCounts(campaign, apptest.Counts{"accepted": 2, "delivered": 1})
	require.Equal(t, "+8613900000001", shop.Messages(campaign, "delivered")[0]["phone"])
	require.Equal(t, []any{"几点开门"}, apptest.Pluck(shop.Items("/replies"), "text"))
}

func TestAnUnboundOrEditedTemplateIsNotRouted(t *testing.T) {
	t.Parallel()
	f := apptest.NewAliyunFixture(t, 60_000)
	numbers := f.AddCustomers(2)
	edited := f.ImportOffer()
	f.Call("PATCH /templates/"+edited, object{"name": "renamed"})
	require.Equal(t, "approved", bindingOf(f.Shop, edited)["state"])
	f.Call("PATCH /templates/"+edited, object{"body": "${name}好"})
	for _, template := range []string{edited, f.Template("marketing", "您好")} {
		f.Refused(http.StatusConflict, "template_not_approved", "POST /messages", object{"phone": numbers[0], "template_id": template})
		f.Refused(http.StatusConflict, "template_not_approved", "POST "+f.Draft(object{"template_id": template})+"/launch", nil)
	}
	f.Channel(gatewaytest.Start(t), object{"priority": 9})
	require.Equal(t, apptest.Counts{"accepted": 2}, f.Await(f.Launch(object{"template_id": edited}), "finished"))
	require.Empty(t, f.Aliyun.Taken())
}

func TestAProvidersRefusalStopsTheBindingAndNotTheChannel(t *testing.T) {
	t.Parallel()
	f := apptest.NewAliyunFixture(t, 60_000)
	f.AddCustomers(3)
	refused, sound := f.ImportOffer(), f.ImportOffer()
	f.Aliyun.Refuse("", "isv.SMS_TEMPLATE_ILLEGAL")
	waiting := f.Launch(object{"template_id": refused})
	apptest.Until(t, "the binding is refused", func() bool { return bindingOf(f.Shop, refused)["state"] == "refused" })
	require.Equal(t, "isv.SMS_TEMPLATE_ILLEGAL", bindingOf(f.Shop, refused)["reason"])
	require.NotContains(t, f.Call("GET "+f.ChannelPath, nil), "failing_since")

	f.Aliyun.Refuse("", "")
	require.Equal(t, apptest.Counts{"accepted": 3}, f.Await(f.Launch(object{"template_id": sound}), "finished"))
	f.AwaitCounts(waiting, apptest.Counts{"pending": 3})
	f.Call("PUT /templates/"+refused+f.ChannelPath, object{"code": "SMS_1"})
	require.Equal(t, apptest.Counts{"accepted": 3}, f.Await(waiting, "finished"))
	require.Len(t, f.Aliyun.Taken(), 6)
}
