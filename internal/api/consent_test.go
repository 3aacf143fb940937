package api_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func closedWindow() object {
	start := time.Now().UTC().Add((8 + 3) * time.Hour) // Three hours from now in Shanghai.
	return object{"start": start.Format("15:04"), "end": start.Add(time.Hour).Format("15:04")}
}

func (r *rig) erase(number string) {
	id := r.Items("/customers?phone=" + number[3:])[0]["id"].(string)
	require.Equal(r.T, http.StatusOK, r.Try("DELETE /customers/"+id, nil).Status)
}

func TestSettings(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	caps := []any{object{"count": 2.0, "hours": 24.0}}
	want := object{
		"send_window": object{"start": "08:00", "end": "21:00"}, "marketing_caps": caps, "require_approval": false, "require_consent": false,
		"file_encoding": "gbk",
	}
	require.Equal(t, want, shop.Call("GET /settings", nil))
	want["require_consent"] = true
	require.Equal(t, want, shop.Call("PATCH /settings", object{"require_consent": true}))
	want["send_window"] = nil
	require.Equal(t, want, shop.Call("PATCH /settings", object{"send_window": nil}))

	require.Contains(t, shop.Refused(422, "invalid_field", "PATCH /settings", object{"send_window": object{"start": "8am", "end": "21:00"}}),
		"send_window.start")
	shop.Refused(422, "invalid_window", "PATCH /settings", object{"send_window": object{"start": "09:00", "end": "09:00"}})
	answer := shop.Try("PATCH /settings", object{"marketing_caps": []object{{"count": 0, "hours": 1}}}, "Accept-Language", "zh")
	require.Equal(t, "marketing_caps[0].count: 不得小于 1", answer.Body["detail"])
}

func TestAnOptOutSurvivesErasureAndANewImport(t *testing.T) {
	r := newRig(t, 4)
	callback := r.Channel(r.gateway, nil)["callback_url"].(string)
	first := r.Launch(nil)
	r.Await(first, "finished")
	apptest.Exchange(t, http.MethodPost, callback, object{"replies": []object{
		{"from": "13900000000", "text": "Stop. Thank you"},
		{"from": r.audience[1], "text": "Christopher here"},
		{"from": "8613900000002", "text": "退订"},
		{"from": "10086", "text": "R"},
	}})
	require.Len(t, r.Items("/replies"), 4)
	require.Len(t, r.Items("/blacklist"), 2)

	r.erase(r.audience[0])
	for _, list := range []string{"/blacklist", "/replies", "/messages"} {
		answer := string(r.Try("GET "+list, nil).Raw)
		require.NotContains(t, answer, r.audience[0], list)
		require.NotContains(t, answer, "N0", list)
	}
	require.Equal(t, counts{"accepted": 4}, r.Await(first, "finished"), "the count still adds up")

	r.AddCustomers(4)
	second := r.Launch(nil)
	require.Equal(t, counts{"accepted": 2, "suppressed": 2}, r.Await(second, "finished"))
	require.Equal(t, object{"blacklist": 2.0}, r.Call("GET "+second, nil)["reasons"])

	r.Call("DELETE /blacklist/13900000000", nil)
	require.Equal(t, counts{"accepted": 3, "suppressed": 1}, r.Await(r.Launch(nil), "finished"))
}

func TestOptOutAndErasureAfterTheLaunch(t *testing.T) {
	r := newRig(t, 10)
	campaign := r.stall(2, nil)
	r.Call("POST /blacklist", object{"phone": r.audience[4], "reason": "asked by phone"})
	r.erase(r.audience[5])
	r.gateway.Open()
	require.Equal(t, counts{"accepted": 8, "suppressed": 1, "cancelled": 1}, r.Await(campaign, "finished"))
	require.ElementsMatch(t, append(r.audience[:4:4], r.audience[6:]...), r.gateway.Recipients())
}

func TestTheWindowHoldsMarketingAndTheCapHoldsBetweenCampaigns(t *testing.T) {
	r := newRig(t, 200)
	r.Call("PATCH /settings", object{"send_window": closedWindow(), "marketing_caps": []object{{"count": 1, "hours": 24}}})
	r.Channel(r.gateway, object{"batch_size": 50})
	campaigns := []string{r.Launch(nil), r.Launch(nil)}
	notice := r.Launch(object{"template_id": r.Template("notice", "x"), "service_notice": true, "segment_ids": []string{r.Segment("n == 0")}})
	require.Equal(t, counts{"accepted": 1}, r.Await(notice, "finished"))
	for _, campaign := range campaigns {
		apptest.Until(t, "it waits", func() bool { return r.Call("GET "+campaign, nil)["waiting_for"] == "send_window" })
	}
	require.Len(t, r.gateway.Taken(), 1)

	r.Call("PATCH /settings", object{"send_window": nil})
	require.Equal(t, 200, r.Await(campaigns[0], "finished")["suppressed"]+r.Await(campaigns[1], "finished")["suppressed"])
	require.ElementsMatch(t, r.audience, r.gateway.Recipients()[1:])
}

func TestAnOptOutReachesItsSenderEvenBesideAnOddReceipt(t *testing.T) {
	r := newRig(t, 0)
	callback := r.Channel(r.gateway, nil)["callback_url"].(string)
	r.settled(r.send(r.Template("notice", "x"), "+13125550123"))
	answer := apptest.Exchange(t, http.MethodPost, callback, object{
		"receipts": []object{{"id": "x", "status": "expired"}}, "replies": []object{{"from": "13125550123", "text": "STOP"}},
	})
	require.Equal(t, "receipts[0].status", answer.Body["field"])
	require.Equal(t, "+13125550123", r.Items("/blacklist")[0]["phone"], "and not the mainland number with the same digits")
}
