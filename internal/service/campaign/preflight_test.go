package campaign_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func runPreflight(f *apptest.Fixture, path string) object {
	require.Equal(f.T, "running", f.Call("POST "+path+"/statement", nil)["state"])
	return awaitPreflight(f, path)
}

func awaitPreflight(f *apptest.Fixture, path string) (found object) {
	apptest.Until(f.T, "the preflight has ended", func() bool {
		found = f.Call("GET "+path+"/statement", nil)
		return found["state"] != "running"
	})
	return found
}

func TestAPreflightPredictsTheLaunchExactly(t *testing.T) {
	f := apptest.NewFixture(t, 5020) // The audience spans two pages.
	f.Channel(f.Gateway, object{"batch_size": 500})
	f.Call("PATCH /settings", object{"marketing_caps": []object{{"count": 1, "hours": 24}}})
	f.Await(f.Launch(object{"segment_ids": []string{f.Segment("n < 3 || n > 5015")}}), "finished")
	for _, number := range []string{f.Audience[2], f.Audience[4], f.Audience[5], f.Audience[5010]} {
		f.Call("POST /blacklist", object{"phone": number})
	}
	f.ErasePhone(f.Audience[4]) // Only a hash is left of this opt-out.
	f.Call("POST /imports?kind=customers&wait=true", []byte("phone,name,n\n13900000004,back,4\n13900000005,"+strings.Repeat("长", 190)+",5\n"+
		"13900000007,"+strings.Repeat("长", 40)+",7\n13900009998,,1\n13900009999,,1\n"))
	path := f.Draft(object{
		"template_id": f.Template("marketing", "${name}${name}${name}"), "segment_ids": []string{f.Segment("n != 100")},
		"exclude_segment_ids": []string{f.Segment("n >= 100 && n < 200")},
	})
	logged := f.Call("GET /statistics", nil)["totals"]
	preflight := runPreflight(f, path)
	require.Equal(t, logged, f.Call("GET /statistics", nil)["totals"], "it writes nothing to the ledger")
	require.Equal(t, []any{"done", 5021.0, 99.0, 4922.0, 4922.0, 2.0, false, nil}, []any{
		preflight["state"], preflight["matched"], preflight["excluded"], preflight["audience"], preflight["checked"], preflight["longest_parts"], preflight["sandbox"], preflight["waiting_for"],
	})

	f.Call("POST "+path+"/launch", nil)
	f.Await(path, "finished")
	done := f.Call("GET "+path, nil)
	require.Equal(t, []any{done["counts"].(object)["audience"], done["counts"].(object)["accepted"], done["billed_parts"]},
		[]any{preflight["audience"], preflight["sending"], preflight["parts"]})
	reasons := object{}
	for _, group := range apptest.Objects(preflight["left_out"]) {
		reasons[group["reason"].(string)] = group["count"]
		var phones []any
		for _, m := range f.Messages(path, "suppressed&reason="+group["reason"].(string)) {
			phones = append(phones, m["phone"])
		}
		require.Equal(t, phones[:min(len(phones), 5)], group["examples"])
	}
	require.Equal(t, object{"frequency_cap": 6.0, "blacklist": 3.0, "missing_variable": 2.0, "too_long": 1.0}, reasons)
	require.Equal(t, done["reasons"], reasons)
	for i, m := range f.Messages(path, "accepted")[:3] {
		require.Subset(t, preflight["samples"].([]any)[i], object{"phone": m["phone"], "text": m["text"], "parts": m["parts"]})
	}
	f.Refused(http.StatusConflict, "wrong_state", "POST "+path+"/statement", nil)
}

func TestAPreflightIsEvaluatedAtTheSendTime(t *testing.T) {
	f := apptest.NewFixture(t, 1)
	path := f.Draft(nil)
	require.Equal(t, "no_channel", runPreflight(f, path)["waiting_for"])
	f.Channel(f.Gateway, nil)
	f.Await(f.Launch(nil), "finished")
	f.Call("PATCH /settings", object{"send_window": apptest.ClosedWindow(), "marketing_caps": []object{{"count": 1, "hours": 1}}})
	today := runPreflight(f, path)
	require.Equal(t, []any{"send_window", 0.0}, []any{today["waiting_for"], today["sending"]})
	f.Call("PATCH "+path, object{"send_at": time.Now().Add(3*time.Hour + 30*time.Minute).Format(time.RFC3339)})
	later := runPreflight(f, path)
	require.Equal(t, []any{nil, 1.0}, []any{later["waiting_for"], later["sending"]})
}

