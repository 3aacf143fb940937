package aliyun_test

import (
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun/aliyuntest"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
)

func TestAQueueGivesWhatAPushWouldAndSkipsBadItems(t *testing.T) {
	server := aliyuntest.StartQueues(t)
	puller, inbox := providertest.OpenIdle(t, aliyun.Kind, server.Config())
	require.Equal(t, provider.Accepted, providertest.Send(t, puller.(provider.Sender), message(first, "x")).Results[0].Outcome, "it sends without running")
	reply, report := aliyuntest.Reply(second, "R", 7), server.Report(first, "DELIVERED")
	server.Add(aliyuntest.ReplyQueue, []byte(`["no object", {"content": "R"}]`))
	server.Add(aliyuntest.ReplyQueue, reply)
	server.Add(aliyuntest.ReportQueue, report)

	_, code := puller.TryPulls(t.Context(), inbox)
	require.Empty(t, code)
	replies, _ := puller.(provider.CallbackReader).ReadCallback(provider.CallbackRequest{Body: reply})
	reports, _ := puller.(provider.CallbackReader).ReadCallback(provider.CallbackRequest{Body: report})
	inbound, malformed := inbox.Seen()
	require.Equal(t, provider.Inbound{Replies: replies.Replies[:1], Receipts: reports.Receipts[:1]}, inbound)
	require.Equal(t, 2, malformed)
	require.Zero(t, server.Left())
}

func TestAQueuedReplyWithNoSequenceIsKnownWhenItComesAgain(t *testing.T) {
	server := aliyuntest.StartQueues(t)
	puller, inbox := providertest.OpenIdle(t, aliyun.Kind, server.Config())
	server.Add(aliyuntest.ReplyQueue, []byte(`[{"phone_number": "13800138000", "content": "R"}]`))
	inbox.Fail(errors.New("the disk is full"))
	puller.TryPulls(t.Context(), inbox)
	inbox.Fail(nil)
	server.Reveal()
	puller.TryPulls(t.Context(), inbox)
	inbound, _ := inbox.Seen()
	require.Equal(t, []provider.Reply{{From: first, Text: "R", Reference: "M1"}}, inbound.Replies)
}

func TestATokenIsKeptUntilItIsRefused(t *testing.T) {
	server := aliyuntest.StartQueues(t)
	config := server.Config()
	delete(config, "report_queue")
	puller, inbox := providertest.OpenIdle(t, aliyun.Kind, config)
	try := func() string {
		_, code := puller.TryPulls(t.Context(), inbox)
		return code
	}
	require.Empty(t, try()+try())
	require.Len(t, server.QueueCalls(), 3)
	server.ExpireTokens()
	require.Equal(t, "SecurityTokenExpired", try())
	server.RefuseTokens("isp.RAM_PERMISSION_DENY")
	require.Equal(t, "isp.RAM_PERMISSION_DENY", try())
	server.RefuseTokens("")
	require.Empty(t, try())
}

func TestNodesShareABacklog(t *testing.T) {
	const size = 400
	server := aliyuntest.StartQueues(t)
	for i := range size {
		server.Add(aliyuntest.ReplyQueue, aliyuntest.Reply(first, "R", i))
	}
	_, one := providertest.Open(t, aliyun.Kind, server.Config())
	_, other := providertest.Open(t, aliyun.Kind, server.Config())
	require.Eventually(t, func() bool { return server.Left() == 0 }, time.Minute, 5*time.Millisecond)
	some, _ := one.Seen()
	rest, _ := other.Seen()
	require.Len(t, append(some.Replies, rest.Replies...), size)
}

// Opening makes no connection.
func TestOnlyAChannelToAliyunItselfHasAliyunsQueueHosts(t *testing.T) {
	for endpoint, want := range map[string]string{
		"":                      "dybaseapi.aliyuncs.com 1943695596114318.mns.cn-hangzhou.aliyuncs.com",
		"http://127.0.0.1:9000": "127.0.0.1:9000 127.0.0.1:9000",
	} {
		config, _ := json.Marshal(map[string]string{"access_key_id": "a", "access_key_secret": "b", "reply_queue": "q", "endpoint": endpoint})
		sender, err := aliyun.Kind(egress.New(egress.Anywhere)).Open(provider.Setup{Config: config})
		require.NoError(t, err)
		require.Equal(t, want, sender.Describe().OtherHosts)
	}
}
