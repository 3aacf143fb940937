package dispatch_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/consent"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/dispatch"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

func setWindow(t *testing.T, env *deliverytest.Env, merchant ident.Merchant, window *policy.SendWindow) {
	_, err := env.Consent.ChangeSettings(t.Context(), merchant, consent.SettingsChange{Settings: policy.Settings{SendWindow: window}, Window: true})
	require.NoError(t, err)
}

func TestAWaitingCampaignSleepsUntilAnyNodeChangesWhatItWaitsFor(t *testing.T) {
	type setup struct {
		*testing.T
		env      *deliverytest.Env
		merchant ident.Merchant
		channel  ident.ID
	}
	enable := func(s setup, on bool) {
		_, err := s.env.Channels.Change(s.Context(), channel.Platform, s.channel, channel.ChannelChange{Limits: channel.Limits{Enabled: &on}})
		require.NoError(s, err)
	}
	for name, set := range map[string]func(s setup, open bool){
		"window": func(s setup, open bool) {
			setWindow(s.T, s.env, s.merchant, map[bool]*policy.SendWindow{false: {Start: "08:00", End: "21:00"}}[open])
		},
		"quota": func(s setup, open bool) {
			_, err := s.env.Wallets.SetQuota(s.Context(), deliverytest.Holder(s.merchant), map[bool]int64{false: 1, true: 9}[open])
			require.NoError(s, err)
		},
		"hold on all": func(s setup, open bool) {
			if open {
				require.NoError(s, s.env.Batches.Release(s.Context(), 0))
			} else {
				require.NoError(s, s.env.Batches.Hold(s.Context(), 0))
			}
		},
		"suspension": func(s setup, open bool) {
			require.NoError(s, s.env.Batches.SetSuspended(s.Context(), s.merchant, !open))
		},
		"channel": enable,
		"grant": func(s setup, open bool) {
			_, err := s.env.Channels.SetGrant(s.Context(), s.channel, s.merchant, "CNY", open)
			require.NoError(s, err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			env, _ := deliverytest.Start(t)
			node, merchant := env.NewDispatcher(), env.Merchant()
			s := setup{t, env, merchant, env.SharedChannel("1", channel.Limits{}, merchant).ID}
			env.TopUp(merchant, "9")
			env.Launch(merchant, 3)
			set(s, false)
			sent := len(env.Drain(node))
			require.Less(t, sent, 2)
			env.Advance(30 * time.Second)
			require.Zero(t, node.Awake())

			set(s, true)
			require.Len(t, env.Round(node), 3-sent)
		})
	}
}

func TestASleepingCampaignWakesWhenItsWindowOpensOrItEnds(t *testing.T) {
	env, _ := deliverytest.Start(t) // It is ten seconds to three.
	node, merchant := env.NewDispatcher(), env.Merchant()
	env.Channel(merchant, 1, false, channel.Limits{})
	setWindow(t, env, merchant, &policy.SendWindow{Start: "03:00", End: "21:00"})
	env.Launch(merchant, 1)
	expiring := env.LaunchUntil(merchant, env.Now.Add(5*time.Second), deliverytest.Recipients(0, 1))
	cancelled := env.Launch(merchant, 1)
	require.Empty(t, env.Round(node))

	cancelled.Revision, cancelled.State = 2, messaging.BatchCancelled
	require.NoError(t, env.Batches.Apply(t.Context(), cancelled))
	require.Empty(t, env.Round(node))
	require.EqualValues(t, 1, env.Counts(cancelled).Cancelled)
	env.Advance(5 * time.Second)
	require.Empty(t, env.Round(node))
	require.EqualValues(t, 1, env.Counts(expiring).Suppressed)
	env.Advance(5*time.Second - time.Millisecond)
	require.Zero(t, node.Awake())
	env.Advance(time.Millisecond)
	require.Len(t, env.Round(node), 1)
}

func TestAFullSharedChannelGoesToCodesFirstAndThenToMerchantsInTurn(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchants := []ident.Merchant{env.Merchant(), env.Merchant(), env.Merchant(), env.Merchant()}
	env.SharedChannel("0", channel.Limits{MaxInFlight: new(int64(2))}, merchants...)
	for _, merchant := range merchants[:3] {
		env.Launch(merchant, 20)
	}
	next := func() []*dispatch.Call { return append(env.Round(node), env.Round(node)...) }
	calls := next()
	var order []ident.Merchant
	for range 7 {
		require.Len(t, calls, 2)
		order = append(order, calls[0].Claim().Merchant)
		require.Zero(t, node.Awake())
		env.Answer(node, calls, provider.Accepted)
		calls = next()
	}
	require.Equal(t, append(append(merchants[:3:3], merchants[:3]...), merchants[0]), order)

	env.SendCode(merchants[3])
	require.Empty(t, next())
	env.Answer(node, calls[:1], provider.Accepted)
	require.Equal(t, merchants[3], next()[0].Claim().Merchant)
}

func TestAMerchantsNextCampaignDoesNotWaitForAllTheOthers(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchants := []ident.Merchant{env.Merchant(), env.Merchant(), env.Merchant(), env.Merchant()}
	env.SharedChannel("0", channel.Limits{MaxInFlight: new(int64(1))}, merchants...)
	for _, merchant := range merchants[1:] {
		env.Launch(merchant, 20)
	}
	next := func() []*dispatch.Call { return append(env.Round(node), env.Round(node)...) }
	calls := next()
	for range 2 {
		env.Answer(node, calls, provider.Accepted)
		calls = next()
	}
	for range 2 {
		env.Launch(merchants[0], 1)
		require.Empty(t, next())
		env.Answer(node, calls, provider.Accepted)
		calls = env.Round(node)
		if len(calls) == 0 { // On MySQL the room is freed by another merchant's round.
			calls = env.Round(node)
		}
		require.Equal(t, merchants[0], calls[0].Claim().Merchant)
	}
}

