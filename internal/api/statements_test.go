package api_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func (r *rig) statement(path string) object {
	require.Equal(r.T, "running", r.Call("POST "+path+"/statement", nil)["state"])
	return r.awaitStatement(path)
}

func (r *rig) awaitStatement(path string) (found object) {
	apptest.Until(r.T, "the statement has ended", func() bool {
		found = r.Call("GET "+path+"/statement", nil)
		return found["state"] != "running"
	})
	return found
}

func TestAStatementSaysExactlyWhatTheLaunchDoes(t *testing.T) {
	r := newRig(t, 5020) // Two pages.
	r.Channel(r.gateway, object{"batch_size": 500})
	r.Call("PATCH /settings", object{"marketing_caps": []object{{"count": 1, "hours": 24}}})
	r.Await(r.Launch(object{"segment_ids": []string{r.Segment("n < 3 || n > 5015")}}), "finished")
	for _, number := range []string{r.audience[2], r.audience[4], r.audience[5], r.audience[5010]} {
		r.Call("POST /blacklist", object{"phone": number})
	}
	r.erase(r.audience[4]) // Only a hash is left of this opt-out.
	r.Call("POST /imports?kind=customers&wait=true", []byte("phone,name,n\n13900000004,back,4\n13900000005,"+strings.Repeat("长", 190)+",5\n"+
		"13900000007,"+strings.Repeat("长", 40)+",7\n13900009998,,1\n13900009999,,1\n"))
	path := r.Draft(object{
		"template_id": r.Template("marketing", "${name}${name}${name}"), "segment_ids": []string{r.Segment("n != 100")},
		"exclude_segment_ids": []string{r.Segment("n >= 100 && n < 200")},
	})
	logged := r.Call("GET /statistics", nil)["totals"]
	said := r.statement(path)
	require.Equal(t, logged, r.Call("GET /statistics", nil)["totals"], "it writes nothing to the ledger")
	require.Equal(t, []any{"done", 5021.0, 99.0, 4922.0, 4922.0, 2.0, false, nil}, []any{
		said["state"], said["matched"], said["excluded"], said["audience"], said["checked"], said["longest_parts"], said["sandbox"], said["waiting_for"],
	})

	r.Call("POST "+path+"/launch", nil)
	r.Await(path, "finished")
	done := r.Call("GET "+path, nil)
	require.Equal(t, []any{done["counts"].(object)["audience"], done["counts"].(object)["accepted"], done["billed_parts"]},
		[]any{said["audience"], said["sending"], said["parts"]})
	reasons := object{}
	for _, group := range objects(said["left_out"]) {
		reasons[group["reason"].(string)] = group["count"]
		var phones []any
		for _, m := range r.Messages(path, "suppressed&reason="+group["reason"].(string)) {
			phones = append(phones, m["phone"])
		}
		require.Equal(t, phones[:min(len(phones), 5)], group["examples"])
	}
	require.Equal(t, object{"frequency_cap": 6.0, "blacklist": 3.0, "missing_variable": 2.0, "too_long": 1.0}, reasons)
	require.Equal(t, done["reasons"], reasons)
	for i, m := range r.Messages(path, "accepted")[:3] {
		require.Subset(t, said["samples"].([]any)[i], object{"phone": m["phone"], "text": m["text"], "parts": m["parts"]})
	}
	r.Refused(http.StatusConflict, "wrong_state", "POST "+path+"/statement", nil)
}

func TestAStatementIsAsAtTheSendTime(t *testing.T) {
	r := newRig(t, 1)
	path := r.Draft(nil)
	require.Equal(t, "no_channel", r.statement(path)["waiting_for"])
	r.Channel(r.gateway, nil)
	r.Await(r.Launch(nil), "finished")
	r.Call("PATCH /settings", object{"send_window": closedWindow(), "marketing_caps": []object{{"count": 1, "hours": 1}}})
	today := r.statement(path)
	require.Equal(t, []any{"send_window", 0.0}, []any{today["waiting_for"], today["sending"]})
	r.Call("PATCH "+path, object{"send_at": time.Now().Add(3*time.Hour + 30*time.Minute).Format(time.RFC3339)})
	later := r.statement(path)
	require.Equal(t, []any{nil, 1.0}, []any{later["waiting_for"], later["sending"]})
}

func TestAStatementDoesNotOutliveWhatItSpeaksOf(t *testing.T) {
	r := newRig(t, 1)
	template, segment := r.Template("notice", "x"), r.Segment("n > 5")
	path := r.Draft(object{"template_id": template, "segment_ids": []string{segment}})
	for _, outdate := range []func(){
		func() { r.Call("PATCH "+path, object{}) },
		func() { r.Call("PATCH /templates/"+template, object{"body": "y"}) },
		func() { r.Call("PATCH /segments/"+segment, object{"rule": "n < 5"}) },
		func() { r.sql(campaign.Schema, "UPDATE statements SET created_at = created_at - 3600 * 1000") },
	} {
		require.Equal(t, "done", r.statement(path)["state"])
		outdate()
		r.Refused(http.StatusNotFound, "statement_not_found", "GET "+path+"/statement", nil)
	}
	r.Call("PATCH /attributes/"+r.Items("/attributes")[0]["id"].(string), object{"type": "text"})
	failed := r.statement(path)
	require.Equal(t, []any{"failed", "segment_broken"}, []any{failed["state"], failed["error"].(object)["code"]})
}

func TestADeadNodesStatementIsTakenOver(t *testing.T) {
	r := newRig(t, 3)
	path := r.Draft(nil)
	r.statement(path)
	r.sql(campaign.Schema, `UPDATE statements SET due_at = ?, findings = '{"checked": 1, "sending": 1}'`, time.Now().Add(time.Hour).UnixMilli())
	r.node.Restart()
	again := r.Call("POST "+path+"/statement", nil)
	require.Equal(t, []any{"running", 1.0}, []any{again["state"], again["checked"]}, "a second request joins the first")
	r.sql(campaign.Schema, "UPDATE statements SET due_at = 1")
	require.EqualValues(t, 3, r.awaitStatement(path)["sending"])
}
