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
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	env.Channel(merchant, 10, false, channel.Limits{})
	campaign := messaging.Command{Merchant: merchant, Batch: env.Begin(merchant, time.Time{}), Revision: 1, State: messaging.BatchOpen}
	require.NoError(t, env.Batches.Stage(t.Context(), merchant, campaign.Batch, 0, deliverytest.Recipients(0, 2)))
	require.NoError(t, env.Consent.Forget(t.Context(), merchant, deliverytest.Number(1)))
	require.NoError(t, env.Consent.Forget(t.Context(), merchant, deliverytest.Number(3)))
	require.NoError(t, env.Batches.Stage(t.Context(), merchant, campaign.Batch, 2, deliverytest.Recipients(2, 4)))
	require.NoError(t, env.Batches.Apply(t.Context(), campaign))

	require.Equal(t, 2, deliverytest.CountMessages(env.Round(node)))
	require.Equal(t, messaging.Counts{Audience: 4, Sending: 2, Cancelled: 2}, env.Counts(campaign))
	left, err := db.All(t.Context(), env.DB, db.Column[string], "SELECT recipient FROM messages WHERE recipient IS NOT NULL ORDER BY seq")
	require.NoError(t, err)
	require.Equal(t, []string{string(deliverytest.Number(0)), string(deliverytest.Number(2))}, left)
}

func TestANumberErasedDuringItsCallDoesNotComeBack(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	shared := env.SharedChannel("0", channel.Limits{}, merchant)
	_, err := env.Channels.Change(t.Context(), merchant, env.StaffChannel(merchant, "webhook").ID,
		channel.ChannelChange{Limits: channel.Limits{Events: []messaging.Event{messaging.CampaignOutcome}}})
	require.NoError(t, err)
	campaign := env.Launch(merchant, 1)
	calls := env.Round(node)
	require.NoError(t, env.Consent.Forget(t.Context(), merchant, deliverytest.Number(0)))
	env.Record(node, calls, provider.Result{Outcome: provider.Accepted})

	require.Equal(t, messaging.Counts{Audience: 1, Accepted: 1}, env.Counts(campaign))
	events, err := store.MessagesTo(t.Context(), env.DB, merchant, deliverytest.Number(0))
	require.NoError(t, err)
	require.Empty(t, events)
	contacts, err := store.Contacts(t.Context(), env.DB, shared.ID, deliverytest.Number(0))
	require.NoError(t, err)
	require.Empty(t, contacts)
}
