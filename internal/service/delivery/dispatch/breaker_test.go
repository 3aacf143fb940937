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

func TestRoundsThatOverlapSendOneProbeBetweenThem(t *testing.T) {
	env, node := deliverytest.Start(t)
	if env.DB.MaxWriters() == 1 {
		t.Skip("rounds never overlap on SQLite")
	}
	first, second := env.Merchant(), env.Merchant()
	env.SharedChannel("0", channel.Limits{}, first, second)
	env.Launch(first, 1)
	env.Answer(node, env.Round(node), provider.NotTaken)
	require.Empty(t, env.Round(node))
	env.Advance(dispatch.MaxFaultPause)

	var probes []*dispatch.Call
	delays := node.RetryDelays
	node.RetryDelays = func() []time.Duration { // A round asks for them after it has read the breaker.
		node.RetryDelays = delays
		env.Launch(second, 1)
		probes = env.Round(node)
		return delays()
	}
	probe := env.Round(node)
	require.Len(t, probe, 1)
	require.Empty(t, probes)

	env.Answer(node, probe, provider.Accepted)
	require.Len(t, append(env.Round(node), env.Round(node)...), 1)
}
