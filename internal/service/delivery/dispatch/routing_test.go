package dispatch_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/dispatch"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

const british = phone.Number("+447400123456")

// sentBy counts messages by channel.
func sentBy(calls []*dispatch.Call) map[ident.ID]int {
	counts := map[ident.ID]int{}
	for _, c := range calls {
		counts[c.Claim().Channel] += len(c.Messages)
	}
	return counts
}

func TestWeightsDivideAPriority(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	heavy := w.Channel(merchant, 10, false, channel.Limits{Weight: new(int64(3)), MaxInFlight: new(int64(2))})
	light := w.Channel(merchant, 100, false, channel.Limits{Weight: new(int64(1))})
	w.Channel(merchant, 100, false, channel.Limits{Priority: new(int64(1))})
	w.Launch(merchant, 400)
	sent := sentBy(w.Drain(node))
	require.InDelta(t, 300, sent[heavy.ID], 30, "though it has less room")
	require.Equal(t, 400, sent[heavy.ID]+sent[light.ID])
}

func TestARollOutTakesItsListAndItsShare(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	fresh := w.Channel(merchant, 100, false, channel.Limits{Rollout: &store.Rollout{Allow: []string{"139 0000 0007"}}})
	w.Channel(merchant, 100, false, channel.Limits{Priority: new(int64(1))})
	w.Launch(merchant, 400)
	require.Equal(t, 1, sentBy(w.Drain(node))[fresh.ID])
	_, err := w.Channels.Change(t.Context(), merchant, fresh.ID, channel.ChannelChange{Limits: channel.Limits{Rollout: &store.Rollout{Percent: 25}}})
	require.NoError(t, err)
	w.Launch(merchant, 400)
	require.InDelta(t, 100, sentBy(w.Drain(node))[fresh.ID], 45)
}

func TestOneCountrysOutageHoldsUpNoOther(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	abroad := w.Channel(merchant, 1, false, channel.Limits{Countries: []string{"gb"}})
	w.Channel(merchant, 1, false, channel.Limits{Countries: []string{"CN"}, MaxInFlight: new(int64(1))})
	campaign := w.LaunchTo(merchant, "+14155550123", british, british[:12]+"7", british[:12]+"8", deliverytest.Number(1), deliverytest.Number(2), deliverytest.Number(3))
	for range 30 {
		for _, c := range w.Round(node) {
			w.Answer(node, []*dispatch.Call{c}, map[bool]provider.Outcome{true: provider.NotTaken, false: provider.Accepted}[c.Claim().Channel == abroad.ID])
		}
		w.Advance(time.Second)
	}
	require.EqualValues(t, 3, w.Counts(campaign).Accepted)
	for range 2 { // A probe, and then the rest.
		w.Advance(dispatch.CampaignPostponement)
		w.Drain(node)
	}
	require.Equal(t, messaging.Counts{Audience: 7, Accepted: 6, Suppressed: 1}, w.Counts(campaign))
	require.Equal(t, messaging.NoRoute, w.Message(deliverytest.MessageID(campaign, 1)).Reason)
}

func TestTheRoomOfASharedChannelIsSharedAcrossNodes(t *testing.T) {
	w, node := deliverytest.Start(t)
	first, second := w.Merchant(), w.Merchant()
	w.SharedChannel("0", channel.Limits{MaxInFlight: new(int64(3))}, first, second)
	w.Launch(first, 2)
	w.Launch(second, 5)
	require.Len(t, append(w.Round(node), w.Round(w.Node())...), 3)
}

func TestABreakerOpensOnARatioOfLossesButNeverOnRefusals(t *testing.T) {
	for outcome, wantSpare := range map[provider.Outcome]bool{deliverytest.Lost: true, provider.Rejected: false, provider.Retry: false} {
		w := deliverytest.New(t, dbtest.Open(t, store.Schema))
		merchant, node := w.Merchant(), w.Node()
		main := w.Channel(merchant, 1, false, channel.Limits{MaxInFlight: new(int64(1))})
		spare := w.Channel(merchant, 1, false, channel.Limits{Priority: new(int64(1))})
		w.Launch(merchant, 40)
		for i := range dispatch.RecentCalls {
			w.Answer(node, w.Round(node), []provider.Outcome{provider.Accepted, outcome}[i%2])
		}
		require.Equal(t, wantSpare, sentBy(w.Round(node))[spare.ID] > 0, outcome)
		shown, err := w.Channels.Get(t.Context(), merchant, main.ID)
		require.NoError(t, err)
		require.Equal(t, wantSpare, !shown.FailingSince.IsZero(), outcome)
	}
}

