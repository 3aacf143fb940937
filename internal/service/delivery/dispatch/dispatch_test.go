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
	w, node := deliverytest.Start(t)
	var merchants []ident.Merchant
	for range 3 {
		merchant := w.Merchant()
		w.Channel(merchant, 1000, false, channel.Limits{})
		w.Launch(merchant, dispatch.MessagesPerBatch+1)
		merchants = append(merchants, merchant)
	}
	first := w.Round(node)
	require.Equal(t, dispatch.MessagesPerRound, deliverytest.Size(first))
	require.Equal(t, merchants[2], w.Round(node)[0].Claim().Merchant, "the one that has waited goes before those with more to send")
}

func TestTheRateHoldsAcrossNodes(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant, other := w.Merchant(), w.Node()
	w.Channel(merchant, 100, false, channel.Limits{RatePerSecond: new(50.0), MaxInFlight: new(int64(1000))})
	w.Launch(merchant, 200)
	sent := deliverytest.Size(w.Round(node))
	require.LessOrEqual(t, sent, 3, "no burst at the start")
	for range 100 {
		w.Advance(20 * time.Millisecond)
		sent += deliverytest.Size(w.Round(node)) + deliverytest.Size(w.Round(other))
	}
	require.InDelta(t, 102, sent, 1)
}

func TestABrokenGatewayCostsFewMessages(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	w.Channel(merchant, 1, false, channel.Limits{MaxInFlight: new(int64(8))})
	campaign := w.Launch(merchant, 100)
	for range 125 {
		w.Answer(node, w.Round(node), deliverytest.Lost)
		w.Advance(time.Second)
	}
	require.EqualValues(t, 8+6, w.Counts(campaign).Unknown, "one window, and a probe after 1, 2, 4, 8, 16 and 32 seconds")

	w.Advance(time.Minute)
	for range 15 {
		w.Answer(node, w.Round(node), provider.Accepted)
	}
	require.Equal(t, messaging.Counts{Audience: 100, Accepted: 86, Unknown: 14}, w.Counts(campaign))
}

func TestAnOutageUsesNoRetriesAndHonoursRetryAfter(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant(policy.MarketingCap{Count: 1, Hours: 24})
	w.Channel(merchant, 1, false, channel.Limits{})
	campaign := w.Launch(merchant, 1)
	for range 10 {
		calls := w.Round(node)
		require.Len(t, calls, 1)
		calls[0].Answer.RetryAfter = 30 * time.Second
		w.Answer(node, calls, provider.NotTaken)
		w.Advance(29 * time.Second)
		require.Empty(t, w.Round(node))
		w.Advance(2 * time.Second)
	}
	w.Answer(node, w.Round(node), provider.Accepted)
	w.Round(node)
	require.Equal(t, messaging.Counts{Audience: 1, Accepted: 1}, w.Counts(campaign))
}

func TestAStalledNodeNeverRequeues(t *testing.T) {
	w, stalled := deliverytest.Start(t)
	merchant, other := w.Merchant(), w.Node()
	w.Channel(merchant, 1, false, channel.Limits{})
	campaign := w.Launch(merchant, 3)
	calls := w.Round(stalled)
	for i, outcome := range []provider.Outcome{provider.Retry, provider.Accepted, provider.Rejected} {
		w.Arrive(calls[i], outcome)
	}
	w.Advance(time.Minute)
	_, err := other.RecoverClaims(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, 3, w.Counts(campaign).Unknown)

	stalled.Collect(calls)
	require.Empty(t, w.Round(stalled))
	require.Equal(t, messaging.Counts{Audience: 3, Unknown: 1, Accepted: 1, Failed: 1}, w.Counts(campaign))
}

func TestBatchesWithNoRoomDoNotCrowdOutAnotherMerchant(t *testing.T) {
	w, node := deliverytest.Start(t)
	blocked, other := w.Merchant(), w.Merchant()
	w.Channel(blocked, 1, false, channel.Limits{MaxInFlight: new(int64(1))})
	for range 2 * dispatch.BatchesPerRound {
		w.SendCode(blocked)
	}
	w.Channel(other, 10, false, channel.Limits{})
	w.Launch(other, 10)
	require.Equal(t, 1+10, deliverytest.Size(w.Round(node)))
	for range 2 * dispatch.BatchesPerRound / dispatch.BatchesPerMerchant {
		w.Round(node)
	}
	require.Equal(t, dispatch.PollInterval, node.IdleFor(), "each rests after one visit")
}

func TestOneThrottledCodeDoesNotStopItsChannel(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	w.Channel(merchant, 1, false, channel.Limits{})
	w.SendCode(merchant)
	w.Answer(node, w.Round(node), provider.NotTaken)
	campaign := w.Launch(merchant, 30)
	for range 30 {
		for _, c := range w.Round(node) {
			w.Answer(node, []*dispatch.Call{c}, map[bool]provider.Outcome{true: provider.Accepted, false: provider.NotTaken}[c.Claim().Batch == campaign.Batch])
		}
		w.Advance(dispatch.PollInterval / 2)
	}
	require.EqualValues(t, 30, w.Counts(campaign).Accepted)
}
