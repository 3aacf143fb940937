package dispatch_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/dispatch"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

func TestMerchantsTakeTurns(t *testing.T) {
	env, node := deliverytest.Start(t)
	var merchants []ident.Merchant
	for range 3 {
		merchant := env.Merchant()
		env.Channel(merchant, 1000, false, channel.Limits{})
		env.Launch(merchant, dispatch.MessagesPerBatch+1)
		merchants = append(merchants, merchant)
	}
	first := env.Round(node)
	if env.DB.MaxWriters() > 1 {
		require.Equal(t, 3*dispatch.MessagesPerBatch, deliverytest.CountMessages(first), "each merchant has a round of its own")
		return
	}
	require.Equal(t, dispatch.MessagesPerRound, deliverytest.CountMessages(first))
	require.Equal(t, merchants[2], env.Round(node)[0].Claim().Merchant, "the one that has waited goes before those with more to send")
}

func TestTheRateHoldsAcrossNodes(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant, other := env.Merchant(), env.NewDispatcher()
	env.Channel(merchant, 100, false, channel.Limits{RatePerSecond: new(50.0), MaxInFlight: new(int64(1000))})
	env.Launch(merchant, 200)
	sent := deliverytest.CountMessages(env.Round(node))
	require.LessOrEqual(t, sent, 3, "no burst at the start")
	for range 100 {
		env.Advance(20 * time.Millisecond)
		sent += deliverytest.CountMessages(env.Round(node)) + deliverytest.CountMessages(env.Round(other))
	}
	require.InDelta(t, 102, sent, 1)
}

func TestABrokenGatewayCostsFewMessages(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	env.Channel(merchant, 1, false, channel.Limits{MaxInFlight: new(int64(8))})
	campaign := env.Launch(merchant, 100)
	for range 125 {
		env.Answer(node, env.Round(node), deliverytest.Lost)
		env.Advance(time.Second)
	}
	require.EqualValues(t, 8+6, env.Counts(campaign).Unknown, "one window, and a probe after 1, 2, 4, 8, 16 and 32 seconds")

	env.Advance(time.Minute)
	for range 15 {
		env.Answer(node, env.Round(node), provider.Accepted)
	}
	require.Equal(t, messaging.Counts{Audience: 100, Accepted: 86, Unknown: 14}, env.Counts(campaign))
}

func TestAnOutageUsesNoRetriesAndHonoursRetryAfter(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant(policy.MarketingCap{Count: 1, Hours: 24})
	env.Channel(merchant, 1, false, channel.Limits{})
	campaign := env.Launch(merchant, 1)
	for range 10 {
		calls := env.Round(node)
		require.Len(t, calls, 1)
		calls[0].Answer.RetryAfter = 30 * time.Second
		env.Answer(node, calls, provider.NotTaken)
		env.Advance(29 * time.Second)
		require.Empty(t, env.Round(node))
		env.Advance(2 * time.Second)
	}
	env.Answer(node, env.Round(node), provider.Accepted)
	env.Round(node)
	require.Equal(t, messaging.Counts{Audience: 1, Accepted: 1}, env.Counts(campaign))
}

func TestAStalledNodeNeverRequeues(t *testing.T) {
	env, stalled := deliverytest.Start(t)
	merchant, other := env.Merchant(), env.NewDispatcher()
	env.Channel(merchant, 1, false, channel.Limits{})
	campaign := env.Launch(merchant, 3)
	calls := env.Round(stalled)
	for i, outcome := range []provider.Outcome{provider.Retry, provider.Accepted, provider.Rejected} {
		env.Arrive(calls[i], outcome)
	}
	env.Advance(time.Minute)
	_, err := other.RecoverClaims(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, 3, env.Counts(campaign).Unknown)

	stalled.Collect(calls)
	require.Empty(t, env.Round(stalled))
	require.Equal(t, messaging.Counts{Audience: 3, Unknown: 1, Accepted: 1, Failed: 1}, env.Counts(campaign))
}

func TestBatchesWithNoRoomDoNotCrowdOutAnotherMerchant(t *testing.T) {
	env, node := deliverytest.Start(t)
	blocked, other := env.Merchant(), env.Merchant()
	env.Channel(blocked, 1, false, channel.Limits{MaxInFlight: new(int64(1))})
	for range 2 * dispatch.BatchesPerRound {
		env.SendCode(blocked)
	}
	env.Channel(other, 10, false, channel.Limits{})
	env.Launch(other, 10)
	require.Equal(t, 1+10, deliverytest.CountMessages(env.Round(node)))
	for range 2 * dispatch.BatchesPerRound / dispatch.BatchesPerMerchant {
		env.Round(node)
	}
	require.Zero(t, node.Awake(), "each waits after one turn")
}

func TestOneThrottledCodeDoesNotStopItsChannel(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	env.Channel(merchant, 1, false, channel.Limits{})
	env.SendCode(merchant)
	env.Answer(node, env.Round(node), provider.NotTaken)
	campaign := env.Launch(merchant, 30)
	for range 30 {
		for _, c := range env.Round(node) {
			env.Answer(node, []*dispatch.Call{c}, map[bool]provider.Outcome{true: provider.Accepted, false: provider.NotTaken}[c.Claim().Batch == campaign.Batch])
		}
		env.Advance(dispatch.PollInterval / 2)
	}
	require.EqualValues(t, 30, env.Counts(campaign).Accepted)
}
