package dispatch_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/dispatch"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

func TestALookupWaitsForTheDeadlineAndEndsAfterADay(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	queue := store.LookupQueue{Merchant: merchant, Channel: env.Channel(merchant, 1, true, channel.Limits{}).ID}
	campaign := env.Launch(merchant, 1)
	env.Answer(node, env.Round(node), deliverytest.Lost)
	env.Round(node)
	for _, wait := range []time.Duration{19 * time.Second, 25 * time.Hour} {
		require.Empty(t, env.Reports)
		env.Advance(wait)
		_, err := node.LookUp(t.Context(), queue)
		require.NoError(t, err)
		require.EqualValues(t, 1, env.Counts(campaign).Unknown)
		env.RunOutbox()
	}
	require.True(t, env.Reports[campaign.Batch].Finished)
}

func TestAnotherGatewayCannotDenyAMessage(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	queue := store.LookupQueue{Merchant: merchant, Channel: env.Channel(merchant, 1, true, channel.Limits{}).ID}
	campaign := env.Launch(merchant, 1)
	env.Answer(node, env.Round(node), deliverytest.Lost)
	env.Round(node)
	_, err := env.Channels.Change(t.Context(), merchant, queue.Channel, channel.ChannelChange{Config: map[string]any{"Gateway": "new"}})
	require.NoError(t, err)
	env.Advance(time.Minute)
	_, err = node.LookUp(t.Context(), queue)
	require.NoError(t, err)
	require.Empty(t, env.Round(node))
	require.EqualValues(t, 1, env.Counts(campaign).Unknown)
}

func TestAMessageThatIsAlwaysLostEndsInADeadLetter(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	queue := store.LookupQueue{Merchant: merchant, Channel: env.Channel(merchant, 1, true, channel.Limits{}).ID}
	campaign, attempts := env.Launch(merchant, 1), 0
	for range 40 {
		calls := env.Round(node)
		env.Answer(node, calls, deliverytest.Lost)
		env.Now, attempts = env.Now.Add(2*time.Minute), attempts+len(calls)
		_, err := node.LookUp(t.Context(), queue)
		require.NoError(t, err)
	}
	require.Equal(t, dispatch.MaxLosses, attempts)
	require.EqualValues(t, 1, env.Counts(campaign).Failed)
}

func TestOverdueReceiptsAreAskedForUntilThreeDaysArePast(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	env.ChannelOfKind(merchant, deliverytest.FakeKind, map[string]any{"BatchSize": 100, "Lookup": true, "FindsReceipts": true}, channel.Limits{})
	campaign := env.Launch(merchant, dispatch.ReceiptsPerPoll+2)
	env.Drain(node)
	env.Receipts = map[string]*provider.Receipt{deliverytest.MessageID(campaign, 1).String(): {Delivered: true}, deliverytest.MessageID(campaign, dispatch.ReceiptsPerPoll+2).String(): {Code: "X"}}
	poll := func(after time.Duration) (asked int) {
		env.Now, env.Lookups = env.Now.Add(after), 0
		env.RunUntilIdle(node.PollReceipts)
		return env.Lookups
	}
	require.Zero(t, poll(dispatch.ReceiptOverdueAfter/2))
	require.Equal(t, dispatch.ReceiptsPerPoll+2, poll(dispatch.ReceiptOverdueAfter))
	require.Equal(t, messaging.Counts{Audience: 52, Accepted: 50, Delivered: 1, Undelivered: 1}, env.Counts(campaign))
	require.Zero(t, poll(time.Minute))
	require.Equal(t, dispatch.ReceiptsPerPoll, poll(3*time.Hour))
	require.Zero(t, poll(dispatch.MaxReceiptAge))
	_, err := store.DuePoll(t.Context(), env.DB, env.Now.AddDate(1, 0, 0))
	require.ErrorIs(t, err, db.ErrNoRows)
}
