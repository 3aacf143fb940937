package api_test

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// stated returns a campaign's statement once it is done.
func stated(t *testing.T, shop *apptest.Shop, campaign string) (statement object) {
	shop.Call("POST "+campaign+"/statement", nil)
	apptest.Until(t, "the statement is done", func() bool {
		statement = shop.Call("GET "+campaign+"/statement", nil)
		return statement["state"] == "done"
	})
	return statement
}

func asSeen(statement object) object {
	return object{"revision": statement["revision"], "prices": statement["prices"], "sending": statement["sending"], "parts": statement["parts"]}
}

func inHalfAnHour() string { return time.Now().Add(30 * time.Minute).Format(time.RFC3339) }

// sendAtItsTime fires a scheduled campaign's job, and returns how the run ends.
func sendAtItsTime(t *testing.T, node *apptest.Node, shop *apptest.Shop, campaign string) (err error) {
	argument := fmt.Appendf(nil, `{"campaign_id": %q, "send_at": %q}`, path.Base(campaign), shop.Call("GET "+campaign, nil)["send_at"])
	apptest.Until(t, "the run has ended", func() bool {
		var step job.Step
		step, err = node.Campaign.Send(t.Context(), job.Firing{Ref: job.Ref{Merchant: shop.ID}, Argument: argument})
		return step.Cursor == ""
	})
	return err
}

func TestALaunchIsRefusedIfWhatWasSeenHasChanged(t *testing.T) {
	r := newRig(t, 30)
	channel := "/channels/" + r.Channel(r.gateway, object{"price": "0.045"})["id"].(string)
	template, segment := r.Template("marketing", "九折"), r.Segment(`n < 10 || "new" in tags`)
	campaign := r.Draft(object{"template_id": template, "segment_ids": []string{segment}})
	for _, change := range []struct {
		code, request string
		body          object
	}{
		{"revision_changed", "PATCH /templates/" + template, object{"body": "免费"}},
		{"revision_changed", "PATCH /templates/" + template, object{"validity_seconds": 3600}},
		{"revision_changed", "PATCH " + campaign, object{"segment_ids": []string{segment, r.Segment("n == 29")}}},
		{"revision_changed", "PATCH /segments/" + segment, object{"rule": `n < 5 || "new" in tags`}},
		{"prices_changed", "PATCH " + channel, object{"price": "0.09"}},
		{"audience_grown", "POST /customers", object{"phone": "13800138000", "tags": []string{"new"}}},
	} {
		seen := asSeen(stated(t, r.Shop, campaign))
		r.Call(change.request, change.body)
		r.Refused(http.StatusConflict, change.code, "POST "+campaign+"/launch", seen)
	}
	require.Equal(t, "draft", r.Call("GET "+campaign, nil)["state"])

	seen := asSeen(stated(t, r.Shop, campaign))
	r.Call("POST "+campaign+"/launch", seen)
	require.Equal(t, counts{"accepted": 7}, r.Await(campaign, "finished"))
	r.Call("PATCH /templates/"+template, object{"body": "五折"})
	r.Call("POST "+campaign+"/launch", seen) // A second click changes nothing.
	require.Len(t, r.gateway.Taken(), 7)
}

func TestALaunchIsRefusedIfMoreWouldBeSentThanWasSeen(t *testing.T) {
	r := newRig(t, 4)
	r.Channel(r.gateway, nil)
	code := func(place int, value string) {
		r.Call("POST /imports?kind=customers&wait=true", []byte("phone,code\n"+r.audience[place]+","+value))
	}
	code(0, "A")
	code(1, "B")
	r.Call("POST /blacklist", object{"phone": r.audience[1]})
	campaign := r.Draft(object{"template_id": r.Template("marketing", "券码${code}")})
	for _, grow := range []func(){
		func() { code(2, "C") },
		func() { r.Call("DELETE /blacklist/"+r.audience[1], nil) },
		func() { code(0, strings.Repeat("长", 80)) },
	} {
		seen := asSeen(stated(t, r.Shop, campaign))
		grow()
		r.Refused(http.StatusConflict, "audience_grown", "POST "+campaign+"/launch", seen)
	}
	seen := asSeen(stated(t, r.Shop, campaign))
	r.Call("POST /blacklist", object{"phone": r.audience[1]})
	r.Call("POST "+campaign+"/launch", seen)
	require.Equal(t, counts{"accepted": 2, "suppressed": 2}, r.Await(campaign, "finished"))
}

