package consent_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAnOptOutSurvivesErasureAndANewImport(t *testing.T) {
	f := apptest.NewFixture(t, 4)
	callback := f.Channel(f.Gateway, nil)["callback_url"].(string)
	first := f.Launch(nil)
	f.Await(first, "finished")
	apptest.Exchange(t, http.MethodPost, callback, object{"replies": []object{
		{"from": "13900000000", "text": "Stop. Thank you"},
		{"from": f.Audience[1], "text": "Christopher here"},
		{"from": "8613900000002", "text": "退订"},
		{"from": "10086", "text": "R"},
	}})
	require.Len(t, f.Items("/replies"), 4)
	require.Len(t, f.Items("/blacklist"), 2)

	f.ErasePhone(f.Audience[0])
	for _, list := range []string{"/blacklist", "/replies", "/messages"} {
		answer := string(f.Try("GET "+list, nil).Raw)
		require.NotContains(t, answer, f.Audience[0], list)
		require.NotContains(t, answer, "N0", list)
	}
	require.Equal(t, apptest.Counts{"accepted": 4}, f.Await(first, "finished"), "the count still adds up")

	f.AddCustomers(4)
	second := f.Launch(nil)
	require.Equal(t, apptest.Counts{"accepted": 2, "suppressed": 2}, f.Await(second, "finished"))
	require.Equal(t, object{"blacklist": 2.0}, f.Call("GET "+second, nil)["reasons"])

	f.Call("DELETE /blacklist/13900000000", nil)
	require.Equal(t, apptest.Counts{"accepted": 3, "suppressed": 1}, f.Await(f.Launch(nil), "finished"))
}

func TestOptOutAndErasureAfterTheLaunch(t *testing.T) {
	f := apptest.NewFixture(t, 10)
	campaign := f.LaunchStalled(2, nil)
	f.Call("POST /blacklist", object{"phone": f.Audience[4], "reason": "asked by phone"})
	f.ErasePhone(f.Audience[5])
	f.Gateway.Resume()
	require.Equal(t, apptest.Counts{"accepted": 8, "suppressed": 1, "cancelled": 1}, f.Await(campaign, "finished"))
	require.ElementsMatch(t, append(f.Audience[:4:4], f.Audience[6:]...), f.Gateway.Recipients())
}

func TestTheWindowHoldsMarketingAndTheCapHoldsBetweenCampaigns(t *testing.T) {
	f := apptest.NewFixture(t, 200)
	f.Call("PATCH /settings", object{"send_window": apptest.ClosedWindow(), "marketing_caps": []object{{"count": 1, "hours": 24}}})
	f.Channel(f.Gateway, object{"batch_size": 50})
	campaigns := []string{f.Launch(nil), f.Launch(nil)}
	notice := f.Launch(object{"template_id": f.Template("notice", "x"), "service_notice": true, "segment_ids": []string{f.Segment("n == 0")}})
	require.Equal(t, apptest.Counts{"accepted": 1}, f.Await(notice, "finished"))
	for _, campaign := range campaigns {
		apptest.Until(t, "the campaign waits for the window", func() bool { return f.Call("GET "+campaign, nil)["waiting_for"] == "send_window" })
	}
	require.Len(t, f.Gateway.Taken(), 1)

	f.Call("PATCH /settings", object{"send_window": nil})
	require.Equal(t, 200, f.Await(campaigns[0], "finished")["suppressed"]+f.Await(campaigns[1], "finished")["suppressed"])
	require.ElementsMatch(t, f.Audience, f.Gateway.Recipients()[1:])
}
