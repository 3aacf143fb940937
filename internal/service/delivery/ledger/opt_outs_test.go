package ledger_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/dispatch"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const blockedCode = "isv.BLOCKED"

// fixture is a campaign whose first calls are in flight.
type fixture struct {
	*deliverytest.Env
	t        *testing.T
	node     *dispatch.Dispatcher
	merchant ident.Merchant
	channel  channel.Channel
	campaign messaging.Command
	calls    []*dispatch.Call
}

func newFixture(t *testing.T, size int) *fixture {
	env, node := deliverytest.Start(t)
	f := &fixture{Env: env, t: t, node: node, merchant: env.Merchant()}
	f.channel = env.Channel(f.merchant, 100, true, channel.Limits{})
	f.campaign = env.Launch(f.merchant, size)
	f.calls = env.Round(node)
	return f
}

func (f *fixture) postOptOuts(code string, seqs ...int64) {
	var inbound provider.Inbound
	for _, seq := range seqs {
		id := deliverytest.MessageID(f.campaign, seq).String()
		inbound.Receipts = append(inbound.Receipts, provider.Receipt{ID: id, Code: code, Fault: provider.OptedOut, MayEcho: true})
	}
	f.Post(f.channel, inbound)
}

// answer gives every message in flight a result, and claims the next calls.
func (f *fixture) answer(resultOf func(*dispatch.Call) provider.Result) {
	for _, c := range f.calls {
		c.Answer.Results = slices.Repeat([]provider.Result{resultOf(c)}, len(c.Messages))
	}
	f.node.Collect(f.calls)
	f.calls = append(f.Round(f.node), f.Round(f.node)...) // The first round records the results, which makes the retries due.
	f.matchEarlyReceipts()
}

func (f *fixture) matchEarlyReceipts() {
	_, err := f.Callbacks.MatchEarlyReceipts(f.t.Context(), time.Hour)
	require.NoError(f.t, err)
}

func resultForAll(outcome provider.Outcome) func(*dispatch.Call) provider.Result {
	return func(*dispatch.Call) provider.Result { return provider.Result{Outcome: outcome} }
}

// refuse answers every call like a provider that refuses a whole call if any of its recipients has opted out.
func (f *fixture) refuse(atFault func(seq int64) bool) {
	for len(f.calls) > 0 {
		f.answer(func(c *dispatch.Call) provider.Result {
			switch {
			case !slices.ContainsFunc(c.Messages, func(m messaging.Message) bool { return atFault(m.Seq) }):
				return provider.Result{Outcome: provider.Accepted}
			case len(c.Messages) > 1:
				return provider.Result{Outcome: provider.Refused, Code: blockedCode}
			}
			return provider.Result{Outcome: provider.Rejected, Code: blockedCode, Fault: provider.OptedOut}
		})
	}
}

func TestTheReceiptsOfARefusedCallOptNobodyOut(t *testing.T) {
	f := newFixture(t, 4)
	f.postOptOuts(blockedCode, 1, 2, 3, 4)
	f.matchEarlyReceipts()
	f.refuse(func(seq int64) bool { return seq == 3 })
	f.postOptOuts("BLOCKED", 1, 2, 3, 4)
	f.matchEarlyReceipts()
	require.Equal(t, messaging.Counts{Audience: 4, Accepted: 3, Failed: 1}, f.Counts(f.campaign))
	require.Equal(t, map[phone.Number]string{deliverytest.Number(2): store.FromProvider}, f.Blacklist(f.merchant))
}

func TestAnEarlyOptOutCountsOnceItsCallIsAccepted(t *testing.T) {
	f := newFixture(t, 4)
	f.postOptOuts(blockedCode, 2)
	require.Empty(t, f.Blacklist(f.merchant))
	f.answer(resultForAll(provider.Accepted))
	require.Equal(t, messaging.Counts{Audience: 4, Accepted: 3, Undelivered: 1}, f.Counts(f.campaign))
	require.Equal(t, map[phone.Number]string{deliverytest.Number(1): store.FromProvider}, f.Blacklist(f.merchant))
}

func TestAnOptOutInAnUnansweredCallWaitsForANeighboursReceipt(t *testing.T) {
	f := newFixture(t, 3)
	f.answer(resultForAll(provider.Unknown))
	f.postOptOuts(blockedCode, 1, 2)
	f.matchEarlyReceipts()
	require.Equal(t, messaging.Counts{Audience: 3, Unknown: 3}, f.Counts(f.campaign))
	require.Empty(t, f.Blacklist(f.merchant))

	f.Post(f.channel, provider.Inbound{Receipts: []provider.Receipt{{ID: deliverytest.MessageID(f.campaign, 3).String(), Delivered: true}}})
	f.matchEarlyReceipts()
	require.Equal(t, messaging.Counts{Audience: 3, Delivered: 1, Undelivered: 2}, f.Counts(f.campaign))
	require.Len(t, f.Blacklist(f.merchant), 2)
}

