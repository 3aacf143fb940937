package binding_test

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

func TestABindingIsNotShownAsApprovedWhileACarrierBlocksIt(t *testing.T) {
	t.Parallel()
	f := apptest.NewAliyunFixture(t, 60_000)
	f.AddCustomers(1)
	catalogue := apptest.OfferCatalogue("SMS_1", apptest.AliyunOffer, provider.Passed)
	catalogue.Signatures[0].Carriers = sms.Filing{{Carrier: "mobile", State: sms.FilingFailed, Reason: "资质不符"}, {Carrier: "unicom", State: sms.FilingGood}}
	f.Aliyun.SetCatalogue(catalogue)
	carriers := []any{
		object{"carrier": "mobile", "state": "failed", "reason": "资质不符"}, object{"carrier": "unicom", "state": "filed"}, object{"carrier": "telecom", "state": "unknown"},
	}
	template, sync := f.ImportOffer(), "POST "+f.ChannelPath+"/catalogue/sync"
	require.Equal(t, []any{carriers, nil}, apptest.Pluck(apptest.Objects(f.Call("GET "+f.ChannelPath+"/catalogue", nil)["signatures"]), "carriers"))
	require.Subset(t, bindingOf(f.Shop, template), object{"state": "blocked_by_carriers", "carriers": carriers})
	draft := f.Draft(object{"template_id": template})
	require.Subset(t, apptest.Objects(f.Preflight(draft)["filings"])[0], object{"channel_name": "aliyun", "blocked": true, "carriers": carriers})

	f.Aliyun.Refuse("GetSmsSign", "Throttling.User")
	require.Zero(t, f.Call(sync, nil)["changed"], "a passing fault keeps what was known")
	f.Aliyun.Refuse("GetSmsSign", "isp.RAM_PERMISSION_DENY")
	require.EqualValues(t, 1, f.Call(sync, nil)["changed"])
	binding := bindingOf(f.Shop, template)
	require.Equal(t, "approved", binding["state"])
	require.Equal(t, object{"carrier": "mobile", "state": "unknown", "reason": "isp.RAM_PERMISSION_DENY"}, apptest.Objects(binding["carriers"])[0])
	require.Equal(t, false, apptest.Objects(f.Preflight(draft)["filings"])[0]["blocked"])

	f.Aliyun.Refuse("GetSmsSign", "")
	f.Aliyun.SetCatalogue(apptest.OfferCatalogue("SMS_1", apptest.AliyunOffer, provider.Passed))
	apptest.Until(t, "a preflight finds the signature filed", func() bool { return f.Preflight(draft)["filings"] == nil })
}

func TestOfSignaturesWithOneNameTheUsableOneCounts(t *testing.T) {
	t.Parallel()
	signature := func(use provider.Use, state provider.Review) provider.FiledSignature {
		return provider.FiledSignature{Name: apptest.Signature, OnlyFor: use, State: state}
	}
	a, catalogue := apptest.NewAliyunFixture(t, 60_000), apptest.OfferCatalogue("SMS_1", apptest.AliyunOffer, provider.Passed)
	for want, signatures := range map[string][]provider.FiledSignature{
		"approved": {signature(provider.ForAll, provider.Declined), signature(provider.ForAll, provider.Passed)},
		"pending":  {signature(provider.ForCodes, provider.Passed), signature(provider.ForAll, provider.Declined), signature(provider.ForAll, provider.InReview)},
	} {
		catalogue.Signatures = signatures
		a.Aliyun.SetCatalogue(catalogue)
		require.Equal(t, want, bindingOf(a.Shop, a.ImportOffer())["state"])
	}
	catalogue.Signatures = []provider.FiledSignature{signature(provider.ForCodes, provider.Passed)}
	a.Aliyun.SetCatalogue(catalogue)
	a.Refused(http.StatusUnprocessableEntity, "signature_for_other_use", "POST "+a.ChannelPath+"/catalogue/import", importRequest("SMS_1", ""))

	f := newTencentFixture(t, "已发货", "Shipped")
	for _, states := range [][2]provider.Review{{provider.Declined, provider.Passed}, {provider.Passed, provider.InReview}} {
		f.catalogue.Signatures = []provider.FiledSignature{signature(provider.ForMainland, states[0]), signature(provider.ForAbroad, states[1])}
		f.tencent.SetCatalogue(f.catalogue)
		for i, want := range states {
			require.EqualValues(t, want, bindingOf(f.Shop, f.Create(f.channel+"/catalogue/import", importRequest(i+1, "notice")))["state"])
		}
	}
}

// The periodic sync checks an approved binding only every half hour, so here only the launch can notice the withdrawal.
func TestEveryKindOfLaunchAsksTheProvider(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(f *apptest.AliyunFixture, draft string) (launch func()){
		"at once": func(f *apptest.AliyunFixture, draft string) func() {
			return func() { f.Try("POST "+draft+"/launch", nil) }
		},
		"scheduled": func(f *apptest.AliyunFixture, draft string) func() {
			at := time.Now().Add(10 * time.Minute)
			f.Call("PATCH "+draft, object{"send_at": at})
			f.Call("POST "+draft+"/launch", nil)
			return f.Node.MakeScheduledCampaignsDue
		},
		"recurring": func(f *apptest.AliyunFixture, draft string) func() {
			job := f.Create("/jobs", object{
				"kind": "campaign.repeat", "name": "每周", "argument": object{"campaign_id": path.Base(draft)}, "timing": object{"every_seconds": 86400},
			})
			return func() { f.Call("POST /jobs/"+job+"/run", nil) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := apptest.NewAliyunFixture(t, 60_000)
			f.Node.Tolerate("service cannot be reached") // With services apart, a service may stop before the launch has cleaned up.
			template := f.ImportOffer()
			launch := prepare(f, f.Draft(object{"template_id": template}))
			f.Aliyun.SetCatalogue(apptest.OfferCatalogue("SMS_1", apptest.AliyunOffer, provider.Declined))
			launch()
			apptest.Until(t, "the binding is refused", func() bool { return bindingOf(f.Shop, template)["state"] == "refused" })
		})
	}
}

func TestAHangingCatalogueDoesNotBlockALaunch(t *testing.T) {
	t.Parallel()
	f, done := apptest.NewAliyunFixture(t, 60_000), make(chan struct{})
	f.AddCustomers(1)
	template, gaveUp := f.ImportOffer(), make(chan struct{}, 8)
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("X-Acs-Action") == "SendSms" {
			f.Aliyun.ServeHTTP(w, request)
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
	f.Call("PATCH "+f.ChannelPath, object{"config": object{"endpoint": slow.URL, "access_key_secret": aliyuntest.Secret}})
	campaign := f.Launch(object{"template_id": template})
	require.Empty(t, gaveUp, "the launch did not wait for the call's own deadline")
	require.Equal(t, apptest.Counts{"accepted": 1}, f.Await(campaign, "finished"))
}
