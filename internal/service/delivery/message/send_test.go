package message_test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAnIdempotencyKeyCreatesOneMessage(t *testing.T) {
	f := apptest.NewFixture(t, 1)
	f.Channel(f.Gateway, nil)
	body := object{"phone": f.Audience[0], "template_id": f.Template("code", "${name}，验证码${code}"), "variables": object{"code": "042917"}}
	answers := make([]apptest.Answer, 8)
	var senders sync.WaitGroup
	for i := range answers {
		senders.Go(func() { answers[i] = f.Try("POST /messages", body, "Idempotency-Key", "k") })
	}
	senders.Wait()
	for _, answer := range answers {
		require.Equal(t, answers[0].Body["id"], answer.Body["id"])
	}
	require.Equal(t, "accepted", f.AwaitOutcome(answers[0].Body["id"].(string)))
	require.Len(t, f.Items("/messages"), 1)
	require.Equal(t, "【鸿雁商城】N0，验证码042917", f.Gateway.Taken()[0].Text)

	body["variables"] = object{"code": "1"}
	require.Equal(t, "idempotency_key_reused", f.Try("POST /messages", body, "Idempotency-Key", "k").Body["code"])
	fresh := f.Try("POST /messages", body, "Idempotency-Key", "other")
	require.Equal(t, fresh.Header.Get("X-Trace-Id"), fresh.Body["trace_id"])
	require.Len(t, f.Items("/messages"), 2)
}

func TestSingleMessagesMeetTheSameChecks(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	code, offer := f.Template("code", "${code}"), f.Template("marketing", "八折")
	f.Refused(http.StatusConflict, "no_channel", "POST /messages", object{"phone": "13800138000", "template_id": code})
	f.Channel(f.Gateway, nil)
	f.Call("POST /blacklist", object{"phone": "13800138001"})
	f.Call("POST /blacklist", object{"phone": "13800138002", "scope": "all"})
	require.Equal(t, "accepted", f.AwaitOutcome(f.SendMessage(code, "13800138001")))
	require.Equal(t, "suppressed blacklist", f.AwaitOutcome(f.SendMessage(offer, "13800138001")))
	require.Equal(t, "suppressed blacklist", f.AwaitOutcome(f.SendMessage(code, "13800138002")))
	require.Equal(t, "suppressed missing_variable", f.AwaitOutcome(f.SendMessage(f.Template("notice", "${city}"), "13800138000")))

	f.Call("PATCH /settings", object{"send_window": apptest.ClosedWindow(), "marketing_caps": []object{{"count": 1, "hours": 1}}})
	together := []string{f.SendMessage(offer, "13800138000"), f.SendMessage(offer, "13800138000")}
	f.Call("PATCH /settings", object{"send_window": nil})
	require.Equal(t, []string{"accepted", "suppressed frequency_cap"}, []string{f.AwaitOutcome(together[0]), f.AwaitOutcome(together[1])})

	require.Contains(t, f.Refused(422, "phone_masked", "POST /messages", object{"phone": "138****8000", "template_id": code}), "phone")
	require.Contains(t, f.Refused(422, "template_not_found", "POST /messages", object{"phone": "13800138000", "template_id": "x"}), "template_id")
}

func TestASingleMessageOfAnyKindExpiresOnlyIfItsTemplateSaysSo(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	channel := "/channels/" + f.Channel(f.Gateway, nil)["id"].(string)
	f.Call("PATCH "+channel, object{"enabled": false})
	outcomes := map[string]string{}
	for _, kind := range []string{"marketing", "notice"} {
		brief := f.Create("/templates", object{"name": "t", "kind": kind, "signature": "店", "body": "x", "validity_seconds": 600})
		outcomes[f.SendMessage(brief, "13800138000")], outcomes[f.SendMessage(f.Template(kind, "x"), "13800138001")] = "suppressed expired", "accepted"
	}
	f.Node.Advance(11 * time.Minute)
	f.Call("PATCH "+channel, object{"enabled": true})
	for id, want := range outcomes {
		require.Equal(t, want, f.AwaitOutcome(id))
	}
}