func TestARunOfOptOutsWithOneCodeIsDistrusted(t *testing.T) {
	for name, optOutAll := range map[string]func(*fixture){
		"answers": func(f *fixture) { f.refuse(func(int64) bool { return true }) },
		"reports": func(f *fixture) {
			f.answer(resultForAll(provider.Accepted))
			for seq := int64(150); seq > 0; seq-- {
				f.postOptOuts(blockedCode, seq)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 150)
			optOutAll(f)
			f.RunOutbox()
			require.Empty(t, f.Blacklist(f.merchant))
			require.Len(t, f.ConditionTexts("opt-outs"), 1)
			require.Contains(t, f.ConditionTexts("opt-outs")[0], blockedCode)
			f.Advance(73 * time.Hour)
			require.Empty(t, f.ConditionTexts("opt-outs"))
		})
	}
}

func TestADistrustedCodesEntriesAreRemovedUnlessOtherEvidenceSupportsThem(t *testing.T) {
	env, node := deliverytest.Start(t)
	f, other := &fixture{Env: env, t: t, merchant: env.Merchant()}, env.Merchant()
	f.channel = env.SharedChannel("0", channel.Limits{}, f.merchant, other)
	env.Launch(other, 60)
	env.Drain(node)
	f.campaign = env.Launch(f.merchant, 60)
	env.Drain(node)
	reply := func(i int, text string) {
		env.Post(f.channel, provider.Inbound{Replies: []provider.Reply{{From: string(deliverytest.Number(i)), Text: text}}})
	}
	reply(0, "烦不烦")
	f.postOptOuts("OTHER", 60)
	for seq := int64(1); seq < 60; seq += 3 {
		f.postOptOuts(blockedCode, seq)
	}
	env.RunOutbox()
	spread, err := store.BlacklistAfter(t.Context(), env.DB, other, "", "", 100)
	require.NoError(t, err)
	require.Len(t, spread, 21)
	require.Equal(t, blockedCode, spread[0].Reason)

	reply(3, "TD")
	reply(6, "烦不烦")
	_, err = env.Consent.Block(t.Context(), f.merchant, deliverytest.Number(9), "", "")
	require.NoError(t, err)
	for seq := int64(2); seq < 60; seq += 3 { // The first of these have yet to spread when the code becomes distrusted.
		f.postOptOuts(blockedCode, seq)
	}
	env.RunOutbox()
	for merchant, kept := range map[ident.Merchant][]int{f.merchant: {0, 3, 6, 9, 59}, other: {3, 59}} {
		require.ElementsMatch(t, xslices.Map(kept, deliverytest.Number), slices.Collect(maps.Keys(env.Blacklist(merchant))))
	}
	require.Len(t, f.ConditionTexts("opt-outs"), 2, "the channel's owner is told too")
}

func TestAnOptOutInAReceiptOutlivesItsRecipient(t *testing.T) {
	f := newFixture(t, 5)
	f.answer(resultForAll(provider.Unknown))
	f.postOptOuts(blockedCode, 1) // The receipt is held, since the call's outcome is unknown.
	label, stranger := f.campaign.Batch.String(), phone.Number("+8613700000000")
	f.Post(f.channel, provider.Inbound{Receipts: []provider.Receipt{{ID: label, To: string(stranger), Fault: provider.OptedOut}}}) // Nobody is erased yet.
	for i := range 4 {
		require.NoError(t, f.Consent.Forget(t.Context(), f.merchant, deliverytest.Number(i)))
	}
	f.Post(f.channel, provider.Inbound{Receipts: []provider.Receipt{
		{ID: label, To: string(deliverytest.Number(1)), Fault: provider.OptedOut},
		{ID: deliverytest.MessageID(f.campaign, 3).String(), To: string(deliverytest.Number(2)), Fault: provider.OptedOut},
		{ID: label, To: string(deliverytest.Number(3)), Code: "EXPIRED"},
	}})
	require.Empty(t, f.Blacklist(f.merchant), "no number is kept")
	again := f.LaunchTo(f.merchant, deliverytest.Number(0), deliverytest.Number(1), deliverytest.Number(2), deliverytest.Number(3), stranger)
	f.Drain(f.node)
	require.Equal(t, messaging.Counts{Audience: 5, Suppressed: 3, Accepted: 2}, f.Counts(again))
}

func TestOneOptOutInTenIsTrusted(t *testing.T) {
	f := newFixture(t, 250)
	f.refuse(func(seq int64) bool { return seq%10 == 0 })
	require.Equal(t, messaging.Counts{Audience: 250, Accepted: 225, Failed: 25}, f.Counts(f.campaign))
	require.Len(t, f.Blacklist(f.merchant), 25)
	require.Empty(t, f.ConditionTexts("opt-outs"))
}

func TestAnOptOutInALaterReceiptCountsOnce(t *testing.T) {
	f := newFixture(t, 1)
	f.answer(resultForAll(provider.Accepted))
	id := deliverytest.MessageID(f.campaign, 1)
	f.Post(f.channel, provider.Inbound{Receipts: []provider.Receipt{{ID: id.String(), Code: "EXPIRED"}}})
	f.postOptOuts(blockedCode, 1)
	require.Equal(t, "EXPIRED", f.Message(id).Code)
	require.Len(t, f.Blacklist(f.merchant), 1)

	require.NoError(t, f.Consent.Unblock(t.Context(), f.merchant, deliverytest.Number(0)))
	f.postOptOuts(blockedCode, 1)
	require.Empty(t, f.Blacklist(f.merchant))
}
