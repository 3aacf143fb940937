package api_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type counts = apptest.Counts

// rig is a node, a merchant with customers and no limits, and a gateway that is not yet one of its channels.
type rig struct {
	*apptest.Shop
	node     *apptest.Node
	gateway  *gatewaytest.Gateway
	audience []string
}

func newRig(t *testing.T, customers int) *rig {
	t.Parallel()
	node := apptest.Start(t)
	r := &rig{Shop: node.Shop().Unlimited(), node: node, gateway: gatewaytest.Start(t)}
	if customers > 0 {
		r.audience = r.AddCustomers(customers)
	}
	return r
}

// stall launches a campaign, and returns once so many messages are accepted and two more are on the wire.
func (r *rig) stall(accepted int, fields object) string {
	r.Channel(r.gateway, object{"max_in_flight": 2})
	r.gateway.StallAfter(accepted)
	campaign := r.Launch(fields)
	r.AwaitCounts(campaign, counts{"accepted": accepted, "sending": 2, "pending": len(r.audience) - accepted - 2})
	return campaign
}

// verdicts has the gateway treat some customers, by their place in the audience, in their own way.
func (r *rig) verdicts(byPlace map[int]gatewaytest.Verdict, once bool) {
	byNumber := map[string]gatewaytest.Verdict{}
	for place, verdict := range byPlace {
		byNumber[r.audience[place]] = verdict
	}
	r.gateway.Decide(func(m gatewaytest.Message) gatewaytest.Verdict {
		verdict, special := byNumber[m.To]
		if !special {
			return gatewaytest.Accept
		}
		if once {
			delete(byNumber, m.To)
		}
		return verdict
	})
}

func TestACampaignReachesItsSegmentsOnceEach(t *testing.T) {
	r := newRig(t, 100)
	r.Channel(r.gateway, object{"batch_size": 7})
	campaign := r.Launch(object{
		"segment_ids":         []string{r.Segment("n < 60"), r.Segment("n >= 40 && n < 80")},
		"exclude_segment_ids": []string{r.Segment("n < 10")},
	})
	r.Call("POST "+campaign+"/launch", nil)
	require.Equal(t, counts{"accepted": 70}, r.Await(campaign, "finished"))
	r.Call("POST "+campaign+"/launch", nil)
	require.ElementsMatch(t, r.audience[10:80], r.gateway.Recipients())
	require.EqualValues(t, 70, r.Call("GET "+campaign, nil)["billed_parts"])

	first := r.Messages(campaign, "")[0]
	require.Equal(t, "【鸿雁商城】N10您好，拒收请回复R", first["text"])
	require.Contains(t, r.gateway.Taken()[0].Text, "您好，拒收请回复R")
	require.Len(t, r.Items("/campaigns?state=finished"), 1)
	r.Refused(http.StatusConflict, "campaign_launched", "DELETE "+campaign, nil)
	r.Refused(http.StatusConflict, "wrong_state", "PATCH "+campaign, object{"name": "late"})
}

func TestALaunchFreezesItsAudienceAndItsWording(t *testing.T) {
	r := newRig(t, 10)
	template := r.Template("notice", "${name}: ${city|-} ${n}")
	campaign := r.stall(2, object{"template_id": template})
	r.Call("POST /imports?kind=customers&wait=true", []byte("phone,name\n"+r.audience[9]+",Changed\n13800138000,New\n"))
	require.EqualValues(t, 2, r.Call("PATCH /templates/"+template, object{"body": "other"})["version"])
	r.Call("DELETE /templates/"+template, nil)
	r.gateway.Open()

	require.Equal(t, counts{"accepted": 10}, r.Await(campaign, "finished"))
	require.Equal(t, "【鸿雁商城】N9: - 9", r.Messages(campaign, "")[9]["text"])
	for _, m := range r.gateway.Taken() {
		require.Regexp(t, `】N\d: - \d$`, m.Text)
	}
}

func TestAMissingVariableSendsNoBrokenText(t *testing.T) {
	r := newRig(t, 0)
	r.Call("POST /imports?kind=customers&wait=true", []byte("phone,City\n13800138000,上海\n13800138001,\n"))
	r.Channel(r.gateway, nil)
	campaign := r.Launch(object{"template_id": r.Template("notice", "${name|会员}，${CITY}店开业")})
	require.Equal(t, counts{"accepted": 1, "suppressed": 1}, r.Await(campaign, "finished"))
	require.Equal(t, "【鸿雁商城】会员，上海店开业", r.gateway.Taken()[0].Text)
	require.Equal(t, object{"missing_variable": 1.0}, r.Call("GET "+campaign, nil)["reasons"])
}

