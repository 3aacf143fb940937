package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun/aliyuntest"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// tencentRig is a merchant with a channel to a fake Tencent, which has approved some wordings as 1, 2…
type tencentRig struct {
	*apptest.Shop
	tencent           *tencenttest.Server
	catalogue         provider.Catalogue
	channel, callback string
}

func newTencentRig(t *testing.T, wordings ...string) *tencentRig {
	r := &tencentRig{Shop: apptest.Start(t).Shop().Unlimited(), tencent: tencenttest.Start(t)}
	r.catalogue.Signatures = []provider.FiledSignature{{Name: filedSignature, State: provider.Passed}}
	for i, wording := range wordings {
		r.catalogue.Templates = append(r.catalogue.Templates,
			provider.FiledTemplate{Code: fmt.Sprint(i + 1), Name: "模板", Wording: wording, Abroad: wording[0] < 'z', State: provider.Passed})
	}
	r.tencent.SetCatalogue(r.catalogue)
	made := r.Call("POST /channels", object{"name": "tencent", "kind": "tencent", "config": r.tencent.Config(), "timeout_ms": 60_000})
	r.channel, r.callback = "/channels/"+made["id"].(string), made["callback_url"].(string)
	return r
}

func importOf(code any, kind string) object {
	body := object{"code": fmt.Sprint(code), "signature": filedSignature}
	if kind != "" {
		body["kind"] = kind
	}
	return body
}

// sendOne returns a single message once it has an outcome.
func sendOne(shop *apptest.Shop, template any, number string) (message object) {
	get := "GET /messages/" + shop.Create("/messages", object{"phone": number, "template_id": template})
	apptest.Until(shop.T, "it has an outcome", func() bool {
		message = shop.Call(get, nil)
		return message["state"] != "pending" && message["state"] != "sending"
	})
	return message
}

func TestAnImportAsksForTheKindThatTheProviderDoesNotGive(t *testing.T) {
	t.Parallel()
	r := newTencentRig(t, "八折，回T退订", "已发货", "验证码${1}", "Shipped. Reply STOP to opt out")
	imports := "POST " + r.channel + "/catalogue/import"
	require.Equal(t, []any{"marketing", nil, nil, "marketing"}, pluck(objects(r.Call("GET "+r.channel+"/catalogue", nil)["templates"]), "import_kind"))
	for code := range 4 {
		r.Refused(http.StatusUnprocessableEntity, "kind_required", imports, importOf(code+1, ""))
	}
	for _, kind := range []string{"notice", "code"} {
		require.Contains(t, r.Refused(http.StatusUnprocessableEntity, "kind_differs", imports, importOf(1, kind)), "回t退订")
		r.Refused(http.StatusUnprocessableEntity, "kind_differs", "PUT /templates/"+r.Template(kind, "八折，回T退订")+r.channel, object{"code": "1"})
	}

	for _, number := range []string{"13800138000", "+14155550100"} {
		r.Call("POST /blacklist", object{"phone": number, "scope": "marketing"})
	}
	require.Equal(t, "blacklist", sendOne(r.Shop, r.Call(imports, importOf(1, "marketing"))["id"], "13800138000")["reason"])
	require.Equal(t, "accepted", sendOne(r.Shop, r.Call(imports, importOf(2, "notice"))["id"], "13800138000")["state"])
	abroad := r.Call(imports, importOf(4, "notice"))
	require.Equal(t, []any{"opt_out_in_notice"}, pluck(objects(abroad["warnings"]), "code"))
	require.Equal(t, "blacklist", sendOne(r.Shop, abroad["id"], "+14155550100")["reason"], "a notice keeps the promise of its own words")
	require.Len(t, r.tencent.Taken(), 1)
}

func TestAKindMustAgreeWithAliyuns(t *testing.T) {
	t.Parallel()
	r := newAliyunRig(t, 60_000)
	catalogue := filedOffer("SMS_1", "八折", provider.Passed)
	catalogue.Templates = append(catalogue.Templates,
		provider.FiledTemplate{Code: "SMS_2", Kind: sms.Notice, Wording: "已发货", State: provider.Passed},
		provider.FiledTemplate{Code: "SMS_3", Abroad: true, Wording: "Sale", State: provider.Passed})
	r.aliyun.SetCatalogue(catalogue)
	imports := "POST " + r.channel + "/catalogue/import"
	r.Refused(http.StatusUnprocessableEntity, "kind_differs", imports, importOf("SMS_1", "notice"))
	r.Refused(http.StatusUnprocessableEntity, "kind_differs", imports, importOf("SMS_2", "marketing"))
	r.Refused(http.StatusUnprocessableEntity, "kind_required", imports, importOf("SMS_3", ""))
	r.Refused(http.StatusUnprocessableEntity, "kind_differs", "PUT /templates/"+r.Template("notice", "八折")+r.channel, object{"code": "SMS_1"})
	require.Equal(t, "notice", r.Call(imports, importOf("SMS_2", ""))["kind"])
	require.Equal(t, []any{"no_opt_out"}, pluck(objects(r.Call(imports, importOf("SMS_1", ""))["warnings"]), "code"))
}

