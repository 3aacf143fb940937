package campaign_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestOnlyAServiceNoticePassesOptOutsAndTheWindow(t *testing.T) {
	f := apptest.NewFixture(t, 2)
	f.Channel(f.Gateway, nil)
	f.Call("POST /blacklist", object{"phone": f.Audience[0]})
	notice := f.Template("notice", "产品召回")
	require.Equal(t, apptest.Counts{"accepted": 1, "suppressed": 1}, f.Await(f.Launch(object{"template_id": notice}), "finished"))

	local := time.Now().In(apptest.Shanghai)
	f.Call("PATCH /settings", object{"send_window": object{"start": local.Add(2 * time.Hour).Format("15:04"), "end": local.Add(3 * time.Hour).Format("15:04")}})
	waiting := f.Launch(object{"template_id": notice})
	apptest.Until(t, "the campaign waits for the window", func() bool { return f.Call("GET "+waiting, nil)["waiting_for"] == "send_window" })

	service := f.Draft(object{"template_id": notice, "service_notice": true})
	marketer := f.Member(access.Marketer)
	marketer.Refused(http.StatusForbidden, "forbidden", "PATCH "+f.Draft(object{"template_id": notice}), object{"service_notice": true})
	marketer.Refused(http.StatusForbidden, "forbidden", "PATCH "+service, object{"template_id": f.Template("notice", "全场五折")})
	marketer.Refused(http.StatusForbidden, "forbidden", "PATCH /templates/"+notice, object{"body": "全场三折"})
	require.EqualValues(t, 1, f.Preflight(service)["unwilling"])
	f.Refused(http.StatusUnprocessableEntity, "not_a_notice", "PATCH "+f.Draft(nil), object{"service_notice": true})
	f.Call("POST "+service+"/launch", nil)
	require.Equal(t, apptest.Counts{"accepted": 2}, f.Await(service, "finished"))
}

func TestACampaignIsSentOnlyWithinItsTemplatesValidity(t *testing.T) {
	f := apptest.NewFixture(t, 2)
	channel := "/channels/" + f.Channel(f.Gateway, object{"enabled": false})["id"].(string)
	brief := f.Template("marketing", "限时秒杀")
	f.Call("PATCH /templates/"+brief, object{"validity_seconds": 600})
	expiring, lasting := f.Launch(object{"template_id": brief}), f.Launch(nil)
	f.Await(expiring, "sending")
	f.Await(lasting, "sending")
	f.Node.Advance(11 * time.Minute)
	f.Call("PATCH "+channel, object{"enabled": true})
	require.Equal(t, apptest.Counts{"suppressed": 2}, f.Await(expiring, "finished"))
	require.Equal(t, apptest.Counts{"accepted": 2}, f.Await(lasting, "finished"))
}

func TestACampaignNamesTheFailingChannelThatDelaysIt(t *testing.T) {
	f := apptest.NewFixture(t, 2)
	f.Channel(f.Gateway, object{"name": "坏网关"})
	f.Gateway.Decide(func(gatewaytest.Message) gatewaytest.Verdict { return gatewaytest.Throttle })
	campaign := f.Launch(nil)
	var failing []object
	apptest.Until(t, "the campaign names a failing channel", func() bool {
		shown, held := f.Call("GET "+campaign, nil)["held_up_by"]
		if held {
			failing = apptest.Objects(shown)
		}
		return held
	})
	require.Equal(t, []any{"坏网关", "http_429"}, []any{failing[0]["name"], failing[0]["failure_code"]})
}

func TestACampaignReachesItsSegmentsOnceEach(t *testing.T) {
	f := apptest.NewFixture(t, 100)
	f.Channel(f.Gateway, object{"batch_size": 7})
	campaign := f.Launch(object{
		"segment_ids":         []string{f.Segment("n < 60"), f.Segment("n >= 40 && n < 80")},
		"exclude_segment_ids": []string{f.Segment("n < 10")},
	})
	f.Call("POST "+campaign+"/launch", nil)
	require.Equal(t, apptest.Counts{"accepted": 70}, f.Await(campaign, "finished"))
	f.Call("POST "+campaign+"/launch", nil)
	require.ElementsMatch(t, f.Audience[10:80], f.Gateway.Recipients())
	require.EqualValues(t, 70, f.Call("GET "+campaign, nil)["billed_parts"])

	first := f.Messages(campaign, "")[0]
	require.Equal(t, "【鸿雁商城】N10您好，拒收请回复R", first["text"])
	require.Contains(t, f.Gateway.Taken()[0].Text, "您好，拒收请回复R")
	require.Len(t, f.Items("/campaigns?state=finished"), 1)
	f.Refused(http.StatusConflict, "campaign_launched", "DELETE "+campaign, nil)
	f.Refused(http.StatusConflict, "wrong_state", "PATCH "+campaign, object{"name": "late"})
}

func TestALaunchFreezesItsAudienceAndItsWording(t *testing.T) {
	f := apptest.NewFixture(t, 10)
	template := f.Template("notice", "${name}: ${city|-} ${n}")
	campaign := f.LaunchStalled(2, object{"template_id": template})
	f.Call("POST /imports?kind=customers&wait=true", []byte("phone,name\n"+f.Audience[9]+",Changed\n13800138000,New\n"))
	require.EqualValues(t, 2, f.Call("PATCH /templates/"+template, object{"body": "other"})["version"])
	f.Call("DELETE /templates/"+template, nil)
	f.Gateway.Resume()

	require.Equal(t, apptest.Counts{"accepted": 10}, f.Await(campaign, "finished"))
	require.Equal(t, "【鸿雁商城】N9: - 9", f.Messages(campaign, "")[9]["text"])
	for _, m := range f.Gateway.Taken() {
		require.Regexp(t, `】N\d: - \d$`, m.Text)
	}
}

func TestAMissingVariableSendsNoBrokenText(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	f.Call("POST /imports?kind=customers&wait=true", []byte("phone,City\n13800138000,上海\n13800138001,\n"))
	f.Channel(f.Gateway, nil)
	campaign := f.Launch(object{"template_id": f.Template("notice", "${name|会员}，${CITY}店开业")})
	require.Equal(t, apptest.Counts{"accepted": 1, "suppressed": 1}, f.Await(campaign, "finished"))
	require.Equal(t, "【鸿雁商城】会员，上海店开业", f.Gateway.Taken()[0].Text)
	require.Equal(t, object{"missing_variable": 1.0}, f.Call("GET "+campaign, nil)["reasons"])
}

func TestAnEmptyAudienceFinishes(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	f.Channel(f.Gateway, nil)
	require.Empty(t, f.Await(f.Launch(nil), "finished"))
}