func TestAScheduledCampaignKeepsItsTextRulesPricesAndApproval(t *testing.T) {
	r := newRig(t, 5)
	channel := "/channels/" + r.Channel(r.gateway, object{"price": "0.045"})["id"].(string)
	template, segment := r.Template("marketing", "九折"), r.Segment(`n < 2 || "new" in tags`)
	campaign := r.Draft(object{"name": "周末", "template_id": template, "segment_ids": []string{segment}, "send_at": inHalfAnHour()})
	r.Call("PATCH /settings", object{"require_approval": true})
	r.Member(access.Finance).Call("POST "+campaign+"/approve", object{})
	revision := r.Call("POST "+campaign+"/launch", nil)["revision"]

	keeper := []any{object{"id": path.Base(campaign), "name": "周末"}}
	require.Empty(t, r.Call("PATCH /templates/"+template, object{"name": "renamed"})["kept_by"])
	require.Equal(t, keeper, r.Call("PATCH /templates/"+template, object{"body": "免费"})["kept_by"])
	require.Equal(t, keeper, r.Call("PATCH /segments/"+segment, object{"rule": "true"})["kept_by"])
	require.Empty(t, r.Call("PATCH "+channel, object{"price": "0.0450"})["kept_by"])
	require.Equal(t, keeper, r.Call("PATCH "+channel, object{"price": "1"})["kept_by"])
	r.Create("/customers", object{"phone": "13800138000", "tags": []string{"new"}})

	shown := r.Call("GET "+campaign, nil)
	require.Equal(t, []any{revision, "九折", true, []any{segment}, false},
		[]any{shown["revision"], shown["wording"].(object)["body"], shown["keeps_old_text"], shown["keeps_old_rules"], shown["needs_approval"]})
	require.Equal(t, "0.135", stated(t, r.Shop, campaign)["cost"].(object)["expected"])

	require.Contains(t, objects(r.Call("POST "+campaign+"/test", object{"phones": []string{"13700137000"}})["items"])[0]["text"], "九折")

	require.NoError(t, sendAtItsTime(t, r.node, r.Shop, campaign))
	require.Equal(t, counts{"accepted": 3}, r.Await(campaign, "finished"), "only the audience is read at its time")
	require.Equal(t, "0.135", r.Call("GET "+campaign, nil)["cost"])
	for _, taken := range r.gateway.Taken() {
		require.Equal(t, "【鸿雁商城】九折，拒收请回复R", taken.Text)
	}
}

func TestEditingAScheduledCampaignTakesUpTheNewText(t *testing.T) {
	r := newRig(t, 1)
	r.Channel(r.gateway, nil)
	template := r.Template("marketing", "九折")
	campaign := r.Launch(object{"template_id": template, "send_at": inHalfAnHour()})
	r.Call("PATCH /templates/"+template, object{"body": "八折"})
	require.Equal(t, "八折", r.Call("PATCH "+campaign, object{})["wording"].(object)["body"])
}

func TestAScheduledRehearsalStaysOne(t *testing.T) {
	r := newRig(t, 2)
	r.Create("/channels", object{"name": "sandbox", "kind": "sandbox"})
	campaign := r.Launch(object{"send_at": inHalfAnHour()})
	require.Equal(t, true, r.Call("GET "+campaign, nil)["sandbox"])
	r.Channel(r.gateway, nil)
	require.NoError(t, sendAtItsTime(t, r.node, r.Shop, campaign))
	require.Equal(t, counts{"accepted": 2}, r.Await(campaign, "finished"))
	require.Empty(t, r.gateway.Taken())
}

