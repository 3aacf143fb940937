package api_test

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
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi/smsapitest"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func countCalls(calls []smsapitest.Call, action string) (count int) {
	for _, call := range calls {
		if call.Action == action {
			count++
		}
	}
	return count
}

func pushInbound(t *testing.T, callback string, body []byte) {
	answer := apptest.Exchange(t, "POST", callback, body, "Content-Type", "application/json")
	require.Equal(t, http.StatusOK, answer.Status, "%s", answer.Raw)
}

func TestAnImportedTemplateGoesToAliyunInBatchesWithoutTheOddValue(t *testing.T) {
	t.Parallel()
	r := newAliyunRig(t, 60_000)
	numbers := r.AddCustomers(150)
	r.Call("POST /imports?wait=true", []byte("phone,name\n"+numbers[50]+",【店长】\n"))
	campaign := r.Launch(object{"template_id": r.importOffer()})
	require.Equal(t, counts{"accepted": 149, "suppressed": 1}, r.Await(campaign, "finished"))
	require.Subset(t, r.Messages(campaign, "suppressed")[0], object{"phone": numbers[50], "reason": "value_refused", "code": "value_has_brackets"})
	require.Equal(t, "【鸿雁商城】N7您好，会员号7，拒收请回复R", r.Items("/messages?phone=13900000007")[0]["text"])
	require.Equal(t, 2, countCalls(r.aliyun.Calls(), "SendBatchSms"))
	require.Len(t, r.aliyun.Taken(), 149)
	for _, m := range r.aliyun.Taken() {
		n := fmt.Sprint(slices.Index(numbers, "+86"+m.Number))
		require.Equal(t, []any{"SMS_1", filedSignature, map[string]string{"userName": "N" + n, "No": n}}, []any{m.Template, m.Signature, m.Values})
	}

	pushInbound(t, r.callback, r.aliyun.Report(numbers[0], "DELIVERED"))
	pushInbound(t, r.callback, r.aliyun.Report(numbers[1], "MOBILE_NOT_ON_SERVICE"))
	pushInbound(t, r.callback, aliyuntest.Reply(numbers[2], "R", 1))
	r.AwaitCounts(campaign, counts{"accepted": 147, "delivered": 1, "undelivered": 1, "suppressed": 1})
	require.Equal(t, numbers[0], r.Messages(campaign, "delivered")[0]["phone"])
	require.Equal(t, []any{numbers[2]}, pluck(r.Items("/replies"), "phone"))
	require.Contains(t, pluck(r.Items("/blacklist"), "phone"), numbers[2])
}

func TestAnImportedTemplateGoesToTencentAndItsNewsComesBack(t *testing.T) {
	t.Parallel()
	shop, tencent := apptest.Start(t).Shop().Unlimited(), tencenttest.Start(t)
	tencent.SetCatalogue(filedOffer("449739", "${2}店${1}折，仅${2}店，拒收请回复R", provider.Passed))
	channel := shop.Call("POST /channels", object{"name": "tencent", "kind": "tencent", "config": tencent.Config(), "timeout_ms": 60_000})
	imported := shop.Call(fmt.Sprint("POST /channels/", channel["id"], "/catalogue/import"),
		object{"code": "449739", "kind": "marketing", "signature": filedSignature, "variables": object{"2": "city|总", "1": "discount"}})
	require.Subset(t, imported, object{"name": "会员日", "kind": "marketing", "body": "${city|总}店${discount}折，仅${city|总}店，拒收请回复R"})
	shop.Call("POST /imports?wait=true", []byte("phone,city,discount\n13900000000,上海,8\n13900000001,上海,8\n13900000002,,9\n"))

	campaign := shop.Launch(object{"template_id": imported["id"]})
	require.Equal(t, counts{"accepted": 3}, shop.Await(campaign, "finished"))
	require.Equal(t, 2, countCalls(tencent.Calls(), "SendSms"), "one call for each set of values")
	var taken []string
	for _, m := range tencent.Taken() {
		taken = append(taken, fmt.Sprint(m.To, " ", m.Template, " ", m.Signature, " ", m.Values))
	}
	require.ElementsMatch(t, []string{
		"+8613900000000 449739 鸿雁商城 [8 上海]", "+8613900000001 449739 鸿雁商城 [8 上海]", "+8613900000002 449739 鸿雁商城 [9 总]",
	}, taken)

	callback := channel["callback_url"].(string)
	pushInbound(t, callback, tencent.Report("+8613900000001", "DELIVRD"))
	pushInbound(t, callback, tencenttest.Reply("+8613900000002", "几点开门", time.Now()))
	shop.AwaitCounts(campaign, counts{"accepted": 2, "delivered": 1})
	require.Equal(t, "+8613900000001", shop.Messages(campaign, "delivered")[0]["phone"])
	require.Equal(t, []any{"几点开门"}, pluck(shop.Items("/replies"), "text"))
}

