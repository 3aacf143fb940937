package callback_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
)

func TestAReplyOnASharedChannelFindsAMessageThatIsStillSending(t *testing.T) {
	for _, from := range []string{string(deliverytest.Number(0)), "139****0000"} {
		t.Run(from, func(t *testing.T) { replyWhileSending(t, from) })
	}
}

func replyWhileSending(t *testing.T, from string) {
	env, node := deliverytest.Start(t)
	marketer, other := env.Merchant(), env.Merchant()
	shared := env.SharedChannel("0", channel.Limits{}, marketer, other)
	env.Launch(marketer, 1)
	env.LaunchTo(other, deliverytest.Number(1))
	require.Len(t, env.Round(node), 2)

	env.Post(shared, provider.Inbound{Replies: []provider.Reply{{From: from, Text: "TD"}}})
	require.Equal(t, []string{"TD"}, env.Replies(marketer))
	require.Contains(t, env.Blacklist(marketer), deliverytest.Number(0))
	require.Empty(t, env.Replies(other))
	require.Empty(t, env.Blacklist(other))
}
