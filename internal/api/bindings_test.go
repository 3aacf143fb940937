package api_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun/aliyuntest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

const filedSignature = "鸿雁商城"

// filedOffer is an account with one marketing template, in a state.
func filedOffer(code, wording string, state provider.Review) provider.Catalogue {
	return provider.Catalogue{
		Signatures: []provider.FiledSignature{{Name: filedSignature, State: provider.Passed}, {Name: "新品牌", State: provider.Declined, Reason: "缺少资质"}},
		Templates:  []provider.FiledTemplate{{Code: code, Name: "会员日", Kind: sms.Marketing, Wording: wording, State: state}},
	}
}

const aliyunOffer = "${userName}您好，会员号${No}，拒收请回复R"

// aliyunRig is a merchant with a channel to a fake Aliyun, which has approved aliyunOffer as SMS_1.
type aliyunRig struct {
	*apptest.Shop
	node              *apptest.Node
	aliyun            *aliyuntest.Server
	channel, callback string
}

func newAliyunRig(t *testing.T, timeoutMS int) *aliyunRig {
	node := apptest.Start(t)
	r := &aliyunRig{Shop: node.Shop().Unlimited(), node: node, aliyun: aliyuntest.Start(t)}
	r.aliyun.SetCatalogue(filedOffer("SMS_1", aliyunOffer, provider.Passed))
	made := r.Call("POST /channels", object{"name": "aliyun", "kind": "aliyun", "config": r.aliyun.Config(), "timeout_ms": timeoutMS})
	r.channel, r.callback = "/channels/"+made["id"].(string), made["callback_url"].(string)
	return r
}

func (r *aliyunRig) importOffer() string {
	return r.Create(r.channel+"/catalogue/import", object{"code": "SMS_1", "signature": filedSignature, "variables": object{"userName": "name", "No": "n|0"}})
}

func bindingOf(shop *apptest.Shop, template string) object {
	bindings := shop.Items("/templates/" + template + "/channels")
	require.Len(shop.T, bindings, 1)
	return bindings[0]
}

func TestATemplateIsBoundOnlyToWhatSaysTheSame(t *testing.T) {
	t.Parallel()
	r := newAliyunRig(t, 60_000)
	sandbox := r.Create("/channels", object{"name": "sandbox", "kind": "sandbox"})
	same, other := r.Template("marketing", "${name}您好，会员号${n}"), r.Template("notice", "${name}您好，会员号${n}")
	bind := func(template string) string { return "PUT /templates/" + template + r.channel }
	require.Subset(t, bindingOf(r.Shop, same), object{"state": "none", "wording_to_file": "${name}您好，会员号${n}，拒收请回复R"})
	for template, matches := range map[string]bool{same: true, other: false} {
		listed := objects(r.Call("GET "+r.channel+"/catalogue?template_id="+template, nil)["templates"])
		require.Subset(t, listed[0], object{"code": "SMS_1", "variables": []any{"userName", "No"}, "matches": matches})
	}

	r.Refused(http.StatusUnprocessableEntity, "code_required", bind(same), nil)
	r.Refused(http.StatusUnprocessableEntity, "template_not_filed", bind(same), object{"code": "SMS_2"})
	require.Contains(t, r.Refused(http.StatusUnprocessableEntity, "wording_differs", bind(other), object{"code": "SMS_1"}), "拒收请回复R")
	r.Refused(http.StatusConflict, "needs_no_binding", "PUT /templates/"+same+"/channels/"+sandbox, nil)
	r.Refused(http.StatusConflict, "no_catalogue", "GET /channels/"+sandbox+"/catalogue", nil)
	require.Subset(t, r.Call(bind(same), object{"code": "SMS_1"}), object{"state": "approved", "code": "SMS_1"})

	r.Call("PATCH /templates/"+same, object{"signature": "别家"})
	r.Refused(http.StatusUnprocessableEntity, "signature_not_filed", bind(same), object{"code": "SMS_1"})
	r.Call("PATCH /templates/"+same, object{"signature": "新品牌"})
	require.Subset(t, r.Call(bind(same), object{"code": "SMS_1"}), object{"state": "refused", "reason": "缺少资质", "version": 3.0})
	r.Call("DELETE /templates/"+same+r.channel, nil)
	require.Equal(t, "none", bindingOf(r.Shop, same)["state"])
}

