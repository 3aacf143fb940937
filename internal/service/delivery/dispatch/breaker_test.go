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

func TestAChannelsHealthFollowsItsLastCallOnAnyNode(t *testing.T) {
	w, first := deliverytest.Start(t)
	merchant, second := w.Merchant(), w.Node()
	gateway := w.Channel(merchant, 1, false, channel.Limits{MaxInFlight: new(int64(1))})
	w.Launch(merchant, 10)
	failingSinceAfter := func(node *dispatch.Dispatcher, outcome provider.Outcome) time.Time {
		w.Advance(dispatch.MaxFaultPause)
		calls := w.Round(node)
		require.Len(t, calls, 1)
		w.Answer(node, calls, outcome)
		_, err := node.Round(t.Context(), false)
		require.NoError(t, err)
		shown, err := w.Channels.Get(t.Context(), merchant, gateway.ID)
		require.NoError(t, err)
		return shown.FailingSince
	}

	require.Zero(t, failingSinceAfter(second, provider.Accepted))
	require.NotZero(t, failingSinceAfter(first, provider.NotTaken))
	require.Zero(t, failingSinceAfter(second, provider.Accepted), "it works, though this node never saw it fail")
	again := failingSinceAfter(first, provider.NotTaken)
	require.Equal(t, w.Now, again, "it fails anew, though this node never saw it work")
	require.Equal(t, again, failingSinceAfter(second, provider.NotTaken), "a fault dates from the first node that saw it")
}
