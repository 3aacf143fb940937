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
	w, node := deliverytest.Start(t)
	merchant, other := w.Merchant(), w.Node()
	w.ChannelOfKind(merchant, deliverytest.FakeKind, map[string]any{"BatchSize": 1, "CountsParts": true},
		channel.Limits{RatePerSecond: new(20.0), MaxInFlight: new(int64(1000))})
	w.Launch(merchant, 100)
	var parts int64
	for range 40 {
		w.Advance(50 * time.Millisecond)
		for _, c := range append(w.Round(node), w.Round(other)...) {
			parts += c.Messages[0].Parts
		}
	}
	require.InDelta(t, 41, parts, 1)
}

func TestABusyChannelIsNotFailing(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	busy := w.Channel(merchant, 1, false, channel.Limits{RetryDelaysMS: []int64{}})
	w.Channel(merchant, 1, false, channel.Limits{Priority: new(int64(1))})
	campaign := w.Launch(merchant, 1)
	throttle := func(calls []*dispatch.Call) {
		require.Len(t, calls, 1)
		require.Equal(t, busy.ID, calls[0].Claim().Channel)
		calls[0].Answer.Busy = true
		w.Answer(node, calls, provider.NotTaken)
		_, err := node.Round(t.Context(), false)
		require.NoError(t, err)
	}
	throttle(w.Round(node))
	throttle(w.Round(node))
	require.Empty(t, w.Round(node), "one that is throttled again steps aside")
	shown, err := w.Channels.Get(t.Context(), merchant, busy.ID)
	require.NoError(t, err)
	require.Zero(t, shown.FailingSince)
	w.Drain(node)
	require.EqualValues(t, 1, w.Counts(campaign).Accepted)
}
