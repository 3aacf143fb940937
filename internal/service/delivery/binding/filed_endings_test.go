package binding_test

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

// tencentFixture is a merchant with a channel to a fake Tencent, which has approved some wordings as 1, 2…
type tencentFixture struct {
	*apptest.Shop
	tencent           *tencenttest.Server
	catalogue         provider.Catalogue
	channel, callback string
}

func newTencentFixture(t *testing.T, wordings ...string) *tencentFixture {
	f := &tencentFixture{Shop: apptest.Start(t).Shop().Unlimited(), tencent: tencenttest.Start(t)}
	f.catalogue.Signatures = []provider.FiledSignature{{Name: apptest.Signature, State: provider.Passed}}
	for i, wording := range wordings {
		f.catalogue.Templates = append(f.catalogue.Templates,
			provider.FiledTemplate{Code: fmt.Sprint(i + 1), Name: "模板", Wording: wording, Abroad: wording[0] < 'z', State: provider.Passed})
	}
	f.tencent.SetCatalogue(f.catalogue)
	made := f.Call("POST /channels", object{"name": "tencent", "kind": "tencent", "config": f.tencent.Config(), "timeout_ms": 60_000})
	f.channel, f.callback = "/channels/"+made["id"].(string), made["callback_url"].(string)
	return f
}

func importRequest(code any, kind string) object {
	body := object{"code": fmt.Sprint(code), "signature": apptest.Signature}
	if kind != "" {
		body["kind"] = kind
	}
	return body
}

// sendOne submits a single message, and returns it once it has an outcome.
func sendOne(shop *apptest.Shop, template any, number string) object {
	return shop.AwaitMessage(shop.Create("/messages", object{"phone": number, "template_id": template}))
}

func TestAnImportAsksForTheKindThatTheProviderDoesNotGive(t *testing.T) {
	t.Parallel()
	f := newTencentFixture(t, "八折，回T退订", "已发货", "验证码${1}", "Shipped. Reply STOP to opt out")
	imports := "POST " + f.channel + "/catalogue/import"
	require.Equal(t, []any{"marketing", nil, nil, "marketing"}, apptest.Pluck(apptest.Objects(f.Call("GET "+f.channel+"/catalogue", nil)["templates"]), "import_kind"))
	for code := range 4 {
		f.Refused(http.StatusUnprocessableEntity, "kind_required", imports, importRequest(code+1, ""))
	}
	for _, kind := range []string{"notice", "code"} {
		require.Contains(t, f.Refused(http.StatusUnprocessableEntity, "kind_differs", imports, importRequest(1, kind)), "回t退订")
		f.Refused(http.StatusUnprocessableEntity, "kind_differs", "PUT /templates/"+f.Template(kind, "八折，回T退订")+f.channel, object{"code": "1"})
	}

	for _, number := range []string{"13800138000", "+14155550100"} {
		f.Call("POST /blacklist", object{"phone": number, "scope": "marketing"})
	}
	require.Equal(t, "blacklist", sendOne(f.Shop, f.Call(imports, importRequest(1, "marketing"))["id"], "13800138000")["reason"])
	require.Equal(t, "accepted", sendOne(f.Shop, f.Call(imports, importRequest(2, "notice"))["id"], "13800138000")["state"])
	abroad := f.Call(imports, importRequest(4, "notice"))
	require.Equal(t, []any{"opt_out_in_notice"}, apptest.Pluck(apptest.Objects(abroad["warnings"]), "code"))
	require.Equal(t, "blacklist", sendOne(f.Shop, abroad["id"], "+14155550100")["reason"], "a notice keeps the promise of its own words")
	require.Len(t, f.tencent.Taken(), 1)
}

func TestAKindMustAgreeWithAliyuns(t *testing.T) {
	t.Parallel()
	f := apptest.NewAliyunFixture(t, 60_000)
	catalogue := apptest.OfferCatalogue("SMS_1", "八折", provider.Passed)
	catalogue.Templates = append(catalogue.Templates,
		provider.FiledTemplate{Code: "SMS_2", Kind: sms.Notice, Wording: "已发货", State: provider.Passed},
		provider.FiledTemplate{Code: "SMS_3", Abroad: true, Wording: "Sale", State: provider.Passed})
	f.Aliyun.SetCatalogue(catalogue)
	imports := "POST " + f.ChannelPath + "/catalogue/import"
	f.Refused(http.StatusUnprocessableEntity, "kind_differs", imports, importRequest("SMS_1", "notice"))
	f.Refused(http.StatusUnprocessableEntity, "kind_differs", imports, importRequest("SMS_2", "marketing"))
	f.Refused(http.StatusUnprocessableEntity, "kind_required", imports, importRequest("SMS_3", ""))
	f.Refused(http.StatusUnprocessableEntity, "kind_differs", "PUT /templates/"+f.Template("notice", "八折")+f.ChannelPath, object{"code": "SMS_1"})
	require.Equal(t, "notice", f.Call(imports, importRequest("SMS_2", ""))["kind"])
	require.Equal(t, []any{"no_opt_out"}, apptest.Pluck(apptest.Objects(f.Call(imports, importRequest("SMS_1", ""))["warnings"]), "code"))
}

