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
	env, first := deliverytest.Start(t)
	merchant, second := env.Merchant(), env.NewDispatcher()
	gateway := env.Channel(merchant, 1, false, channel.Limits{MaxInFlight: new(int64(1))})
	env.Launch(merchant, 10)
	failingSinceAfter := func(node *dispatch.Dispatcher, outcome provider.Outcome) time.Time {
		env.Advance(dispatch.MaxFaultPause)
		calls := env.Round(node)
		require.Len(t, calls, 1)
		env.Answer(node, calls, outcome)
		_, err := node.Round(t.Context(), false)
		require.NoError(t, err)
		shown, err := env.Channels.Get(t.Context(), merchant, gateway.ID)
		require.NoError(t, err)
		return shown.FailingSince
	}

	require.Zero(t, failingSinceAfter(second, provider.Accepted))
	require.NotZero(t, failingSinceAfter(first, provider.NotTaken))
	require.Zero(t, failingSinceAfter(second, provider.Accepted), "it works, though this node never saw it fail")
	again := failingSinceAfter(first, provider.NotTaken)
	require.Equal(t, env.Now, again, "it fails anew, though this node never saw it work")
	require.Equal(t, again, failingSinceAfter(second, provider.NotTaken), "a fault dates from the first node that saw it")
}