func TestAFiledEndingIsWhatIsShownBilledAndLogged(t *testing.T) {
	t.Parallel()
	fullPart := strings.Repeat("惠", 59) + "，回T退订" // The usual ending would take it to two parts.
	wordings := []string{fullPart, "八折 退订回TD", "八折，拒收请回复R。", "八折！回复Ｎ退订", "八折（拒收请回复ｒ）", "Sale. Reply STOP to opt out.", "Sale. Txt STOP 2 end", "Sale 回T退订"}
	r := newTencentRig(t, wordings...)
	for i, filed := range r.catalogue.Templates {
		number, want := fmt.Sprint("1380013800", i), object{"text": "【鸿雁商城】" + filed.Wording, "parts": 1.0}
		if filed.Abroad {
			number, want["text"] = "+14155550100", "[鸿雁商城] "+filed.Wording
		}
		id := r.Create(r.channel+"/catalogue/import", importOf(filed.Code, "marketing"))
		require.Subset(t, r.Call("POST /templates/"+id+"/preview", object{"phone": number}), want)
		want["state"] = "accepted"
		require.Subset(t, sendOne(r.Shop, id, number), want)
	}

	r.AddCustomers(1)
	draft := r.Draft(object{"template_id": r.Create(r.channel+"/catalogue/import", importOf(1, "marketing"))})
	require.Subset(t, objects(stated(t, r.Shop, draft)["samples"])[0], object{"text": "【鸿雁商城】" + fullPart, "parts": 1.0})
}

func TestBindingKeepsAnEndingThatIsWrittenAsItWasFiled(t *testing.T) {
	t.Parallel()
	r := newTencentRig(t, "八折，回T退订", "八折")
	written := r.Template("marketing", "八折，回T退订")
	r.Refused(http.StatusUnprocessableEntity, "wording_differs", "PUT /templates/"+r.Template("marketing", "八折")+r.channel, object{"code": "1"})
	r.Refused(http.StatusUnprocessableEntity, "wording_differs", "PUT /templates/"+r.Template("marketing", "八折")+r.channel, object{"code": "2"})
	require.Equal(t, []any{true, false}, pluck(objects(r.Call("GET "+r.channel+"/catalogue?template_id="+written, nil)["templates"]), "matches"))

	other := "/templates/" + written + "/channels/" + r.Create("/channels", object{"name": "other", "kind": "aliyun", "config": aliyuntest.Start(t).Config()})
	r.Call("PUT "+other, object{"code": "SMS_1", "wording": "八折，拒收请回复R"})
	require.Contains(t, r.Refused(http.StatusUnprocessableEntity, "wording_differs", "PUT /templates/"+written+r.channel, object{"code": "1"}), "elsewhere")
	r.Call("DELETE "+other, nil)
	for range 2 {
		require.Subset(t, r.Call("PUT /templates/"+written+r.channel, object{"code": "1"}), object{"state": "approved", "version": 2.0})
	}
	require.Equal(t, "【鸿雁商城】八折，回T退订", sendOne(r.Shop, written, "13800138000")["text"])
}

func TestTheReplyThatAnEndingAskedForOptsOut(t *testing.T) {
	t.Parallel()
	r := newTencentRig(t, "八折，回9退订", "八折，退订回Q")
	nine, q := r.Create(r.channel+"/catalogue/import", importOf(1, "marketing")), r.Create(r.channel+"/catalogue/import", importOf(2, "marketing"))
	for i, c := range []struct{ sent, reply string }{{nine, "９"}, {q, "q。"}, {nine, "回9退订"}, {q, "9"}, {nine, "9点开门吗"}} {
		number := fmt.Sprint("+861380013800", i)
		sendOne(r.Shop, c.sent, number)
		pushInbound(t, r.callback, tencenttest.Reply(number, c.reply, time.Now()))
	}
	require.ElementsMatch(t, []any{"+8613800138000", "+8613800138001", "+8613800138002"}, pluck(r.Items("/blacklist"), "phone"))
}
