//go:build peers

package tencent_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi/smsapitest"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
)

func TestPeerSDKPullsWithTheSameRequests(t *testing.T) {
	ours, theirs := tencenttest.StartPulls(t), tencenttest.StartPulls(t)
	theirs.AddReply(first, "R", time.Now())
	puller, inbox := providertest.OpenIdle(t, tencent.Kind, ours.Config())
	_, code := puller.TryPulls(t.Context(), inbox)
	require.Empty(t, code+puller.(provider.ReplyFinder).FindReplies(t.Context(), first).Code)
	begin := ours.Calls()[2].Body.(object)["BeginTime"]

	var read []object
	smsapitest.RunSDK(t, "tencent.js", object{"config": theirs.Config(), "calls": [][2]any{
		{"PullSmsReplyStatus", object{"SmsSdkAppId": tencenttest.AppID, "Limit": 100}},
		{"PullSmsSendStatus", object{"SmsSdkAppId": tencenttest.AppID, "Limit": 100}},
		{"PullSmsReplyStatusByPhoneNumber", object{"SmsSdkAppId": tencenttest.AppID, "PhoneNumber": first, "BeginTime": begin, "Offset": 0, "Limit": 100}},
	}}, &read)
	require.Equal(t, theirs.Calls(), ours.Calls(), read)
	require.Len(t, read[0]["PullSmsReplyStatusSet"], 1)
	require.Equal(t, read[0], read[2])
}
