package chat

import (
	"context"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

func TestOnlyACodeOfZeroIsSuccess(t *testing.T) {
	codes := Codes{1: MessageFault, 2: ChannelFault}
	for _, c := range []struct {
		status  int
		body    string
		outcome provider.Outcome
		code    string
	}{
		{200, `{"errcode": 0}`, provider.Accepted, ""},
		{200, `{"code": 0}`, provider.Accepted, ""},
		{200, `{"errcode": "1"}`, provider.Rejected, "1"},
		{400, `{"code": 2}`, provider.NotTaken, "2"},
		{200, `{"errcode": 88, "sub_code": "2"}`, provider.NotTaken, "2"},
		{200, `{"errcode": 2, "sub_code": "isp.busy"}`, provider.NotTaken, "2"},
		{200, `{"errcode": 7}`, provider.Retry, "7"},
		{200, `{}`, provider.Unknown, provider.Unreadable},
		{200, `{"errcode": null}`, provider.Unknown, provider.Unreadable},
		{200, `{"errcode": "a token"}`, provider.Unknown, provider.Unreadable},
		{502, `{"errcode": 0}`, provider.Unknown, "http_502"},
		{413, ``, provider.Rejected, "http_413"},
	} {
		answer := codes.Read(make([]provider.Message, 1), egress.Response{Status: c.status, Body: []byte(c.body)})
		require.Equal(t, provider.Result{Outcome: c.outcome, Code: c.code}, answer.Results[0], c.body)
	}
}

func TestTheLongerRetryDelayApplies(t *testing.T) {
	for header, want := range map[string]time.Duration{"": time.Minute, "5": time.Minute, "120": 2 * time.Minute} {
		response := egress.Response{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {header}}, Body: []byte(`{"code": 1}`)}
		require.Equal(t, want, Codes{1: Throttled(time.Minute)}.Read(make([]provider.Message, 1), response).RetryAfter)
	}
}

func TestPlainTextKeepsItsLines(t *testing.T) {
	require.Equal(t, "一\n二\t三  ?", sanitize("一\r\n二\t三\x00\x1b\xff"))
}

func TestATokenIsRenewedBeforeItExpires(t *testing.T) {
	fetched, start := 0, time.Now()
	cache := newTokenCache(func(context.Context) (tokenResponse, *tokenFailure) {
		fetched++
		return tokenResponse{Token: strconv.Itoa(fetched), Seconds: 7200}, nil
	})
	after := func(age time.Duration) *accessToken {
		token, failure := cache.get(t.Context(), start.Add(age))
		require.Nil(t, failure)
		return token
	}
	first := after(0)
	require.Equal(t, "1", after(100*time.Minute).text)
	require.Equal(t, "2", after(119*time.Minute).text)
	cache.invalidate(first)
	require.Equal(t, "2", after(119*time.Minute).text, "a late refusal of the old token leaves the new one")
}
