package callback_test

import (
	"testing"
	"time"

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

func TestAReplyGoesToTheMerchantWhoseMessageIsKnownToHaveLeft(t *testing.T) {
	env, node := deliverytest.Start(t)
	first, later := env.Merchant(), env.Merchant()
	shared := env.SharedChannel("0", channel.Limits{}, first, later)
	campaign := env.Launch(first, 1)
	calls := env.Round(node)
	env.Post(shared, provider.Inbound{Receipts: []provider.Receipt{{ID: deliverytest.MessageID(campaign, 1).String()}}}) // It overtakes the answer.
	env.Answer(node, calls, provider.Accepted)
	env.Advance(time.Second)
	env.Launch(later, 1)
	require.Len(t, env.Round(node), 1)

	env.Post(shared, provider.Inbound{Replies: []provider.Reply{{From: string(deliverytest.Number(0)), Text: "TD"}}})
	require.Equal(t, []string{"TD"}, env.Replies(first))
	require.Empty(t, env.Replies(later))
	require.Contains(t, env.Blacklist(first), deliverytest.Number(0))
	require.Contains(t, env.Blacklist(later), deliverytest.Number(0))
}
