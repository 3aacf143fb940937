package consent_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

func TestACustomerErasedDuringStagingIsNotWrittenTo(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	w.Channel(merchant, 10, false, channel.Limits{})
	campaign := messaging.Command{Merchant: merchant, Batch: w.Begin(merchant, time.Time{}), Revision: 1, State: messaging.BatchOpen}
	require.NoError(t, w.Batches.Stage(t.Context(), merchant, campaign.Batch, 0, deliverytest.Recipients(0, 2)))
	require.NoError(t, w.Consent.Forget(t.Context(), merchant, deliverytest.Number(1)))
	require.NoError(t, w.Consent.Forget(t.Context(), merchant, deliverytest.Number(3)))
	require.NoError(t, w.Batches.Stage(t.Context(), merchant, campaign.Batch, 2, deliverytest.Recipients(2, 4)))
	require.NoError(t, w.Batches.Apply(t.Context(), campaign))

	require.Equal(t, 2, deliverytest.Size(w.Round(node)))
	require.Equal(t, messaging.Counts{Audience: 4, Sending: 2, Cancelled: 2}, w.Counts(campaign))
	left, err := db.All(t.Context(), w.DB, db.Column[string], "SELECT recipient FROM messages WHERE recipient IS NOT NULL ORDER BY seq")
	require.NoError(t, err)
	require.Equal(t, []string{string(deliverytest.Number(0)), string(deliverytest.Number(2))}, left)
}

func TestANumberErasedDuringItsCallDoesNotComeBack(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	shared := w.SharedChannel("0", channel.Limits{}, merchant)
	_, err := w.Channels.Change(t.Context(), merchant, w.StaffChannel(merchant, "webhook").ID,
		channel.ChannelChange{Limits: channel.Limits{Events: []messaging.Event{messaging.CampaignOutcome}}})
	require.NoError(t, err)
	campaign := w.Launch(merchant, 1)
	calls := w.Round(node)
	require.NoError(t, w.Consent.Forget(t.Context(), merchant, deliverytest.Number(0)))
	w.Record(node, calls, provider.Result{Outcome: provider.Accepted})

	require.Equal(t, messaging.Counts{Audience: 1, Accepted: 1}, w.Counts(campaign))
	events, err := store.MessagesTo(t.Context(), w.DB, merchant, deliverytest.Number(0))
	require.NoError(t, err)
	require.Empty(t, events)
	contacts, err := store.Contacts(t.Context(), w.DB, shared.ID, deliverytest.Number(0))
	require.NoError(t, err)
	require.Empty(t, contacts)
}
