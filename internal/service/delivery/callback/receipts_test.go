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
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	through := env.Channel(merchant, 1, false, channel.Limits{})
	report := func(reference string, delivered bool) {
		env.Post(through, provider.Inbound{Receipts: []provider.Receipt{{Reference: reference, Delivered: delivered}}})
	}
	campaign := env.Launch(merchant, 3)
	calls := env.Round(node)
	report("a1", true) // This receipt arrives before the call's answer gives its reference.
	env.Record(node, calls[:1], provider.Result{Outcome: provider.Accepted, References: []string{"a1", "a2"}})
	env.Record(node, calls[1:2], provider.Result{Outcome: provider.Accepted, References: []string{"b1", "b2"}})
	env.Record(node, calls[2:], provider.Result{Outcome: provider.Unknown, References: []string{"c1"}})
	report("a2", true)
	report("b1", true)
	report("c1", true)
	require.Equal(t, messaging.Counts{Audience: 3, Accepted: 2, Unknown: 1}, env.Counts(campaign))
	report("b2", false)
	_, err := env.Callbacks.MatchEarlyReceipts(t.Context(), time.Minute)
	require.NoError(t, err)
	require.Equal(t, messaging.Counts{Audience: 3, Delivered: 1, Undelivered: 1, Unknown: 1}, env.Counts(campaign))
	unmatched, err := env.Callbacks.Unmatched(t.Context(), merchant, through.ID, page.Request{Limit: 10})
	require.NoError(t, err)
	require.Empty(t, unmatched.Items)
}
