package api_test

import (
	"net/http"
	"net/http/httptest"
	"path"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun/aliyuntest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestNothingSaysApprovedWhileACarrierBlocks(t *testing.T) {
	t.Parallel()
	r := newAliyunRig(t, 60_000)
	r.AddCustomers(1)
	catalogue := filedOffer("SMS_1", aliyunOffer, provider.Passed)
	catalogue.Signatures[0].Carriers = sms.Filing{{Carrier: "mobile", State: sms.FilingFailed, Reason: "资质不符"}, {Carrier: "unicom", State: sms.FilingGood}}
	r.aliyun.SetCatalogue(catalogue)
	carriers := []any{
		object{"carrier": "mobile", "state": "failed", "reason": "资质不符"}, object{"carrier": "unicom", "state": "filed"}, object{"carrier": "telecom", "state": "unknown"},
	}
	template, sync := r.importOffer(), "POST "+r.channel+"/catalogue/sync"
	require.Equal(t, []any{carriers, nil}, pluck(objects(r.Call("GET "+r.channel+"/catalogue", nil)["signatures"]), "carriers"))
	require.Subset(t, bindingOf(r.Shop, template), object{"state": "blocked_by_carriers", "carriers": carriers})
	draft := r.Draft(object{"template_id": template})
	require.Subset(t, objects(stated(t, r.Shop, draft)["filings"])[0], object{"channel_name": "aliyun", "blocked": true, "carriers": carriers})

	r.aliyun.Refuse("GetSmsSign", "Throttling.User")
	require.Zero(t, r.Call(sync, nil)["changed"], "a passing fault keeps what was known")
	r.aliyun.Refuse("GetSmsSign", "isp.RAM_PERMISSION_DENY")
	require.EqualValues(t, 1, r.Call(sync, nil)["changed"])
	binding := bindingOf(r.Shop, template)
	require.Equal(t, "approved", binding["state"])
	require.Equal(t, object{"carrier": "mobile", "state": "unknown", "reason": "isp.RAM_PERMISSION_DENY"}, objects(binding["carriers"])[0])
	require.Equal(t, false, objects(stated(t, r.Shop, draft)["filings"])[0]["blocked"])

	r.aliyun.Refuse("GetSmsSign", "")
	r.aliyun.SetCatalogue(filedOffer("SMS_1", aliyunOffer, provider.Passed))
	apptest.Until(t, "a statement finds it filed", func() bool { return stated(t, r.Shop, draft)["filings"] == nil })
}

func TestOfSignaturesWithOneNameTheUsableOneCounts(t *testing.T) {
	t.Parallel()
	signature := func(use provider.Use, state provider.Review) provider.FiledSignature {
		return provider.FiledSignature{Name: filedSignature, OnlyFor: use, State: state}
	}
	a, catalogue := newAliyunRig(t, 60_000), filedOffer("SMS_1", aliyunOffer, provider.Passed)
	for want, signatures := range map[string][]provider.FiledSignature{
		"approved": {signature(provider.ForAll, provider.Declined), signature(provider.ForAll, provider.Passed)},
		"pending":  {signature(provider.ForCodes, provider.Passed), signature(provider.ForAll, provider.Declined), signature(provider.ForAll, provider.InReview)},
	} {
		catalogue.Signatures = signatures
		a.aliyun.SetCatalogue(catalogue)
		require.Equal(t, want, bindingOf(a.Shop, a.importOffer())["state"])
	}
	catalogue.Signatures = []provider.FiledSignature{signature(provider.ForCodes, provider.Passed)}
	a.aliyun.SetCatalogue(catalogue)
	a.Refused(http.StatusUnprocessableEntity, "signature_for_other_use", "POST "+a.channel+"/catalogue/import", importOf("SMS_1", ""))

	r := newTencentRig(t, "已发货", "Shipped")
	for _, states := range [][2]provider.Review{{provider.Declined, provider.Passed}, {provider.Passed, provider.InReview}} {
		r.catalogue.Signatures = []provider.FiledSignature{signature(provider.ForMainland, states[0]), signature(provider.ForAbroad, states[1])}
		r.tencent.SetCatalogue(r.catalogue)
		for i, want := range states {
			require.EqualValues(t, want, bindingOf(r.Shop, r.Create(r.channel+"/catalogue/import", importOf(i+1, "notice")))["state"])
		}
	}
}

// The timer waits half an hour for an approved binding, so only the launch can find these withdrawn.
func TestEveryKindOfLaunchAsksTheProvider(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(r *aliyunRig, draft string) (launch func()){
		"at once": func(r *aliyunRig, draft string) func() { return func() { r.Try("POST "+draft+"/launch", nil) } },
		"scheduled": func(r *aliyunRig, draft string) func() {
			at := time.Now().Add(10 * time.Minute)
			r.Call("PATCH "+draft, object{"send_at": at})
			r.Call("POST "+draft+"/launch", nil)
			return (&rig{Shop: r.Shop, node: r.node}).makeScheduledCampaignsDue
		},
		"recurring": func(r *aliyunRig, draft string) func() {
			job := r.Create("/jobs", object{
				"kind": "campaign.repeat", "name": "每周", "argument": object{"campaign_id": path.Base(draft)}, "timing": object{"every_seconds": 86400},
			})
			return func() { r.Call("POST /jobs/"+job+"/run", nil) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newAliyunRig(t, 60_000)
			r.node.Tolerate("service cannot be reached") // With services apart, one may stop before the launch has tidied up.
			template := r.importOffer()
			launch := prepare(r, r.Draft(object{"template_id": template}))
			r.aliyun.SetCatalogue(filedOffer("SMS_1", aliyunOffer, provider.Declined))
			launch()
			apptest.Until(t, "the binding is refused", func() bool { return bindingOf(r.Shop, template)["state"] == "refused" })
		})
	}
}

func TestAProviderThatNeverAnswersItsListHoldsUpNoLaunch(t *testing.T) {
	t.Parallel()
	r, done := newAliyunRig(t, 60_000), make(chan struct{})
	r.AddCustomers(1)
	template, gaveUp := r.importOffer(), make(chan struct{}, 8)
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("X-Acs-Action") == "SendSms" {
			r.aliyun.ServeHTTP(w, request)
			return
		}
		select {
		case <-done:
		case <-request.Context().Done():
			gaveUp <- struct{}{}
		}
	}))
	defer slow.Close()
	defer close(done)
	r.Call("PATCH "+r.channel, object{"config": object{"endpoint": slow.URL, "access_key_secret": aliyuntest.Secret}})
	campaign := r.Launch(object{"template_id": template})
	require.Empty(t, gaveUp, "the launch did not wait for the call's own deadline")
	require.Equal(t, counts{"accepted": 1}, r.Await(campaign, "finished"))
}
