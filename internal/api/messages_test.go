package api_test

import (
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func (r *rig) send(template, number string) string {
	return r.Call("POST /messages", object{"phone": number, "template_id": template, "variables": object{"Code": "042917"}})["id"].(string)
}

// settled waits until a message has been dealt with, and returns its state and reason.
func (r *rig) settled(id string) (outcome string) {
	apptest.Until(r.T, "the message is settled", func() bool {
		found := r.Call("GET /messages/"+id, nil)
		outcome = strings.TrimSpace(found["state"].(string) + " " + found["reason"].(string))
		return outcome != "pending" && outcome != "sending"
	})
	return outcome
}

func TestOneKeyOneMessage(t *testing.T) {
	r := newRig(t, 1)
	r.Channel(r.gateway, nil)
	body := object{"phone": r.audience[0], "template_id": r.Template("code", "${name}，验证码${code}"), "variables": object{"code": "042917"}}
	answers := make([]apptest.Answer, 8)
	var senders sync.WaitGroup
	for i := range answers {
		senders.Go(func() { answers[i] = r.Try("POST /messages", body, "Idempotency-Key", "k") })
	}
	senders.Wait()
	for _, answer := range answers {
		require.Equal(t, answers[0].Body["id"], answer.Body["id"])
	}
	require.Equal(t, "accepted", r.settled(answers[0].Body["id"].(string)))
	require.Len(t, r.Items("/messages"), 1)
	require.Equal(t, "【鸿雁商城】N0，验证码042917", r.gateway.Taken()[0].Text)

	body["variables"] = object{"code": "1"}
	require.Equal(t, "idempotency_key_reused", r.Try("POST /messages", body, "Idempotency-Key", "k").Body["code"])
	fresh := r.Try("POST /messages", body, "Idempotency-Key", "other")
	require.Equal(t, fresh.Header.Get("X-Trace-Id"), fresh.Body["trace_id"])
	require.Len(t, r.Items("/messages"), 2)
}

func TestACodeOvertakesACampaign(t *testing.T) {
	r := newRig(t, 100)
	campaign := r.stall(4, nil)
	r.send(r.Template("code", "${code}"), "13800138000")
	r.gateway.Open()
	r.Await(campaign, "finished")
	require.Contains(t, r.gateway.Recipients()[:20], "+8613800138000")
}

func TestSingleMessagesMeetTheSameChecks(t *testing.T) {
	r := newRig(t, 0)
	code, offer := r.Template("code", "${code}"), r.Template("marketing", "八折")
	r.Refused(http.StatusConflict, "no_channel", "POST /messages", object{"phone": "13800138000", "template_id": code})
	r.Channel(r.gateway, nil)
	r.Call("POST /blacklist", object{"phone": "13800138001"})
	r.Call("POST /blacklist", object{"phone": "13800138002", "scope": "all"})
	require.Equal(t, "accepted", r.settled(r.send(code, "13800138001")))
	require.Equal(t, "suppressed blacklist", r.settled(r.send(offer, "13800138001")))
	require.Equal(t, "suppressed blacklist", r.settled(r.send(code, "13800138002")))
	require.Equal(t, "suppressed missing_variable", r.settled(r.send(r.Template("notice", "${city}"), "13800138000")))

	r.Call("PATCH /settings", object{"send_window": closedWindow(), "marketing_caps": []object{{"count": 1, "hours": 1}}})
	together := []string{r.send(offer, "13800138000"), r.send(offer, "13800138000")}
	r.Call("PATCH /settings", object{"send_window": nil})
	require.Equal(t, []string{"accepted", "suppressed frequency_cap"}, []string{r.settled(together[0]), r.settled(together[1])})

	require.Contains(t, r.Refused(422, "phone_masked", "POST /messages", object{"phone": "138****8000", "template_id": code}), "phone")
	require.Contains(t, r.Refused(422, "template_not_found", "POST /messages", object{"phone": "13800138000", "template_id": "x"}), "template_id")
}

func TestTheLogPagesNewestFirstAcrossBatches(t *testing.T) {
	r := newRig(t, 3)
	r.Channel(r.gateway, nil)
	code, notice := r.Template("code", "${code}"), r.Template("notice", "x")
	var want []any
	for range 2 {
		want = append([]any{r.send(code, r.audience[0])}, want...)
		want = append([]any{r.send(notice, "13800138000")}, want...)
		campaign := r.Launch(nil)
		r.Await(campaign, "finished")
		want = append(ids(r.Messages(campaign, "")), want...)
	}
	for _, limit := range []string{"1", "2", "4", "100"} {
		require.Equal(t, want, ids(r.Items("/messages?limit="+limit)), limit)
	}
	require.Equal(t, []any{want[0], want[4], want[5], want[9]}, ids(r.Items("/messages?limit=1&phone=139+0000+0000")))
	require.Empty(t, r.Items("/messages?state=failed"))
	r.Refused(422, "invalid_cursor", "GET /messages?cursor=x", nil)
}

func ids(items []object) (all []any) {
	for _, item := range items {
		all = append(all, item["id"])
	}
	return all
}

func TestTemplates(t *testing.T) {
	r := newRig(t, 1)
	template := "/templates/" + r.Template("marketing", "${Name}，${code}")
	preview := r.Call("POST "+template+"/preview", object{"phone": r.audience[0], "variables": object{"code": strings.Repeat("好", 55)}})
	require.Equal(t, []any{2.0, 71.0}, []any{preview["parts"], preview["length"]})
	require.Contains(t, preview["text"], "【鸿雁商城】N0，好")
	require.Contains(t, r.Refused(422, "missing_variable", "POST "+template+"/preview", object{"phone": r.audience[0]}), "${code}")
	require.Contains(t, r.Refused(422, "invalid_placeholder", "PATCH "+template, object{"body": "${name"}), "body")

	require.EqualValues(t, 1, r.Call("PATCH "+template, object{"name": "renamed"})["version"])
	r.Call("PATCH "+template, object{"body": "new"})
	versions := r.Items(template + "/versions?limit=1")
	require.Equal(t, []any{"new", "${Name}，${code}"}, []any{versions[0]["body"], versions[1]["body"]})
}

func TestAWordingIsPreviewedBeforeItIsSaved(t *testing.T) {
	r := newRig(t, 1)
	wording := func(more object) object {
		body := object{"kind": "marketing", "signature": "鸿雁", "body": "${Name}，${city}${level|会员}🎉"}
		maps.Copy(body, more)
		return body
	}
	unknown := func(words ...any) []any { return []any{object{"code": "unknown_field", "words": words}} }
	require.Equal(t, object{"text": "【鸿雁】{name}，{city}会员🎉，拒收请回复R", "parts": 1.0, "length": 28.0, "missing": []any{"name", "city"}, "warnings": unknown("${city}", "${level}")},
		r.Call("POST /templates/preview", wording(nil)))
	require.Equal(t, object{"text": "【鸿雁】N0，上海会员🎉", "parts": 1.0, "length": 13.0, "missing": []any{}, "warnings": unknown("${level}")},
		r.Call("POST /templates/preview", wording(object{"kind": "notice", "customer_id": r.customerID(r.audience[0]), "variables": object{"City": "上海"}})))
	require.Equal(t, object{"text": "[Shop] 5€ off Reply STOP to opt out", "parts": 1.0, "length": 38.0, "missing": []any{}, "warnings": []any{}},
		r.Call("POST /templates/preview", wording(object{"signature": "Shop", "body": "5€ off", "phone": "+447400123456"})))

	require.Equal(t, "【鸿雁】+86139****0000x", r.Member(access.Viewer).Call("POST /templates/preview",
		wording(object{"kind": "notice", "body": "${phone}x", "customer_id": r.customerID(r.audience[0])}))["text"])

	for _, bad := range []object{
		{"signature": "【鸿雁】"}, {"signature": ""}, {"body": "${name"}, {"body": strings.Repeat("长", 500)}, {"customer_id": "x"}, {"phone": "12"},
	} {
		answer := r.Try("POST /templates/preview", wording(bad))
		require.Equal(t, 422, answer.Status)
		require.Contains(t, bad, answer.Body["field"])
	}
}
