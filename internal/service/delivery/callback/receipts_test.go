package callback_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
)

func TestALongMessageIsDeliveredOnceAllItsPartsAre(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	through := w.Channel(merchant, 1, false, channel.Limits{})
	report := func(reference string, delivered bool) {
		w.Post(through, provider.Inbound{Receipts: []provider.Receipt{{Reference: reference, Delivered: delivered}}})
	}
	campaign := w.Launch(merchant, 3)
	calls := w.Round(node)
	report("a1", true) // Before the answer that says whose it is.
	w.Record(node, calls[:1], provider.Result{Outcome: provider.Accepted, References: []string{"a1", "a2"}})
	w.Record(node, calls[1:2], provider.Result{Outcome: provider.Accepted, References: []string{"b1", "b2"}})
	w.Record(node, calls[2:], provider.Result{Outcome: provider.Unknown, References: []string{"c1"}})
	report("a2", true)
	report("b1", true)
	report("c1", true)
	require.Equal(t, messaging.Counts{Audience: 3, Accepted: 2, Unknown: 1}, w.Counts(campaign))
	report("b2", false)
	_, err := w.Callbacks.MatchEarlyReceipts(t.Context(), time.Minute)
	require.NoError(t, err)
	require.Equal(t, messaging.Counts{Audience: 3, Delivered: 1, Undelivered: 1, Unknown: 1}, w.Counts(campaign))
	strays, err := w.Callbacks.Unmatched(t.Context(), merchant, through.ID, page.Request{Limit: 10})
	require.NoError(t, err)
	require.Empty(t, strays.Items)
}

func TestAReceiptFromOneSharedChannelStopsTheRetriesOnAnother(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	first := w.SharedChannel("1", channel.Limits{}, merchant)
	w.SharedChannel("2", channel.Limits{Priority: new(int64(1))}, merchant)
	w.TopUp(merchant, "3")
	campaign := w.Launch(merchant, 1)
	w.Record(node, w.Round(node), provider.Result{Outcome: provider.Unknown})
	_, err := w.Channels.Change(t.Context(), channel.Platform, first.ID, channel.ChannelChange{Limits: channel.Limits{Enabled: new(false)}})
	require.NoError(t, err)
	_, err = w.Messages.Resend(t.Context(), merchant, deliverytest.MessageID(campaign, 1), true)
	require.NoError(t, err)
	w.Advance(time.Second)
	calls := w.Round(node)
	require.Len(t, calls, 1)

	w.Post(first, provider.Inbound{Receipts: []provider.Receipt{{ID: deliverytest.MessageID(campaign, 1).String(), Delivered: true}}})
	w.Answer(node, calls, provider.NotTaken)
	require.Empty(t, w.Drain(node))
	require.Equal(t, messaging.Counts{Audience: 1, Delivered: 1}, w.Counts(campaign))
	require.Equal(t, [3]string{"1.00", "0.00", "2.00"}, w.Wallet(merchant), "the unknown that was resent, and the message")
}