func TestAWordingCanBeGivenWhenTheProviderWillNotList(t *testing.T) {
	t.Parallel()
	r := newAliyunRig(t, 60_000)
	r.Call("PATCH "+r.channel, object{"config": object{"access_key_secret": "not-the-secret"}})
	bind := "PUT /templates/" + r.Template("notice", "${name}已发货") + r.channel
	detail := r.Refused(http.StatusConflict, "provider_refused", bind, object{"code": "SMS_9"})
	require.Contains(t, detail, "SignatureDoesNotMatch")
	require.NotContains(t, detail, "secret")
	r.Refused(http.StatusUnprocessableEntity, "wording_differs", bind, object{"code": "SMS_9", "wording": "${who}已签收"})
	require.Equal(t, "approved", r.Call(bind, object{"code": "SMS_9", "wording": "${who}已发货"})["state"])

	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangsUp.Close()
	r.Call("PATCH "+r.channel, object{"config": object{"endpoint": hangsUp.URL, "access_key_secret": aliyuntest.Secret}})
	r.Refused(http.StatusServiceUnavailable, "provider_unreachable", "POST "+r.channel+"/catalogue/sync", nil)
}

func TestARefusedImportMakesNoTemplate(t *testing.T) {
	t.Parallel()
	r := newAliyunRig(t, 60_000)
	for code, fields := range map[string]object{
		"template_not_filed": {"code": "SMS_2"}, "signature_not_filed": {"signature": "别家"},
		"unknown_variable": {"variables": object{"username": "name"}}, "invalid_variable": {"variables": object{"No": "n}送礼${n"}},
	} {
		body := object{"code": "SMS_1", "signature": filedSignature}
		maps.Copy(body, fields)
		r.Refused(http.StatusUnprocessableEntity, code, "POST "+r.channel+"/catalogue/import", body)
	}
	require.Empty(t, r.Items("/templates"))
}

func TestASyncFollowsTheProvider(t *testing.T) {
	t.Parallel()
	r := newAliyunRig(t, 60_000)
	r.aliyun.SetCatalogue(filedOffer("SMS_1", aliyunOffer, provider.InReview))
	template := r.importOffer()
	require.Equal(t, "pending", bindingOf(r.Shop, template)["state"])
	for _, step := range []struct {
		catalogue provider.Catalogue
		changed   float64
		want      object
	}{
		{filedOffer("SMS_1", aliyunOffer, provider.Passed), 1, object{"state": "approved"}},
		{filedOffer("SMS_1", aliyunOffer, provider.Passed), 0, object{"state": "approved"}},
		{filedOffer("SMS_1", "改过的"+aliyunOffer, provider.Passed), 1, object{"state": "refused", "reason": "wording_differs"}},
		{filedOffer("SMS_2", aliyunOffer, provider.Passed), 1, object{"state": "refused", "reason": "template_not_filed"}},
	} {
		r.aliyun.SetCatalogue(step.catalogue)
		require.Equal(t, object{"checked": 1.0, "changed": step.changed}, r.Call("POST "+r.channel+"/catalogue/sync", nil))
		require.Subset(t, bindingOf(r.Shop, template), step.want)
	}
}

func TestWarningsAreShownAndRefuseNothing(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	want := []any{object{"code": "link", "words": []any{"t.cn/a"}}, object{"code": "prize", "words": []any{"抽奖"}}}
	require.Equal(t, want, shop.Call("POST /templates/preview", object{"kind": "notice", "signature": "店", "body": "抽奖 t.cn/a"})["warnings"])
	require.Equal(t, want, shop.Call("GET /templates/"+shop.Template("notice", "抽奖 t.cn/a"), nil)["warnings"])
}
