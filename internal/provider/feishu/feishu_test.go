package feishu

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/chat/chattest"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
)

var bot = chattest.Service{
	Kind: Kind,
	Config: func(url string) map[string]any {
		return map[string]any{"url": url + "/hook/" + chattest.Token, "secret": chattest.Secret}
	},
	Replies: map[providertest.Scenario]chattest.Reply{
		providertest.Accepts:        {Body: `{"StatusCode": 0, "code": 0, "data": {}, "msg": "success"}`},
		providertest.Rejects:        {Status: http.StatusBadRequest, Body: `{"code": 9499, "msg": "$URL"}`},
		providertest.Throttles:      {Body: `{"code": 11232, "msg": "$URL"}`},
		providertest.BadCredentials: {Body: `{"code": 19021, "msg": "$URL"}`},
	},
}

func TestConformance(t *testing.T) { bot.Run(t) }

func TestTheCodeOfABadRequestAlsoMeansTooMany(t *testing.T) {
	for reply, want := range map[chattest.Reply]provider.Outcome{
		{Body: `{"code": 9499, "msg": "too many request", "data": {}}`}:                     provider.NotTaken,
		{Status: http.StatusBadRequest, Body: `{"code": 9499, "msg": "Too Many Requests"}`}: provider.NotTaken,
		{Status: http.StatusTooManyRequests, Body: `{"code": 9499}`}:                        provider.NotTaken,
		{Status: http.StatusBadRequest, Body: `{"code": 9499, "msg": "Bad Request"}`}:       provider.Rejected,
	} {
		require.Equal(t, provider.Result{Outcome: want, Code: "9499"}, bot.Answer(t, reply).Results[0], reply)
	}
}

func TestTheComputedVector(t *testing.T) {
	require.JSONEq(t, `{"msg_type": "text", "content": {"text": "款"}, "timestamp": "1700000000", "sign": "giaCP81WKcKmxS0uSLlrqVVwRIDJGES6GpFgEr4g4C4="}`,
		string(compose("款", "SECexample", time.Unix(1700000000, 0)).JSON()))
	require.JSONEq(t, `{"msg_type": "text", "content": {"text": "款"}}`, string(compose("款", "", time.Now()).JSON()))
}

func TestAPostIsSignedAndItsTextStaysText(t *testing.T) {
	var request struct {
		Content   struct{ Text string }
		Timestamp int64 `json:",string"`
		Sign      string
	}
	require.NoError(t, json.Unmarshal([]byte(bot.RequestFor(t, `<at user_id="all">所有人</at> [付款](x)`).Body), &request))
	require.Equal(t, `＜at user_id="all">所有人＜/at> [付款] (x)`, request.Content.Text)
	require.Equal(t, compose("", chattest.Secret, time.Unix(request.Timestamp, 0))["sign"], request.Sign)
}

func TestLimits(t *testing.T) {
	bot.RequireRateWithin(t, 100, 60)
	bot.RequireRateWithin(t, 5, 1)
	require.LessOrEqual(t, len(bot.LargestRequest(t)), 20_000)
}