func TestWhatAComingCampaignNeedsCannotBeDeleted(t *testing.T) {
	r := newRig(t, 1)
	channel := "/channels/" + r.Channel(r.gateway, nil)["id"].(string)
	template, included, excluded := r.Template("marketing", "九折"), r.Segment("true"), r.Segment("false")
	fields := object{"name": "周末", "template_id": template, "segment_ids": []string{included}, "exclude_segment_ids": []string{excluded}}
	parts := []string{"/templates/" + template, "/segments/" + included, "/segments/" + excluded, channel}
	allRefused := func() {
		for _, part := range parts {
			require.Contains(t, r.Refused(http.StatusConflict, "in_use", "DELETE "+part, nil), "周末")
		}
	}

	draft := r.Draft(fields)
	repeat := r.Create("/jobs", object{
		"kind": "campaign.repeat", "name": "每周", "argument": object{"campaign_id": path.Base(draft)}, "timing": object{"every_seconds": 86400},
	})
	allRefused()
	require.Equal(t, []any{object{"id": repeat, "name": "每周"}}, r.Call("GET "+draft, nil)["repeated_by"])
	for _, request := range []string{"POST " + draft + "/launch", "POST " + draft + "/cancel", "DELETE " + draft} {
		require.Contains(t, r.Refused(http.StatusConflict, "campaign_repeats", request, nil), "每周")
	}

	r.Call("DELETE /jobs/"+repeat, nil)
	r.Call("PATCH "+draft, object{"send_at": inHalfAnHour()})
	r.Call("POST "+draft+"/launch", nil)
	allRefused()
	spare := r.Channel(gatewaytest.Start(t), nil)
	r.Call("DELETE /channels/"+spare["id"].(string), nil)

	r.Call("POST "+draft+"/cancel", nil)
	for _, part := range parts {
		r.Call("DELETE "+part, nil)
	}
}

func TestATagThatOnlyAKeptRuleNamesCannotBeDeleted(t *testing.T) {
	r := newRig(t, 1)
	r.Channel(r.gateway, nil)
	r.Create("/customers", object{"phone": "13800138000", "tags": []string{"投诉"}})
	excluded := r.Segment(`"投诉" in tags`)
	r.Launch(object{"name": "周末", "exclude_segment_ids": []string{excluded}, "send_at": inHalfAnHour()})
	r.Call("PATCH /segments/"+excluded, object{"rule": "false"})
	require.Contains(t, r.Refused(http.StatusConflict, "in_use", "DELETE /tags/"+r.Items("/tags")[0]["id"].(string), nil), "周末")
}

func TestThePlatformCannotDeleteAChannelThatAMerchantsCampaignNeeds(t *testing.T) {
	shop := newPricedShop(t)
	shop.Launch(object{"template_id": shop.template, "send_at": inHalfAnHour()})
	shop.admin.Refused(http.StatusConflict, "in_use", "DELETE /admin"+shop.channel, nil)
}

func TestAScheduledCampaignThatFailsAlertsAndFailsItsRun(t *testing.T) {
	shop := newPricedShop(t)
	shop.AddCustomers(2)
	campaign := shop.Launch(object{"name": "周末", "template_id": shop.template, "send_at": inHalfAnHour()})
	require.ErrorContains(t, sendAtItsTime(t, shop.node, shop.Shop, campaign), "wallet")
	shop.node.AwaitAlert(shop.Shop, "/alerts", "“周末” could not be launched")
}

func TestTheWalletNeedCoverOnlyThoseWhoMayBeSentIt(t *testing.T) {
	shop := newPricedShop(t)
	for _, number := range shop.AddCustomers(10)[:6] {
		shop.Call("POST /blacklist", object{"phone": number})
	}
	shop.admin.Call(shop.topUps(), object{"amount": "0.18", "reference": "1"})
	campaign := shop.Draft(object{"template_id": shop.template, "send_at": inHalfAnHour()})
	require.Equal(t, object{"currency": "CNY", "expected": "0.18", "reserve": "0.18", "balance": "0.18", "affordable": true},
		stated(t, shop.Shop, campaign)["cost"])
	shop.Call("POST "+campaign+"/launch", nil)
	shop.admin.Call("PATCH /admin"+shop.channel, object{"price": "0.09"})
	require.NoError(t, sendAtItsTime(t, shop.node, shop.Shop, campaign))
	require.Equal(t, counts{"accepted": 4, "suppressed": 6}, shop.Await(campaign, "finished"))
	require.Equal(t, "0.18", shop.Call("GET /wallet", nil)["spent"])
}

