package callback_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

func waitingFor(t *testing.T, env *deliverytest.Env, campaign messaging.Command) messaging.Reason {
	progress, err := env.Batches.Progress(t.Context(), campaign.Merchant, []ident.ID{campaign.Batch})
	require.NoError(t, err)
	return progress[0].WaitingFor
}

func getChannel(t *testing.T, env *deliverytest.Env, owner ident.Merchant, id ident.ID) channel.Channel {
	c, err := env.Channels.Get(t.Context(), owner, id)
	require.NoError(t, err)
	return c
}

// sendOnly is the configuration of a channel on the same application, which pulls nothing.
func sendOnly(tencent *tencenttest.Pulls) map[string]any {
	config := tencent.Config()
	config["pull_replies"], config["pull_receipts"] = false, false
	return config
}

func TestMarketingOnTheAccountWaitsUntilALostOptOutIsFound(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant, other, tencent := env.Merchant(), env.Merchant(), tencenttest.StartPulls(t)
	pull := env.Puller(env.ChannelOfKind(merchant, "tencent", tencent.Config(), channel.Limits{Enabled: new(false)}).ID)
	sends := env.ChannelOfKind(merchant, "tencent", sendOnly(tencent), channel.Limits{})
	env.Channel(merchant, 1, false, channel.Limits{Priority: new(int64(1))})
	env.Channel(other, 1, false, channel.Limits{})
	env.LaunchTo(merchant, deliverytest.Number(1))
	env.Drain(node)

	tencent.AddReply(string(deliverytest.Number(1)), "R", env.Now)
	tencent.LoseNextResponse(tencenttest.PullReplies)
	require.NotEmpty(t, pull())
	env.RunUntilIdle(env.Callbacks.Recheck) // The recheck is not due yet.
	campaign := env.LaunchTo(merchant, deliverytest.Number(1), deliverytest.Number(2))
	require.Empty(t, env.Drain(node), "nor does it go by the spare channel")
	require.Equal(t, messaging.Rechecking, waitingFor(t, env, campaign))
	require.True(t, getChannel(t, env, merchant, sends.ID).Recheck.HoldsMarketing)
	env.SendCode(merchant)
	env.Launch(other, 1)
	require.Len(t, env.Drain(node), 2, "a code, and another merchant's campaign")

	env.Advance(time.Minute)
	env.RunUntilIdle(env.Callbacks.Recheck)
	env.Drain(node)
	require.Equal(t, messaging.Counts{Audience: 2, Accepted: 1, Suppressed: 1}, env.Counts(campaign))
	require.Nil(t, getChannel(t, env, merchant, sends.ID).Recheck)
}

func TestLossAfterLossHoldsMarketingFor15MinutesInAll(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant, tencent := env.Merchant(), tencenttest.StartPulls(t)
	id := env.ChannelOfKind(merchant, "tencent", tencent.Config(), channel.Limits{}).ID
	crash := func() {
		require.NoError(t, store.AddOpenPull(t.Context(), env.DB, ident.New(), store.Pull{Channel: id}, env.Now.Add(time.Minute)))
		require.NoError(t, env.Callbacks.SuspectOpenPulls(t.Context()))
	}
	campaign := env.Launch(merchant, 1)
	crash()
	for range 3 {
		require.Empty(t, env.Round(node))
		env.Advance(5 * time.Minute)
		crash()
		env.RunUntilIdle(env.Callbacks.Recheck)
	}
	require.Empty(t, waitingFor(t, env, campaign))
	require.Len(t, env.Drain(node), 1)
	require.False(t, getChannel(t, env, merchant, id).Recheck.HoldsMarketing)
}

func TestNeitherAnOpenPullNorARecheckThatKeepsFailingHoldsMarketing(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant, tencent := env.Merchant(), tencenttest.StartPulls(t)
	id := env.ChannelOfKind(merchant, "tencent", tencent.Config(), channel.Limits{}).ID
	require.NoError(t, store.AddOpenPull(t.Context(), env.DB, ident.New(), store.Pull{Channel: id}, env.Now.Add(time.Minute)))
	env.RunUntilIdle(env.Callbacks.Recheck)
	env.LaunchTo(merchant, deliverytest.Number(1))
	require.Len(t, env.Drain(node), 1)

	tencent.RefusePulls(tencenttest.PullByNumber, "UnauthorizedOperation")
	env.Advance(time.Minute)
	env.RunUntilIdle(env.Callbacks.Recheck)
	env.LaunchTo(merchant, deliverytest.Number(2))
	require.Empty(t, env.Round(node), "the fault may pass")
	env.Advance(time.Minute)
	env.RunUntilIdle(env.Callbacks.Recheck)
	require.Len(t, env.Drain(node), 1)
	require.Equal(t, "UnauthorizedOperation", getChannel(t, env, merchant, id).Recheck.FailureCode)
}
