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
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	queue := store.LookupQueue{Merchant: merchant, Channel: w.Channel(merchant, 1, true, channel.Limits{}).ID}
	campaign := w.Launch(merchant, 1)
	w.Answer(node, w.Round(node), deliverytest.Lost)
	w.Round(node)
	for _, wait := range []time.Duration{19 * time.Second, 25 * time.Hour} {
		require.Empty(t, w.Reports)
		w.Advance(wait)
		_, err := node.LookUp(t.Context(), queue)
		require.NoError(t, err)
		require.EqualValues(t, 1, w.Counts(campaign).Unknown)
		w.RunOutbox()
	}
	require.True(t, w.Reports[campaign.Batch].Finished)
}

func TestAnotherGatewayCannotDenyAMessage(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	queue := store.LookupQueue{Merchant: merchant, Channel: w.Channel(merchant, 1, true, channel.Limits{}).ID}
	campaign := w.Launch(merchant, 1)
	w.Answer(node, w.Round(node), deliverytest.Lost)
	w.Round(node)
	_, err := w.Channels.Change(t.Context(), merchant, queue.Channel, channel.ChannelChange{Config: map[string]any{"Gateway": "new"}})
	require.NoError(t, err)
	w.Advance(time.Minute)
	_, err = node.LookUp(t.Context(), queue)
	require.NoError(t, err)
	require.Empty(t, w.Round(node))
	require.EqualValues(t, 1, w.Counts(campaign).Unknown)
}

func TestAMessageThatIsAlwaysLostEndsInADeadLetter(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	queue := store.LookupQueue{Merchant: merchant, Channel: w.Channel(merchant, 1, true, channel.Limits{}).ID}
	campaign, attempts := w.Launch(merchant, 1), 0
	for range 40 {
		calls := w.Round(node)
		w.Answer(node, calls, deliverytest.Lost)
		w.Now, attempts = w.Now.Add(2*time.Minute), attempts+len(calls)
		_, err := node.LookUp(t.Context(), queue)
		require.NoError(t, err)
	}
	require.Equal(t, dispatch.MaxLosses, attempts)
	require.EqualValues(t, 1, w.Counts(campaign).Failed)
}

func TestOverdueReceiptsAreAskedForUntilThreeDaysArePast(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	w.ChannelOfKind(merchant, deliverytest.FakeKind, map[string]any{"BatchSize": 100, "Lookup": true, "FindsReceipts": true}, channel.Limits{})
	campaign := w.Launch(merchant, dispatch.ReceiptsPerPoll+2)
	w.Drain(node)
	w.Receipts = map[string]*provider.Receipt{deliverytest.MessageID(campaign, 1).String(): {Delivered: true}, deliverytest.MessageID(campaign, dispatch.ReceiptsPerPoll+2).String(): {Code: "X"}}
	poll := func(after time.Duration) (asked int) {
		w.Now, w.Asked = w.Now.Add(after), 0
		w.Finish(node.PollReceipts)
		return w.Asked
	}
	require.Zero(t, poll(dispatch.ReceiptOverdueAfter/2))
	require.Equal(t, dispatch.ReceiptsPerPoll+2, poll(dispatch.ReceiptOverdueAfter))
	require.Equal(t, messaging.Counts{Audience: 52, Accepted: 50, Delivered: 1, Undelivered: 1}, w.Counts(campaign))
	require.Zero(t, poll(time.Minute))
	require.Equal(t, dispatch.ReceiptsPerPoll, poll(3*time.Hour))
	require.Zero(t, poll(dispatch.MaxReceiptAge))
	_, err := store.DuePoll(t.Context(), w.DB, w.Now.AddDate(1, 0, 0))
	require.ErrorIs(t, err, db.ErrNoRows)
}
