package dispatch_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/dispatch"
)

func TestTheRateCountsPartsWhereEachIsSubmitted(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant, other := env.Merchant(), env.NewDispatcher()
	env.ChannelOfKind(merchant, deliverytest.FakeKind, map[string]any{"BatchSize": 1, "CountsParts": true},
		channel.Limits{RatePerSecond: new(20.0), MaxInFlight: new(int64(1000))})
	env.Launch(merchant, 100)
	var parts int64
	for range 40 {
		env.Advance(50 * time.Millisecond)
		for _, c := range append(env.Round(node), env.Round(other)...) {
			parts += c.Messages[0].Parts
		}
	}
	require.InDelta(t, 41, parts, 1)
}

func TestABusyChannelIsNotFailing(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	busy := env.Channel(merchant, 1, false, channel.Limits{RetryDelaysMS: []int64{}})
	env.Channel(merchant, 1, false, channel.Limits{Priority: new(int64(1))})
	campaign := env.Launch(merchant, 1)
	throttle := func(calls []*dispatch.Call) {
		require.Len(t, calls, 1)
		require.Equal(t, busy.ID, calls[0].Claim().Channel)
		calls[0].Answer.Busy = true
		env.Answer(node, calls, provider.NotTaken)
		_, err := node.Round(t.Context(), false)
		require.NoError(t, err)
	}
	throttle(env.Round(node))
	throttle(env.Round(node))
	require.Empty(t, env.Round(node), "one that is throttled again is postponed")
	shown, err := env.Channels.Get(t.Context(), merchant, busy.ID)
	require.NoError(t, err)
	require.Zero(t, shown.FailingSince)
	env.Drain(node)
	require.EqualValues(t, 1, env.Counts(campaign).Accepted)
}
