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

func TestWeightsDivideAPriority(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	heavy := env.Channel(merchant, 10, false, channel.Limits{Weight: new(int64(3)), MaxInFlight: new(int64(2))})
	light := env.Channel(merchant, 100, false, channel.Limits{Weight: new(int64(1))})
	env.Channel(merchant, 100, false, channel.Limits{Priority: new(int64(1))})
	env.Launch(merchant, 400)
	sent := deliverytest.CountByChannel(env.Drain(node))
	require.InDelta(t, 300, sent[heavy.ID], 30, "though it has less room")
	require.Equal(t, 400, sent[heavy.ID]+sent[light.ID])
}

func TestOneCountrysOutageHoldsUpNoOther(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	abroad := env.Channel(merchant, 1, false, channel.Limits{Countries: []string{"gb"}})
	env.Channel(merchant, 1, false, channel.Limits{Countries: []string{"CN"}, MaxInFlight: new(int64(1))})
	campaign := env.LaunchTo(merchant, "+14155550123", british, british[:12]+"7", british[:12]+"8", deliverytest.Number(1), deliverytest.Number(2), deliverytest.Number(3))
	for range 30 {
		for _, c := range env.Round(node) {
			env.Answer(node, []*dispatch.Call{c}, map[bool]provider.Outcome{true: provider.NotTaken, false: provider.Accepted}[c.Claim().Channel == abroad.ID])
		}
		env.Advance(time.Second)
	}
	require.EqualValues(t, 3, env.Counts(campaign).Accepted)
	for range 2 { // A probe, and then the rest.
		env.Advance(dispatch.CampaignPostponement)
		env.Drain(node)
	}
	require.Equal(t, messaging.Counts{Audience: 7, Accepted: 6, Suppressed: 1}, env.Counts(campaign))
	require.Equal(t, messaging.NoRoute, env.Message(deliverytest.MessageID(campaign, 1)).Reason)
}

func TestTheRoomOfASharedChannelIsSharedAcrossNodes(t *testing.T) {
	env, node := deliverytest.Start(t)
	first, second := env.Merchant(), env.Merchant()
	env.SharedChannel("0", channel.Limits{MaxInFlight: new(int64(3))}, first, second)
	env.Launch(first, 2)
	env.Launch(second, 5)
	require.Len(t, append(env.Round(node), env.Round(env.NewDispatcher())...), 3)
}

func TestABreakerOpensOnARatioOfLossesButNeverOnRefusals(t *testing.T) {
	for outcome, wantSpare := range map[provider.Outcome]bool{deliverytest.Lost: true, provider.Rejected: false, provider.Retry: false} {
		env := deliverytest.New(t, dbtest.Open(t, store.Schema))
		merchant, node := env.Merchant(), env.NewDispatcher()
		main := env.Channel(merchant, 1, false, channel.Limits{MaxInFlight: new(int64(1))})
		spare := env.Channel(merchant, 1, false, channel.Limits{Priority: new(int64(1))})
		env.Launch(merchant, 40)
		for i := range dispatch.RecentCalls {
			env.Answer(node, env.Round(node), []provider.Outcome{provider.Accepted, outcome}[i%2])
		}
		require.Equal(t, wantSpare, deliverytest.CountByChannel(env.Round(node))[spare.ID] > 0, outcome)
		shown, err := env.Channels.Get(t.Context(), merchant, main.ID)
		require.NoError(t, err)
		require.Equal(t, wantSpare, !shown.FailingSince.IsZero(), outcome)
	}
}

func TestASlowChannelIsAvoidedOnlyIfThereIsAnother(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	slow := env.Channel(merchant, 1, false, channel.Limits{SlowCallMS: new(int64(500)), MaxInFlight: new(int64(dispatch.BadCalls))})
	env.Launch(merchant, 100)
	slowRound := func() map[ident.ID]int {
		calls := env.Round(node)
		for _, c := range calls {
			c.Took = time.Second * time.Duration(deliverytest.CountByChannel([]*dispatch.Call{c})[slow.ID])
		}
		env.Answer(node, calls, provider.Accepted)
		return deliverytest.CountByChannel(calls)
	}
	slowRound()
	require.Equal(t, map[ident.ID]int{slow.ID: dispatch.BadCalls}, slowRound())
	spare := env.Channel(merchant, 1, false, channel.Limits{Priority: new(int64(1))})
	require.Equal(t, map[ident.ID]int{spare.ID: 16}, slowRound())
	env.Advance(dispatch.SlowPause)
	require.Equal(t, map[ident.ID]int{slow.ID: dispatch.BadCalls}, slowRound())
}

func TestACodeExpiresWhileItsChannelIsDown(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	env.Channel(merchant, 1, false, channel.Limits{})
	tried, untried := env.SendCode(merchant), env.SendCode(merchant)
	calls := env.Round(node)[:1]
	calls[0].Answer.RetryAfter = dispatch.MaxRetryAfter
	env.Advance(time.Minute)
	env.Answer(node, calls, provider.NotTaken)
	require.Empty(t, env.Round(node))
	late := env.SendCode(merchant)
	env.Advance(4*time.Minute + time.Second)
	require.Empty(t, env.Round(node))
	for id, want := range map[messaging.MessageID]messaging.Reason{tried: messaging.Expired, untried: "", late: ""} {
		require.Equal(t, want, env.Message(id).Reason)
	}
	env.Advance(time.Minute)
	require.Empty(t, env.Round(node))
	require.Equal(t, messaging.Expired, env.Message(late).Reason)
}

func TestATemplateThatIsRefusedForNowWaitsAndKeepsItsApproval(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	env.SharedChannel("0", channel.Limits{MaxInFlight: new(int64(1))}, merchant)
	campaign := env.Launch(merchant, 3)
	calls := env.Round(node)
	calls[0].Answer.RetryAfter = time.Minute
	env.Answer(node, calls, provider.Unapproved)
	require.Empty(t, env.Drain(node))
	env.Advance(time.Minute)
	env.Drain(node)
	require.EqualValues(t, 3, env.Counts(campaign).Accepted)
}

func TestNodesThatClaimAtOnceForDifferentMerchantsKeepToASharedChannelsRoom(t *testing.T) {
	env, _ := deliverytest.Start(t)
	shared := env.SharedChannel("0", channel.Limits{MaxInFlight: new(int64(3))})
	due := make([]store.BatchRef, 6)
	for i := range due {
		merchant := env.Merchant()
		env.Grant(shared.ID, merchant)
		due[i] = store.BatchRef{Merchant: merchant, Batch: env.Launch(merchant, 5).Batch}
	}
	var (
		nodes  sync.WaitGroup
		marked atomic.Int64
	)
	for i := range due {
		node := env.NewDispatcher()
		node.HasTicket = func(batch ident.ID) bool { return batch == due[i].Batch }
		nodes.Go(func() {
			if calls, err := node.Round(t.Context(), true); assert.NoError(t, err) {
				marked.Add(int64(len(calls)))
			}
		})
	}
	nodes.Wait()
	require.EqualValues(t, 3, marked.Load())
}
