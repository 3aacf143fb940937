//go:build peers

package aliyun_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/aliyun"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun/aliyuntest"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi/smsapitest"
)

// The fake records a request only if its signature is right, for the token and for the queue alike.
func TestPeerSDKPullsWithTheSameRequests(t *testing.T) {
	ours, theirs := aliyuntest.StartQueues(t), aliyuntest.StartQueues(t)
	for _, server := range []*aliyuntest.Queues{ours, theirs} {
		server.Add(aliyuntest.ReplyQueue, aliyuntest.Reply(first, awkward, 1))
		server.Add(aliyuntest.ReplyQueue, aliyuntest.Reply(second, "R", 2))
		server.Add(aliyuntest.ReportQueue, []byte(`[{"phone_number": "13800138000", "success": true, "out_id": "label"}]`))
	}
	puller, inbox := providertest.OpenIdle(t, aliyun.Kind, ours.Config())
	_, code := puller.TryPulls(t.Context(), inbox)
	require.Empty(t, code)

	var read []object
	smsapitest.RunSDK(t, "aliyun-queues.js", object{"config": theirs.Config(), "calls": [][2]any{
		{"token", object{"MessageType": "SmsUp", "QueueName": aliyuntest.ReplyQueue}},
		{"drain", object{"type": "SmsUp", "queue": aliyuntest.ReplyQueue}},
		{"token", object{"MessageType": "SmsReport", "QueueName": aliyuntest.ReportQueue}},
		{"drain", object{"type": "SmsReport", "queue": aliyuntest.ReportQueue}},
	}}, &read)
	calls := theirs.QueueCalls()
	require.Len(t, calls, 8, read)
	// To drain, the SDK fetches a token of its own, without the queue's name that Aliyun's later demos add.
	unnamed := slices.DeleteFunc(slices.Clone(calls), func(c smsapitest.Call) bool { return c.Action != "GET token" || c.Query.Has("QueueName") })
	require.Len(t, unnamed, 2)
	require.Subset(t, calls[0].Query, unnamed[0].Query)
	require.Equal(t, slices.Concat(calls[:1], calls[2:5], calls[6:]), ours.QueueCalls())
	require.Equal(t, awkward, read[1]["items"].([]any)[0].(object)["content"])
	require.Zero(t, theirs.Left()+ours.Left())
}

func TestPeerSDKGetsNoTokenWithAWrongSecret(t *testing.T) {
	config := aliyuntest.StartQueues(t).Config()
	config["access_key_secret"] = "wrong"
	var read []object
	smsapitest.RunSDK(t, "aliyun-queues.js", object{"config": config, "calls": [][2]any{{"token", object{"MessageType": "SmsUp"}}}}, &read)
	require.Equal(t, []object{{"refused": "SignatureDoesNotMatch"}}, read)
}