func TestAPreflightIsDiscardedWhenItsInputsChangeOrItExpires(t *testing.T) {
	f := apptest.NewFixture(t, 1)
	template, segment := f.Template("notice", "x"), f.Segment("n > 5")
	path := f.Draft(object{"template_id": template, "segment_ids": []string{segment}})
	for _, outdate := range []func(){
		func() { f.Call("PATCH "+path, object{}) },
		func() { f.Call("PATCH /templates/"+template, object{"body": "y"}) },
		func() { f.Call("PATCH /segments/"+segment, object{"rule": "n < 5"}) },
		func() { f.Node.Exec(campaign.Schema, "UPDATE statements SET created_at = created_at - 3600 * 1000") },
	} {
		require.Equal(t, "done", runPreflight(f, path)["state"])
		outdate()
		f.Refused(http.StatusNotFound, "statement_not_found", "GET "+path+"/statement", nil)
	}
	f.Call("PATCH /attributes/"+f.Items("/attributes")[0]["id"].(string), object{"type": "text"})
	failed := runPreflight(f, path)
	require.Equal(t, []any{"failed", "segment_broken"}, []any{failed["state"], failed["error"].(object)["code"]})
}

func TestADeadNodesPreflightIsTakenOver(t *testing.T) {
	f := apptest.NewFixture(t, 3)
	path := f.Draft(nil)
	runPreflight(f, path)
	f.Node.Exec(campaign.Schema, `UPDATE statements SET due_at = ?, findings = '{"checked": 1, "sending": 1}'`, time.Now().Add(time.Hour).UnixMilli())
	f.Node.Restart()
	again := f.Call("POST "+path+"/statement", nil)
	require.Equal(t, []any{"running", 1.0}, []any{again["state"], again["checked"]}, "a second request joins the first")
	f.Node.Exec(campaign.Schema, "UPDATE statements SET due_at = 1")
	require.EqualValues(t, 3, awaitPreflight(f, path)["sending"])
}

func TestAPreflightNamesUnknownVariablesAndCountsDefaults(t *testing.T) {
	f := apptest.NewFixture(t, 3)
	f.Create("/customers", object{"phone": "13800138000", "consent": object{"source": "门店"}})
	preflight := f.Preflight(f.Draft(object{"template_id": f.Template("marketing", "${姓名|会员}，${积份|0}分")}))
	require.ElementsMatch(t, []any{object{"field": "姓名", "count": 1.0}, object{"field": "积份", "count": 4.0}}, preflight["defaults"])
	require.Equal(t, []any{"${积份}"}, apptest.Objects(preflight["warnings"])[0]["words"])
	require.EqualValues(t, 3, preflight["unrecorded"])
}

func TestAMarketingPreflightNamesChannelsThatCannotReceiveOptOuts(t *testing.T) {
	t.Parallel()
	shop, tencent := apptest.Start(t).Shop(), tencenttest.StartPulls(t)
	shop.AddCustomers(1)
	config := tencent.Config()
	config["pull_replies"], config["pull_receipts"] = false, false
	id := shop.Create("/channels", object{"name": "sends", "kind": "tencent", "config": config})
	causes := func(template string) []any {
		preflight := shop.Preflight(shop.Draft(object{"template_id": template}))
		channels, _ := preflight["unheard"].([]any)
		return apptest.Pluck(apptest.Objects(channels), "cause")
	}
	offer := shop.FiledOffer(tencent, id)
	require.Equal(t, []any{"deaf"}, causes(offer))

	tencent.RefusePulls(tencenttest.PullReplies, "UnauthorizedOperation")
	pulls := shop.Create("/channels", object{"name": "pulls", "kind": "tencent", "config": tencent.Config()})
	shop.Call("POST /channels/"+pulls+"/test", object{})
	require.Equal(t, []any{"pull_failing"}, causes(offer))

	tencent.RefusePulls(tencenttest.PullReplies, "")
	shop.Call("POST /channels/"+pulls+"/test", object{})
	apptest.Until(t, "the warning is gone", func() bool { return len(causes(offer)) == 0 })
}