func TestOnlyAServiceNoticePassesOptOutsAndTheWindow(t *testing.T) {
	r := newRig(t, 2)
	r.Channel(r.gateway, nil)
	r.Call("POST /blacklist", object{"phone": r.audience[0]})
	notice := r.Template("notice", "产品召回")
	require.Equal(t, counts{"accepted": 1, "suppressed": 1}, r.Await(r.Launch(object{"template_id": notice}), "finished"))

	local := time.Now().In(shanghai)
	r.Call("PATCH /settings", object{"send_window": object{"start": local.Add(2 * time.Hour).Format("15:04"), "end": local.Add(3 * time.Hour).Format("15:04")}})
	waiting := r.Launch(object{"template_id": notice})
	apptest.Until(t, "it waits", func() bool { return r.Call("GET "+waiting, nil)["waiting_for"] == "send_window" })

	service := r.Draft(object{"template_id": notice, "service_notice": true})
	marketer := r.Member(access.Marketer)
	marketer.Refused(http.StatusForbidden, "forbidden", "PATCH "+r.Draft(object{"template_id": notice}), object{"service_notice": true})
	marketer.Refused(http.StatusForbidden, "forbidden", "PATCH "+service, object{"template_id": r.Template("notice", "全场五折")})
	marketer.Refused(http.StatusForbidden, "forbidden", "PATCH /templates/"+notice, object{"body": "全场三折"})
	require.EqualValues(t, 1, stated(t, r.Shop, service)["unwilling"])
	r.Refused(http.StatusUnprocessableEntity, "not_a_notice", "PATCH "+r.Draft(nil), object{"service_notice": true})
	r.Call("POST "+service+"/launch", nil)
	require.Equal(t, counts{"accepted": 2}, r.Await(service, "finished"))
}

func TestACampaignIsSentOnlyWithinItsTemplatesValidity(t *testing.T) {
	r := newRig(t, 2)
	channel := "/channels/" + r.Channel(r.gateway, object{"enabled": false})["id"].(string)
	brief := r.Template("marketing", "限时秒杀")
	r.Call("PATCH /templates/"+brief, object{"validity_seconds": 600})
	expiring, lasting := r.Launch(object{"template_id": brief}), r.Launch(nil)
	r.Await(expiring, "sending")
	r.Await(lasting, "sending")
	r.node.Advance(11 * time.Minute)
	r.Call("PATCH "+channel, object{"enabled": true})
	require.Equal(t, counts{"suppressed": 2}, r.Await(expiring, "finished"))
	require.Equal(t, counts{"accepted": 2}, r.Await(lasting, "finished"))
}

func TestTheStatementNamesWhatWillNotBeFilledAndCountsDefaults(t *testing.T) {
	r := newRig(t, 3)
	r.Create("/customers", object{"phone": "13800138000", "consent": object{"source": "门店"}})
	statement := stated(t, r.Shop, r.Draft(object{"template_id": r.Template("marketing", "${姓名|会员}，${积份|0}分")}))
	require.ElementsMatch(t, []any{object{"field": "姓名", "count": 1.0}, object{"field": "积份", "count": 4.0}}, statement["defaults"])
	require.Equal(t, []any{"${积份}"}, objects(statement["warnings"])[0]["words"])
	require.EqualValues(t, 3, statement["unrecorded"])
}

func TestACampaignSaysWhichGatewayHoldsItUp(t *testing.T) {
	r := newRig(t, 2)
	r.Channel(r.gateway, object{"name": "坏网关"})
	r.gateway.Decide(func(gatewaytest.Message) gatewaytest.Verdict { return gatewaytest.Throttle })
	campaign := r.Launch(nil)
	var failing []object
	apptest.Until(t, "it is held up", func() bool {
		shown, held := r.Call("GET "+campaign, nil)["held_up_by"]
		if held {
			failing = objects(shown)
		}
		return held
	})
	require.Equal(t, []any{"坏网关", "http_429"}, []any{failing[0]["name"], failing[0]["failure_code"]})
}

func TestACampaignListsWhoCouldApproveIt(t *testing.T) {
	r := newRig(t, 1)
	editor := r.Member(access.Owner)
	r.Member(access.Viewer)
	campaign := editor.Draft(nil)
	require.Empty(t, r.Items(campaign+"/approvers"))
	r.Member(access.Finance)
	require.Len(t, r.Items(campaign+"/approvers"), 1)
}