func TestAnEmptyAudienceFinishes(t *testing.T) {
	r := newRig(t, 0)
	r.Channel(r.gateway, nil)
	require.Empty(t, r.Await(r.Launch(nil), "finished"))
}

func TestPauseAt40Of100AndResume(t *testing.T) {
	r := newRig(t, 100)
	campaign := r.stall(38, nil)
	require.Equal(t, "paused", r.Call("POST "+campaign+"/pause", nil)["state"])
	r.gateway.Open()
	r.AwaitCounts(campaign, counts{"accepted": 40, "pending": 60})
	r.node.Restart()
	require.Equal(t, counts{"accepted": 40, "pending": 60}, r.Await(campaign, "paused"))

	r.Call("POST "+campaign+"/resume", nil)
	require.Equal(t, counts{"accepted": 100}, r.Await(campaign, "finished"))
	require.ElementsMatch(t, r.audience, r.gateway.Recipients())
	r.Refused(http.StatusConflict, "wrong_state", "POST "+campaign+"/pause", nil)
}

func TestCancel(t *testing.T) {
	r := newRig(t, 100)
	campaign := r.stall(8, nil)
	r.Call("POST "+campaign+"/cancel", nil)
	r.gateway.Open()
	r.AwaitCounts(campaign, counts{"accepted": 10, "cancelled": 90})
	require.Len(t, r.gateway.Taken(), 10)
	for _, action := range []string{"launch", "resume", "resend"} {
		r.Refused(http.StatusConflict, "wrong_state", "POST "+campaign+"/"+action, nil)
	}
}

func TestWhatIsUnsentAtExpiryIsSuppressed(t *testing.T) {
	r := newRig(t, 5)
	r.Channel(r.gateway, nil)
	require.NoError(t, r.node.Delivery.Batches.Hold(t.Context(), r.ID))
	held, paused := r.Draft(nil), r.Draft(nil)
	expiry := object{"expires_at": time.Now().Add(time.Hour).Format(time.RFC3339Nano)}
	for _, campaign := range []string{held, paused} {
		r.Call("PATCH "+campaign, expiry)
		r.Call("POST "+campaign+"/launch", nil)
	}
	r.Await(held, "sending")
	r.Await(paused, "sending")
	r.Call("POST "+paused+"/pause", nil)
	r.node.Advance(time.Hour)
	for _, campaign := range []string{held, paused} {
		require.Equal(t, counts{"suppressed": 5}, r.Await(campaign, "finished"))
		require.Equal(t, "expired", r.Messages(campaign, "")[0]["reason"])
	}
	r.Refused(http.StatusConflict, "campaign_expired", "POST "+held+"/resend", nil)
	r.Refused(http.StatusConflict, "campaign_expired", "POST "+r.Draft(expiry)+"/launch", nil)
}

func TestResend(t *testing.T) {
	r := newRig(t, 5)
	r.Channel(r.gateway, nil)
	r.Call("POST /blacklist", object{"phone": r.audience[4]})
	r.Call("PATCH /settings", object{"marketing_caps": []object{{"count": 1, "hours": 24}}})
	r.Await(r.Launch(object{"segment_ids": []string{r.Segment("n == 3")}}), "finished")
	r.verdicts(map[int]gatewaytest.Verdict{1: gatewaytest.Reject, 2: gatewaytest.Lose}, true)
	campaign := r.Launch(nil)
	require.Equal(t, counts{"accepted": 1, "failed": 1, "unknown": 1, "suppressed": 2}, r.Await(campaign, "finished"))

	r.Call("POST "+campaign+"/resend", nil)
	require.Equal(t, counts{"accepted": 2, "unknown": 1, "suppressed": 2}, r.Await(campaign, "finished"),
		"the failed one had given its slot back, and the capped one is capped again")
	r.Unlimited().Call("POST "+campaign+"/resend", nil)
	require.Equal(t, counts{"accepted": 3, "unknown": 1, "suppressed": 1}, r.Await(campaign, "finished"))
	r.Call("POST "+campaign+"/resend", object{"to": []string{"unknown"}})
	require.Equal(t, counts{"accepted": 4, "suppressed": 1}, r.Await(campaign, "finished"))
	require.ElementsMatch(t, append(r.audience[:4:4], r.audience[3]), r.gateway.Recipients())
}

