package tencent_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
)

func TestAPullGivesWhatAPushWouldAndSkipsBadRows(t *testing.T) {
	server, at := tencenttest.StartPulls(t), time.Now()
	puller, inbox := providertest.OpenIdle(t, tencent.Kind, server.Config())
	require.Equal(t, provider.Accepted, providertest.Send(t, puller.(provider.Sender), message(first)).Results[0].Outcome, "it sends without running")
	server.AddReport(first, "MK:0001")
	server.AddReply("nobody", "R", at)
	server.AddReply(second, "R", at)

	_, code := puller.TryPulls(t.Context(), inbox)
	require.Empty(t, code)
	replies, _ := puller.(provider.CallbackReader).ReadCallback(provider.CallbackRequest{Body: tencenttest.Reply(second, "R", at)})
	reports, _ := puller.(provider.CallbackReader).ReadCallback(provider.CallbackRequest{Body: server.Report(first, "MK:0001")})
	inbound, malformed := inbox.Seen()
	require.Equal(t, provider.Inbound{Replies: replies.Replies[:1], Receipts: reports.Receipts[:1]}, inbound)
	require.Equal(t, 1, malformed)
	require.Equal(t, replies, puller.(provider.ReplyFinder).FindReplies(t.Context(), second).Inbound)
}

// pullRecorder keeps the last result of each topic.
type pullRecorder struct {
	provider.Inbox
	of map[provider.Topic]provider.PullResult
}

func (h pullRecorder) Pull(ctx context.Context, from provider.Source, fetch func(context.Context) provider.PullResult) provider.PullResult {
	h.of[from.Topic] = fetch(ctx)
	return h.of[from.Topic]
}

func TestAFailedPullIsUncertainUnlessItWasNotExecuted(t *testing.T) {
	server, inbox := tencenttest.StartPulls(t), pullRecorder{of: map[provider.Topic]provider.PullResult{}}
	puller, _ := providertest.OpenIdle(t, tencent.Kind, server.Config())
	for code, inDoubt := range map[string]bool{
		"UnauthorizedOperation.RequestPermissionDeny": false, "RequestLimitExceeded": false, "InternalError.Timeout": true, "FailedOperation.Novel": true,
	} {
		server.RefusePulls(tencenttest.PullReplies, code)
		puller.TryPulls(t.Context(), inbox)
		require.Equal(t, provider.PullResult{Code: code, Uncertain: inDoubt}, inbox.of[provider.Replies])
	}
}

func TestFindRepliesKeepsToTheRateAndSkipsABadNumber(t *testing.T) {
	server := tencenttest.StartPulls(t)
	config := server.Config()
	config["lookups_per_second"] = 1
	puller, _ := providertest.OpenIdle(t, tencent.Kind, config)
	server.RefusePulls(tencenttest.PullByNumber, "InvalidParameterValue.IncorrectPhoneNumber")
	began := time.Now()
	for range 2 {
		require.Empty(t, puller.(provider.ReplyFinder).FindReplies(t.Context(), first).Code)
	}
	require.Greater(t, time.Since(began), 900*time.Millisecond)
}