func TestAFiledEndingIsWhatIsShownBilledAndLogged(t *testing.T) {
	t.Parallel()
	fullPart := strings.Repeat("惠", 59) + "，回T退订" // The usual ending would take it to two parts.
	wordings := []string{fullPart, "八折 退订回TD", "八折，拒收请回复R。", "八折！回复Ｎ退订", "八折（拒收请回复ｒ）", "Sale. Reply STOP to opt out.", "Sale. Txt STOP 2 end", "Sale 回T退订"}
	f := newTencentFixture(t, wordings...)
	for i, filed := range f.catalogue.Templates {
		number, want := fmt.Sprint("1380013800", i), object{"text": "【鸿雁商城】" + filed.Wording, "parts": 1.0}
		if filed.Abroad {
			number, want["text"] = "+14155550100", "[鸿雁商城] "+filed.Wording
		}
		id := f.Create(f.channel+"/catalogue/import", importRequest(filed.Code, "marketing"))
		require.Subset(t, f.Call("POST /templates/"+id+"/preview", object{"phone": number}), want)
		want["state"] = "accepted"
		require.Subset(t, sendOne(f.Shop, id, number), want)
	}

	f.AddCustomers(1)
	draft := f.Draft(object{"template_id": f.Create(f.channel+"/catalogue/import", importRequest(1, "marketing"))})
	require.Subset(t, apptest.Objects(f.Preflight(draft)["samples"])[0], object{"text": "【鸿雁商城】" + fullPart, "parts": 1.0})
}

func TestBindingKeepsAnEndingThatIsWrittenAsItWasFiled(t *testing.T) {
	t.Parallel()
	f := newTencentFixture(t, "八折，回T退订", "八折")
	written := f.Template("marketing", "八折，回T退订")
	f.Refused(http.StatusUnprocessableEntity, "wording_differs", "PUT /templates/"+f.Template("marketing", "八折")+f.channel, object{"code": "1"})
	f.Refused(http.StatusUnprocessableEntity, "wording_differs", "PUT /templates/"+f.Template("marketing", "八折")+f.channel, object{"code": "2"})
	require.Equal(t, []any{true, false}, apptest.Pluck(apptest.Objects(f.Call("GET "+f.channel+"/catalogue?template_id="+written, nil)["templates"]), "matches"))

	other := "/templates/" + written + "/channels/" + f.Create("/channels", object{"name": "other", "kind": "aliyun", "config": aliyuntest.Start(t).Config()})
	f.Call("PUT "+other, object{"code": "SMS_1", "wording": "八折，拒收请回复R"})
	require.Contains(t, f.Refused(http.StatusUnprocessableEntity, "wording_differs", "PUT /templates/"+written+f.channel, object{"code": "1"}), "elsewhere")
	f.Call("DELETE "+other, nil)
	for range 2 {
		require.Subset(t, f.Call("PUT /templates/"+written+f.channel, object{"code": "1"}), object{"state": "approved", "version": 2.0})
	}
	require.Equal(t, "【鸿雁商城】八折，回T退订", sendOne(f.Shop, written, "13800138000")["text"])
}

func TestTheReplyThatAnEndingAskedForOptsOut(t *testing.T) {
	t.Parallel()
	f := newTencentFixture(t, "八折，回9退订", "八折，退订回Q")
	nine, q := f.Create(f.channel+"/catalogue/import", importRequest(1, "marketing")), f.Create(f.channel+"/catalogue/import", importRequest(2, "marketing"))
	for i, c := range []struct{ sent, reply string }{{nine, "９"}, {q, "q。"}, {nine, "回9退订"}, {q, "9"}, {nine, "9点开门吗"}} {
		number := fmt.Sprint("+861380013800", i)
		sendOne(f.Shop, c.sent, number)
		apptest.PostCallback(t, f.callback, tencenttest.Reply(number, c.reply, time.Now()))
	}
	require.ElementsMatch(t, []any{"+8613800138000", "+8613800138001", "+8613800138002"}, apptest.Pluck(f.Items("/blacklist"), "phone"))
}
