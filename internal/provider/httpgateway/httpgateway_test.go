package httpgateway_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway"
)

var pair = []provider.Message{{ID: "a", To: "+8613800138000", Text: "你好"}, {ID: "b", To: "+8613800138001", Text: `"x"`}}

func open(t *testing.T, handler http.HandlerFunc) provider.Sender {
	server, client := httptest.NewServer(handler), egress.New(egress.Anywhere)
	t.Cleanup(server.Close)
	t.Cleanup(client.Close)
	sender, err := httpgateway.Kind(client).Open(provider.Setup{Config: fmt.Appendf(nil,
		`{"url": %q, "lookup_url": %[1]q, "batch_size": 2, "headers": {"x-token": "secret"}}`, server.URL)})
	require.NoError(t, err)
	return sender
}

func TestTheRequest(t *testing.T) {
	ctx, cancel := context.WithDeadline(t.Context(), time.Date(2100, 1, 2, 3, 4, 5, 6e6, time.UTC))
	defer cancel()
	answer := open(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.Equal(t, "secret", r.Header.Get("X-Token"))
		assert.JSONEq(t, `{"messages": [
			{"id": "a", "to": "+8613800138000", "text": "你好", "expires_at": "2100-01-02T03:04:05.006Z"},
			{"id": "b", "to": "+8613800138001", "text": "\"x\"", "expires_at": "2100-01-02T03:04:05.006Z"}]}`, string(body))
		fmt.Fprint(w, `{"results": [{"id": "b", "status": "rejected", "code": 17}, {"id": "a", "status": "accepted", "code": null}]}`)
	}).Send(ctx, pair)
	require.Equal(t, []provider.Result{{Outcome: provider.Accepted}, {Outcome: provider.Rejected, Code: "17"}}, answer.Results)
}

func TestWhatEachAnswerMeans(t *testing.T) {
	for _, c := range []struct {
		status           int
		retryAfter, body string
		want             provider.Outcome
	}{
		{200, "", `{"results": [{"id": "a", "status": "retry"}]}`, provider.Retry},
		{200, "", `{"results": [{"id": "b", "status": "accepted"}]}`, provider.Unknown},
		{200, "", `{"results": [{"id": "a", "status": "not_taken"}]}`, provider.Unknown},
		{200, "", `{"results": [{"id": "a", "status": "accepted"}, {"id": "a", "status": "retry"}]}`, provider.Unknown},
		{200, "", `<html>`, provider.Unknown},
		{202, "", `{"results": [{"id": "a", "status": "accepted"}]}`, provider.Unknown},
		{302, "", "", provider.Unknown},
		{400, "", "", provider.Refused},
		{413, "", "", provider.Refused},
		{422, "", "", provider.Refused},
		{401, "", "", provider.NotTaken},
		{403, "", "", provider.NotTaken},
		{404, "", "", provider.NotTaken},
		{429, "", "", provider.NotTaken},
		{503, "7", "", provider.NotTaken},
		{503, "", "", provider.Unknown},
		{500, "7", "", provider.Unknown},
	} {
		answer := open(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", c.retryAfter)
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}).Send(t.Context(), pair)
		require.Equal(t, c.want, answer.Results[0].Outcome, "%+v", c)
		require.Equal(t, c.retryAfter != "", answer.RetryAfter == 7*time.Second)
	}
}

func TestAGatewayThatHangsAfterReading(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	answer := open(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		cancel()
		<-r.Context().Done()
	}).Send(ctx, pair)
	require.Equal(t, provider.Unknown, answer.Results[0].Outcome)
}

func TestOnlyAnExplicitAbsentIsAbsent(t *testing.T) {
	found, err := open(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"results": [{"id": "a", "status": "absent"}, {"id": "b", "status": "accepted"}, {"id": "c", "status": "rejected"}]}`)
	}).(provider.Finder).Find(t.Context(), []provider.Lookup{{ID: "a"}, {ID: "b"}, {ID: "c"}, {ID: "d"}})
	require.NoError(t, err)
	require.Equal(t, map[string]provider.LookupResult{"a": {Outcome: provider.Absent}, "b": {Outcome: provider.Accepted}}, found)
}