func TestAnUnboundOrEditedTemplateIsNotRouted(t *testing.T) {
	t.Parallel()
	r := newAliyunRig(t, 60_000)
	numbers := r.AddCustomers(2)
	edited := r.importOffer()
	r.Call("PATCH /templates/"+edited, object{"name": "renamed"})
	require.Equal(t, "approved", bindingOf(r.Shop, edited)["state"])
	r.Call("PATCH /templates/"+edited, object{"body": "${name}好"})
	for _, template := range []string{edited, r.Template("marketing", "您好")} {
		r.Refused(http.StatusConflict, "template_not_approved", "POST /messages", object{"phone": numbers[0], "template_id": template})
		r.Refused(http.StatusConflict, "template_not_approved", "POST "+r.Draft(object{"template_id": template})+"/launch", nil)
	}
	r.Channel(gatewaytest.Start(t), object{"priority": 9})
	require.Equal(t, counts{"accepted": 2}, r.Await(r.Launch(object{"template_id": edited}), "finished"))
	require.Empty(t, r.aliyun.Taken())
}

func TestAProvidersRefusalStopsTheBindingAndNotTheChannel(t *testing.T) {
	t.Parallel()
	r := newAliyunRig(t, 60_000)
	r.AddCustomers(3)
	refused, sound := r.importOffer(), r.importOffer()
	r.aliyun.Refuse("", "isv.SMS_TEMPLATE_ILLEGAL")
	waiting := r.Launch(object{"template_id": refused})
	apptest.Until(t, "the binding is refused", func() bool { return bindingOf(r.Shop, refused)["state"] == "refused" })
	require.Equal(t, "isv.SMS_TEMPLATE_ILLEGAL", bindingOf(r.Shop, refused)["reason"])
	require.NotContains(t, r.Call("GET "+r.channel, nil), "failing_since")

	r.aliyun.Refuse("", "")
	require.Equal(t, counts{"accepted": 3}, r.Await(r.Launch(object{"template_id": sound}), "finished"))
	r.AwaitCounts(waiting, counts{"pending": 3})
	r.Call("PUT /templates/"+refused+r.channel, object{"code": "SMS_1"})
	require.Equal(t, counts{"accepted": 3}, r.Await(waiting, "finished"))
	require.Len(t, r.aliyun.Taken(), 6)
}

func TestALookupAtAliyunConfirmsALostCall(t *testing.T) {
	t.Parallel()
	r := newAliyunRig(t, 4000)
	r.AddCustomers(3)
	r.aliyun.LoseAnswers(true)
	require.Equal(t, counts{"accepted": 3}, r.Await(r.Launch(object{"template_id": r.importOffer()}), "finished"))
	require.Len(t, r.aliyun.Taken(), 3)
	require.GreaterOrEqual(t, countCalls(r.aliyun.Calls(), "QuerySendDetails"), 3)
}