func TestASlowChannelIsAvoidedOnlyIfThereIsAnother(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	slow := w.Channel(merchant, 1, false, channel.Limits{SlowCallMS: new(int64(500)), MaxInFlight: new(int64(dispatch.BadCalls))})
	w.Launch(merchant, 100)
	slowRound := func() map[ident.ID]int {
		calls := w.Round(node)
		for _, c := range calls {
			c.Took = time.Second * time.Duration(sentBy([]*dispatch.Call{c})[slow.ID])
		}
		w.Answer(node, calls, provider.Accepted)
		return sentBy(calls)
	}
	slowRound()
	require.Equal(t, map[ident.ID]int{slow.ID: dispatch.BadCalls}, slowRound())
	spare := w.Channel(merchant, 1, false, channel.Limits{Priority: new(int64(1))})
	require.Equal(t, map[ident.ID]int{spare.ID: 16}, slowRound())
	w.Advance(dispatch.SlowPause)
	require.Equal(t, map[ident.ID]int{slow.ID: dispatch.BadCalls}, slowRound())
}

func TestACodeExpiresWhileItsChannelIsDown(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	w.Channel(merchant, 1, false, channel.Limits{})
	tried, untried := w.SendCode(merchant), w.SendCode(merchant)
	calls := w.Round(node)[:1]
	calls[0].Answer.RetryAfter = dispatch.MaxRetryAfter
	w.Advance(time.Minute)
	w.Answer(node, calls, provider.NotTaken)
	require.Empty(t, w.Round(node))
	late := w.SendCode(merchant)
	w.Advance(4*time.Minute + time.Second)
	require.Empty(t, w.Round(node))
	for id, want := range map[messaging.MessageID]messaging.Reason{tried: messaging.Expired, untried: "", late: ""} {
		require.Equal(t, want, w.Message(id).Reason)
	}
	w.Advance(time.Minute)
	require.Empty(t, w.Round(node))
	require.Equal(t, messaging.Expired, w.Message(late).Reason)
}

func TestATemplateThatIsRefusedForNowWaitsAndKeepsItsApproval(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	w.SharedChannel("0", channel.Limits{MaxInFlight: new(int64(1))}, merchant)
	campaign := w.Launch(merchant, 3)
	calls := w.Round(node)
	calls[0].Answer.RetryAfter = time.Minute
	w.Answer(node, calls, provider.Unapproved)
	require.Empty(t, w.Drain(node))
	w.Advance(time.Minute)
	w.Drain(node)
	require.EqualValues(t, 3, w.Counts(campaign).Accepted)
}

func TestNodesThatClaimAtOnceForDifferentMerchantsKeepToASharedChannelsRoom(t *testing.T) {
	w, _ := deliverytest.Start(t)
	shared := w.SharedChannel("0", channel.Limits{MaxInFlight: new(int64(3))})
	due := make([]store.BatchRef, 6)
	for i := range due {
		merchant := w.Merchant()
		w.Grant(shared.ID, merchant)
		due[i] = store.BatchRef{Merchant: merchant, Batch: w.Launch(merchant, 5).Batch}
	}
	var (
		nodes  sync.WaitGroup
		marked atomic.Int64
	)
	for i := range due {
		node := w.Node()
		node.Admit = func([]store.BatchRef) []store.BatchRef { return due[i : i+1] }
		nodes.Go(func() {
			if calls, err := node.Round(t.Context(), true); assert.NoError(t, err) {
				marked.Add(int64(len(calls)))
			}
		})
	}
	nodes.Wait()
	require.EqualValues(t, 3, marked.Load())
}
