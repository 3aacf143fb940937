package slack

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/chat/chattest"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
)

var hook = chattest.Service{
	Kind:   Kind,
	Config: func(url string) map[string]any { return map[string]any{"url": url + "/services/" + chattest.Token} },
	Replies: map[providertest.Scenario]chattest.Reply{
		providertest.Accepts:        {Body: "ok"},
		providertest.Rejects:        {Status: http.StatusBadRequest, Body: "invalid_payload"},
		providertest.Throttles:      {Status: http.StatusTooManyRequests, Body: "rate_limited"},
		providertest.BadCredentials: {Status: http.StatusForbidden, Body: "$URL"},
	},
}

func TestConformance(t *testing.T) { hook.Run(t) }

func TestTextStaysText(t *testing.T) {
	require.JSONEq(t, `{"text": "&lt;!channel&gt; *A&amp;B*", "mrkdwn": false, "link_names": false, "unfurl_links": false, "unfurl_media": false}`,
		hook.RequestFor(t, "<!channel> *A&B*").Body)
}

func TestTheErrorStringOutranksTheStatus(t *testing.T) {
	for reply, want := range map[chattest.Reply]provider.Result{
		{Body: "no_text"}: {Outcome: provider.Rejected, Code: "no_text"},
		{Status: http.StatusBadRequest, Body: "invalid_token"}: {Outcome: provider.NotTaken, Code: "invalid_token"},
		{Status: http.StatusGone, Body: "$URL"}:                {Outcome: provider.NotTaken, Code: "http_410"},
		{Status: http.StatusInternalServerError, Body: "ok"}:   {Outcome: provider.Unknown, Code: "http_500"},
	} {
		require.Equal(t, want, hook.Answer(t, reply).Results[0])
	}
}

func TestLimits(t *testing.T) {
	hook.RequireRateWithin(t, 1, 1)
	require.LessOrEqual(t, len(hook.LargestRequest(t)), 40_000)
}
