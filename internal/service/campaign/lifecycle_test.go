package campaign_test

import (
	"net/http"
	"path"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestPauseAt40Of100AndResume(t *testing.T) {
	f := apptest.NewFixture(t, 100)
	campaign := f.LaunchStalled(38, nil)
	require.Equal(t, "paused", f.Call("POST "+campaign+"/pause", nil)["state"])
	f.Gateway.Resume()
	f.AwaitCounts(campaign, apptest.Counts{"accepted": 40, "pending": 60})
	f.Node.Restart()
	require.Equal(t, apptest.Counts{"accepted": 40, "pending": 60}, f.Await(campaign, "paused"))

	f.Call("POST "+campaign+"/resume", nil)
	require.Equal(t, apptest.Counts{"accepted": 100}, f.Await(campaign, "finished"))
	require.ElementsMatch(t, f.Audience, f.Gateway.Recipients())
	f.Refused(http.StatusConflict, "wrong_state", "POST "+campaign+"/pause", nil)
}

func TestCancelStopsUnsentMessages(t *testing.T) {
	f := apptest.NewFixture(t, 100)
	campaign := f.LaunchStalled(8, nil)
	f.Call("POST "+campaign+"/cancel", nil)
	f.Gateway.Resume()
	f.AwaitCounts(campaign, apptest.Counts{"accepted": 10, "cancelled": 90})
	require.Len(t, f.Gateway.Taken(), 10)
	for _, action := range []string{"launch", "resume", "resend"} {
		f.Refused(http.StatusConflict, "wrong_state", "POST "+campaign+"/"+action, nil)
	}
}

func TestWhatIsUnsentAtExpiryIsSuppressed(t *testing.T) {
	f := apptest.NewFixture(t, 5)
	f.Channel(f.Gateway, nil)
	require.NoError(t, f.Node.Delivery.Batches.Hold(t.Context(), f.ID))
	held, paused := f.Draft(nil), f.Draft(nil)
	expiry := object{"expires_at": time.Now().Add(time.Hour).Format(time.RFC3339Nano)}
	for _, campaign := range []string{held, paused} {
		f.Call("PATCH "+campaign, expiry)
		f.Call("POST "+campaign+"/launch", nil)
	}
	f.Await(held, "sending")
	f.Await(paused, "sending")
	f.Call("POST "+paused+"/pause", nil)
	f.Node.Advance(time.Hour)
	for _, campaign := range []string{held, paused} {
		require.Equal(t, apptest.Counts{"suppressed": 5}, f.Await(campaign, "finished"))
		require.Equal(t, "expired", f.Messages(campaign, "")[0]["reason"])
	}
	f.Refused(http.StatusConflict, "campaign_expired", "POST "+held+"/resend", nil)
	f.Refused(http.StatusConflict, "campaign_expired", "POST "+f.Draft(expiry)+"/launch", nil)
}

func TestResendRepeatsOnlyTheChosenStates(t *testing.T) {
	f := apptest.NewFixture(t, 5)
	f.Channel(f.Gateway, nil)
	f.Call("POST /blacklist", object{"phone": f.Audience[4]})
	f.Call("PATCH /settings", object{"marketing_caps": []object{{"count": 1, "hours": 24}}})
	f.Await(f.Launch(object{"segment_ids": []string{f.Segment("n == 3")}}), "finished")
	f.SetVerdicts(map[int]gatewaytest.Verdict{1: gatewaytest.Reject, 2: gatewaytest.DropBefore}, true)
	campaign := f.Launch(nil)
	require.Equal(t, apptest.Counts{"accepted": 1, "failed": 1, "unknown": 1, "suppressed": 2}, f.Await(campaign, "finished"))

	f.Call("POST "+campaign+"/resend", nil)
	require.Equal(t, apptest.Counts{"accepted": 2, "unknown": 1, "suppressed": 2}, f.Await(campaign, "finished"),
		"the failed one had given its slot back, and the capped one is capped again")
	f.Unlimited().Call("POST "+campaign+"/resend", nil)
	require.Equal(t, apptest.Counts{"accepted": 3, "unknown": 1, "suppressed": 1}, f.Await(campaign, "finished"))
	f.Call("POST "+campaign+"/resend", object{"to": []string{"unknown"}})
	require.Equal(t, apptest.Counts{"accepted": 4, "suppressed": 1}, f.Await(campaign, "finished"))
	require.ElementsMatch(t, append(f.Audience[:4:4], f.Audience[3]), f.Gateway.Recipients())
}

func TestADraftIsValidatedScheduledAndDeleted(t *testing.T) {
	f := apptest.NewFixture(t, 1)
	campaign := f.Draft(object{"send_at": "2099-01-31 10:00"})
	require.Equal(t, "2099-01-31T02:00:00Z", f.Call("GET "+campaign, nil)["send_at"], "10:00 in Shanghai")
	f.Refused(http.StatusConflict, "no_channel", "POST "+campaign+"/launch", nil)
	f.Channel(f.Gateway, nil)
	require.Equal(t, "scheduled", f.Call("POST "+campaign+"/launch", nil)["state"])

	f.Refused(http.StatusUnprocessableEntity, "invalid_time", "PATCH "+campaign, object{"send_at": "tomorrow"})
	f.Refused(http.StatusUnprocessableEntity, "expires_too_soon", "PATCH "+campaign, object{"expires_at": "2099-01-31T01:00:00Z"})
	f.Refused(http.StatusUnprocessableEntity, "code_in_campaign", "PATCH "+campaign, object{"template_id": f.Template("code", "${code}")})
	f.Refused(http.StatusUnprocessableEntity, "invalid_time", "PATCH "+campaign, object{"expires_at": "9999-12-31T23:59:59-08:00"})
	f.Refused(http.StatusConflict, "send_time_missed", "POST "+f.Draft(object{"send_at": "2025-01-01 10:00"})+"/launch", nil)
	edited := f.Call("PATCH "+campaign, object{"send_at": nil})
	require.Equal(t, []any{"draft", nil}, []any{edited["state"], edited["send_at"]})

	f.Call("PATCH "+campaign, object{"send_at": time.Now().Add(time.Second).Format(time.RFC3339Nano)})
	f.Call("POST "+campaign+"/launch", nil)
	require.Equal(t, apptest.Counts{"accepted": 1}, f.Await(campaign, "finished"))

	spare := f.Draft(nil)
	f.Call("DELETE "+spare, nil)
	f.Refused(http.StatusNotFound, "campaign_not_found", "GET "+spare, nil)
}

func TestALaunchThatCannotWorkFailsWithItsCause(t *testing.T) {
	f := apptest.NewFixture(t, 1)
	f.Channel(f.Gateway, nil)
	fields := object{"segment_ids": []string{f.Segment("n >= 0")}, "send_at": inHalfAnHour()}
	campaign := f.Launch(fields)
	f.Call("PATCH /attributes/"+f.Items("/attributes")[0]["id"].(string), object{"type": "text"})
	f.Refused(http.StatusConflict, "segment_broken", "POST "+f.Draft(fields)+"/launch", nil)
	f.Node.MakeScheduledCampaignsDue()
	require.Empty(t, f.Await(campaign, "failed"))
	require.Equal(t, "segment_broken", f.Call("GET "+campaign, nil)["error"].(object)["code"])

	f.Call("PATCH "+campaign, object{"segment_ids": []string{f.Segment("true")}, "send_at": nil})
	f.Call("POST "+campaign+"/launch", nil)
	require.Equal(t, apptest.Counts{"accepted": 1}, f.Await(campaign, "finished"))
}

func TestCampaignsAreFoundByName(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	vip, sale := path.Base(f.Draft(object{"name": "VIP 会员日"})), path.Base(f.Draft(object{"name": "会员 50% off"}))
	for name, want := range map[string][]any{"vip": {vip}, "会员": {sale, vip}, "%25": {sale}, "_": nil} {
		require.Equal(t, want, apptest.IDs(f.Items("/campaigns?name="+name)), name)
	}
}
