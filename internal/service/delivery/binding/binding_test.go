package binding_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun/aliyuntest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func bindingOf(shop *apptest.Shop, template string) object {
	bindings := shop.Items("/templates/" + template + "/channels")
	require.Len(shop.T, bindings, 1)
	return bindings[0]
}

func TestATemplateIsBoundOnlyToAnIdenticalWording(t *testing.T) {
	t.Parallel()
	f := apptest.NewAliyunFixture(t, 60_000)
	sandbox := f.Create("/channels", object{"name": "sandbox", "kind": "sandbox"})
	same, other := f.Template("marketing", "${name}您好，会员号${n}"), f.Template("notice", "${name}您好，会员号${n}")
	bind := func(template string) string { return "PUT /templates/" + template + f.ChannelPath }
	require.Subset(t, bindingOf(f.Shop, same), object{"state": "none", "wording_to_file": "${name}您好，会员号${n}，拒收请回复R"})
	for template, matches := range map[string]bool{same: true, other: false} {
		listed := apptest.Objects(f.Call("GET "+f.ChannelPath+"/catalogue?template_id="+template, nil)["templates"])
		require.Subset(t, listed[0], object{"code": "SMS_1", "variables": []any{"userName", "No"}, "matches": matches})
	}

	f.Refused(http.StatusUnprocessableEntity, "code_required", bind(same), nil)
	f.Refused(http.StatusUnprocessableEntity, "template_not_filed", bind(same), object{"code": "SMS_2"})
	require.Contains(t, f.Refused(http.StatusUnprocessableEntity, "wording_differs", bind(other), object{"code": "SMS_1"}), "拒收请回复R")
	f.Refused(http.StatusConflict, "needs_no_binding", "PUT /templates/"+same+"/channels/"+sandbox, nil)
	f.Refused(http.StatusConflict, "no_catalogue", "GET /channels/"+sandbox+"/catalogue", nil)
	require.Subset(t, f.Call(bind(same), object{"code": "SMS_1"}), object{"state": "approved", "code": "SMS_1"})

	f.Call("PATCH /templates/"+same, object{"signature": "别家"})
	f.Refused(http.StatusUnprocessableEntity, "signature_not_filed", bind(same), object{"code": "SMS_1"})
	f.Call("PATCH /templates/"+same, object{"signature": "新品牌"})
	require.Subset(t, f.Call(bind(same), object{"code": "SMS_1"}), object{"state": "refused", "reason": "缺少资质", "version": 3.0})
	f.Call("DELETE /templates/"+same+f.ChannelPath, nil)
	require.Equal(t, "none", bindingOf(f.Shop, same)["state"])
}

func TestAWordingCanBeGivenWhenTheProviderWillNotList(t *testing.T) {
	t.Parallel()
	f := apptest.NewAliyunFixture(t, 60_000)
	f.Call("PATCH "+f.ChannelPath, object{"config": object{"access_key_secret": "not-the-secret"}})
	bind := "PUT /templates/" + f.Template("notice", "${name}已发货") + f.ChannelPath
	detail := f.Refused(http.StatusConflict, "provider_refused", bind, object{"code": "SMS_9"})
	require.Contains(t, detail, "SignatureDoesNotMatch")
	require.NotContains(t, detail, "secret")
	f.Refused(http.StatusUnprocessableEntity, "wording_differs", bind, object{"code": "SMS_9", "wording": "${who}已签收"})
	require.Equal(t, "approved", f.Call(bind, object{"code": "SMS_9", "wording": "${who}已发货"})["state"])

	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangsUp.Close()
	f.Call("PATCH "+f.ChannelPath, object{"config": object{"endpoint": hangsUp.URL, "access_key_secret": aliyuntest.Secret}})
	f.Refused(http.StatusServiceUnavailable, "provider_unreachable", "POST "+f.ChannelPath+"/catalogue/sync", nil)
}

func TestARefusedImportMakesNoTemplate(t *testing.T) {
	t.Parallel()
	f := apptest.NewAliyunFixture(t, 60_000)
	for code, fields := range map[string]object{
		"template_not_filed": {"code": "SMS_2"}, "signature_not_filed": {"signature": "别家"},
		"unknown_variable": {"variables": object{"username": "name"}}, "invalid_variable": {"variables": object{"No": "n}送礼${n"}},
	} {
		body := object{"code": "SMS_1", "signature": apptest.Signature}
		maps.Copy(body, fields)
		f.Refused(http.StatusUnprocessableEntity, code, "POST "+f.ChannelPath+"/catalogue/import", body)
	}
	require.Empty(t, f.Items("/templates"))
}

func TestASyncFollowsTheProvider(t *testing.T) {
	t.Parallel()
	f := apptest.NewAliyunFixture(t, 60_000)
	f.Aliyun.SetCatalogue(apptest.OfferCatalogue("SMS_1", apptest.AliyunOffer, provider.InReview))
	template := f.ImportOffer()
	require.Equal(t, "pending", bindingOf(f.Shop, template)["state"])
	for _, step := range []struct {
		catalogue provider.Catalogue
		changed   float64
		want      object
	}{
		{apptest.OfferCatalogue("SMS_1", apptest.AliyunOffer, provider.Passed), 1, object{"state": "approved"}},
		{apptest.OfferCatalogue("SMS_1", apptest.AliyunOffer, provider.Passed), 0, object{"state": "approved"}},
		{apptest.OfferCatalogue("SMS_1", "改过的"+apptest.AliyunOffer, provider.Passed), 1, object{"state": "refused", "reason": "wording_differs"}},
		{apptest.OfferCatalogue("SMS_2", apptest.AliyunOffer, provider.Passed), 1, object{"state": "refused", "reason": "template_not_filed"}},
	} {
		f.Aliyun.SetCatalogue(step.catalogue)
		require.Equal(t, object{"checked": 1.0, "changed": step.changed}, f.Call("POST "+f.ChannelPath+"/catalogue/sync", nil))
		require.Subset(t, bindingOf(f.Shop, template), step.want)
	}
}
