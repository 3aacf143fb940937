package ledger_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
)

func TestAReceiptFromOneSharedChannelStopsTheRetriesOnAnother(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	first := env.SharedChannel("1", channel.Limits{}, merchant)
	env.SharedChannel("2", channel.Limits{Priority: new(int64(1))}, merchant)
	env.TopUp(merchant, "3")
	campaign := env.Launch(merchant, 1)
	env.Record(node, env.Round(node), provider.Result{Outcome: provider.Unknown})
	_, err := env.Channels.Change(t.Context(), channel.Platform, first.ID, channel.ChannelChange{Limits: channel.Limits{Enabled: new(false)}})
	require.NoError(t, err)
	_, err = env.Messages.Resend(t.Context(), merchant, deliverytest.MessageID(campaign, 1), true)
	require.NoError(t, err)
	env.Advance(time.Second)
	calls := env.Round(node)
	require.Len(t, calls, 1)

	env.Post(first, provider.Inbound{Receipts: []provider.Receipt{{ID: deliverytest.MessageID(campaign, 1).String(), Delivered: true}}})
	env.Answer(node, calls, provider.NotTaken)
	require.Empty(t, env.Drain(node))
	require.Equal(t, messaging.Counts{Audience: 1, Delivered: 1}, env.Counts(campaign))
	require.Equal(t, [3]string{"1.00", "0.00", "2.00"}, env.Wallet(merchant), "the unknown that was resent, and the message")
}