func TestAMerchantsCallsAreBoundedAndLeaveRoomForItsCodes(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	for range 3 {
		env.Channel(merchant, 1, false, channel.Limits{MaxInFlight: new(int64(1024))})
	}
	env.Launch(merchant, 1500)
	calls := env.Round(node)
	require.Len(t, calls, 1024)
	require.Zero(t, node.Awake())
	env.SendCode(merchant)
	code := env.Round(node)
	require.Len(t, code, 1)

	env.Answer(node, append(code, calls[:10]...), provider.Accepted)
	require.Len(t, env.Round(node), 10)
}

func TestManyFailingChannelsTakeTurnsAtProbingAndRecoverTogether(t *testing.T) {
	env, node := deliverytest.Start(t)
	const failing = 3 * dispatch.ManyFailing
	var merchant ident.Merchant
	for range failing {
		merchant = env.Merchant()
		env.Channel(merchant, 1, false, channel.Limits{})
		env.Launch(merchant, 1)
	}
	probe := func() (probes int) {
		for {
			calls := env.Round(node)
			env.Answer(node, calls, provider.NotTaken)
			probes += len(calls)
			if len(calls) == 0 && node.Awake() == 0 {
				return probes
			}
		}
	}
	for range 2 { // The first pauses are brief.
		require.Equal(t, failing, probe())
		env.Advance(time.Second)
	}
	require.Equal(t, failing, probe())
	env.Advance(20 * time.Second)
	require.InDelta(t, 20*4, probe(), 1, "four a second")

	env.Advance(dispatch.MaxFaultPause)
	env.SendCode(merchant)
	var sent int
	for calls := env.Round(node); len(calls) > 0; calls = env.Round(node) {
		env.Answer(node, calls, provider.Accepted)
		sent += len(calls)
	}
	require.Equal(t, 1+failing, sent, "each channel that works again has others probed at once")
}

func TestAllWhoWaitForAFullChannelFailOverOnceItFails(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchants := []ident.Merchant{env.Merchant(), env.Merchant(), env.Merchant(), env.Merchant()}
	env.SharedChannel("0", channel.Limits{MaxInFlight: new(int64(1))}, merchants...)
	spare := env.SharedChannel("0", channel.Limits{Priority: new(int64(1))}, merchants...)
	for _, merchant := range merchants {
		env.SendCode(merchant)
	}
	first := env.Round(node)
	require.Len(t, first, 1)
	env.Answer(node, first, provider.NotTaken)
	require.Equal(t, map[ident.ID]int{spare.ID: 4}, deliverytest.CountByChannel(append(env.Round(node), env.Round(node)...)))
}

func TestFailingCodesDeferNoCampaignsProbe(t *testing.T) {
	env, node := deliverytest.Start(t)
	for range dispatch.ManyFailing {
		merchant := env.Merchant()
		env.Channel(merchant, 1, false, channel.Limits{})
		env.SendCode(merchant)
	}
	merchant := env.Merchant()
	env.Channel(merchant, 1, false, channel.Limits{})
	env.Launch(merchant, 1)
	for range 5 {
		var probed []ident.Merchant
		for calls := env.Round(node); len(calls) > 0 || node.Awake() > 0; calls = env.Round(node) {
			env.Answer(node, calls, provider.NotTaken)
			for _, c := range calls {
				probed = append(probed, c.Claim().Merchant)
			}
		}
		require.Contains(t, probed, merchant)
		env.Advance(2 * time.Second)
	}
}

func TestRoomThatANodeNeverRecordsIsUsedAgainAfterTheTimeout(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	env.Channel(merchant, 1, false, channel.Limits{MaxInFlight: new(int64(1)), TimeoutMS: new(int64(2000))})
	env.Launch(merchant, 2)
	require.Len(t, env.Round(node), 1)
	env.Advance(2*time.Second + time.Millisecond)
	require.Len(t, env.Round(node), 1)
}

func TestSendingElsewhereCostsAMerchantNoTurnOnASharedChannel(t *testing.T) {
	env, node := deliverytest.Start(t)
	busy, other := env.Merchant(), env.Merchant()
	shared := env.SharedChannel("0", channel.Limits{MaxInFlight: new(int64(1))}, busy, other)
	env.Launch(busy, 20)
	env.Launch(other, 20)
	webhook := env.StaffChannel(busy, "webhook")
	sent := map[ident.Merchant]int{}
	for range 10 {
		var calls []*dispatch.Call
		for range 2 {
			env.Notify(busy, "note", webhook)
			calls = append(calls, env.Round(node)...)
		}
		for _, c := range calls {
			if c.Claim().Channel == shared.ID {
				sent[c.Claim().Merchant]++
			}
		}
		env.Answer(node, calls, provider.Accepted)
	}
	require.Equal(t, map[ident.Merchant]int{busy: 5, other: 5}, sent)
}

func TestACodeExpiresOnTimeWhileItsMerchantIsSuspended(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	env.SharedChannel("1", channel.Limits{}, merchant)
	env.TopUp(merchant, "1")
	code := env.SendCode(merchant)
	require.NoError(t, env.Batches.SetSuspended(t.Context(), merchant, true))
	require.Empty(t, env.Round(node))
	env.Now = env.Message(code).ExpiresAt.Add(-time.Second)
	require.Empty(t, env.Round(node))
	require.Equal(t, messaging.Pending, env.Message(code).State)

	env.Advance(time.Second)
	require.Empty(t, env.Round(node))
	require.Equal(t, messaging.Expired, env.Message(code).Reason)
	require.Equal(t, [3]string{"1.00", "0.00", "0.00"}, env.Wallet(merchant))
}