func TestDrafts(t *testing.T) {
	r := newRig(t, 1)
	campaign := r.Draft(object{"send_at": "2099-01-31 10:00"})
	require.Equal(t, "2099-01-31T02:00:00Z", r.Call("GET "+campaign, nil)["send_at"], "10:00 in Shanghai")
	r.Refused(http.StatusConflict, "no_channel", "POST "+campaign+"/launch", nil)
	r.Channel(r.gateway, nil)
	require.Equal(t, "scheduled", r.Call("POST "+campaign+"/launch", nil)["state"])

	r.Refused(http.StatusUnprocessableEntity, "invalid_time", "PATCH "+campaign, object{"send_at": "tomorrow"})
	r.Refused(http.StatusUnprocessableEntity, "expires_too_soon", "PATCH "+campaign, object{"expires_at": "2099-01-31T01:00:00Z"})
	r.Refused(http.StatusUnprocessableEntity, "code_in_campaign", "PATCH "+campaign, object{"template_id": r.Template("code", "${code}")})
	r.Refused(http.StatusUnprocessableEntity, "invalid_time", "PATCH "+campaign, object{"expires_at": "9999-12-31T23:59:59-08:00"})
	r.Refused(http.StatusConflict, "send_time_missed", "POST "+r.Draft(object{"send_at": "2025-01-01 10:00"})+"/launch", nil)
	edited := r.Call("PATCH "+campaign, object{"send_at": nil})
	require.Equal(t, []any{"draft", nil}, []any{edited["state"], edited["send_at"]})

	r.Call("PATCH "+campaign, object{"send_at": time.Now().Add(time.Second).Format(time.RFC3339Nano)})
	r.Call("POST "+campaign+"/launch", nil)
	require.Equal(t, counts{"accepted": 1}, r.Await(campaign, "finished"))

	spare := r.Draft(nil)
	r.Call("DELETE "+spare, nil)
	r.Refused(http.StatusNotFound, "campaign_not_found", "GET "+spare, nil)
}

func TestALaunchThatCannotWorkFailsWithItsCause(t *testing.T) {
	r := newRig(t, 1)
	r.Channel(r.gateway, nil)
	fields := object{"segment_ids": []string{r.Segment("n >= 0")}, "send_at": inHalfAnHour()}
	campaign := r.Launch(fields)
	r.Call("PATCH /attributes/"+r.Items("/attributes")[0]["id"].(string), object{"type": "text"})
	r.Refused(http.StatusConflict, "segment_broken", "POST "+r.Draft(fields)+"/launch", nil)
	r.makeScheduledCampaignsDue()
	require.Empty(t, r.Await(campaign, "failed"))
	require.Equal(t, "segment_broken", r.Call("GET "+campaign, nil)["error"].(object)["code"])

	r.Call("PATCH "+campaign, object{"segment_ids": []string{r.Segment("true")}, "send_at": nil})
	r.Call("POST "+campaign+"/launch", nil)
	require.Equal(t, counts{"accepted": 1}, r.Await(campaign, "finished"))
}

func TestMerchantsCannotSeeOrUseWhatIsAnothers(t *testing.T) {
	r := newRig(t, 1)
	theirs := object{
		"template_id": r.Template("notice", "x"), "segment_ids": []string{r.Segment("true")}, "channel_ids": []any{r.Channel(r.gateway, nil)["id"]},
	}
	campaign := r.Launch(nil)
	r.Await(campaign, "finished")
	r.Call("POST /blacklist", object{"phone": r.audience[0]})
	message, template := "/messages/"+r.Messages(campaign, "")[0]["id"].(string), "/templates/"+theirs["template_id"].(string)
	channel := "/channels/" + theirs["channel_ids"].([]any)[0].(string)

	other := r.node.Shop()
	for _, list := range []string{"/campaigns", "/templates", "/channels", "/messages", "/blacklist", "/replies", "/messages?phone=13900000000"} {
		require.Empty(t, other.Items(list), list)
	}
	for _, request := range []string{
		"GET " + campaign, "DELETE " + campaign, "POST " + campaign + "/cancel", "POST " + campaign + "/resend", "PATCH " + campaign,
		"GET " + message, "GET " + message + "/attempts", "POST " + message + "/resend",
		"GET " + template, "PATCH " + template, "DELETE " + template, "GET " + template + "/versions",
		"GET " + channel, "PATCH " + channel, "DELETE " + channel, "GET " + channel + "/unmatched-receipts",
		"DELETE /blacklist/" + r.audience[0], "GET /campaigns/not-an-id",
	} {
		require.Equal(t, http.StatusNotFound, other.Try(request, object{}).Status, request)
	}
	draft := other.Draft(nil)
	for field, value := range theirs {
		answer := other.Try("PATCH "+draft, object{field: value})
		require.Equal(t, []any{http.StatusUnprocessableEntity, field}, []any{answer.Status, answer.Body["field"]})
	}
}
