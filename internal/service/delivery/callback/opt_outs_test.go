package callback_test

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
	"github.com/hongyan-sms/hongyan/internal/service/delivery/health"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const blocked = "isv.BLOCKED"

// scene is a campaign whose first calls are in flight.
type scene struct {
	*deliverytest.World
	t        *testing.T
	node     *dispatch.Dispatcher
	merchant ident.Merchant
	through  channel.Channel
	campaign messaging.Command
	calls    []*dispatch.Call
}

func newScene(t *testing.T, size int) *scene {
	w, node := deliverytest.Start(t)
	s := &scene{World: w, t: t, node: node, merchant: w.Merchant()}
	s.through, s.campaign = w.Channel(s.merchant, 100, true, channel.Limits{}), w.Launch(s.merchant, size)
	s.calls = w.Round(node)
	return s
}

func (s *scene) optOut(code string, seqs ...int64) {
	var inbound provider.Inbound
	for _, seq := range seqs {
		id := deliverytest.MessageID(s.campaign, seq).String()
		inbound.Receipts = append(inbound.Receipts, provider.Receipt{ID: id, Code: code, Fault: provider.OptedOut, MayEcho: true})
	}
	s.Post(s.through, inbound)
}

// answer ends the calls in flight, and takes the next.
func (s *scene) answer(of func(*dispatch.Call) provider.Result) {
	for _, c := range s.calls {
		c.Answer.Results = slices.Repeat([]provider.Result{of(c)}, len(c.Messages))
	}
	s.node.Collect(s.calls)
	s.calls = append(s.Round(s.node), s.Round(s.node)...) // The first records them, and so makes their retries due.
	s.match()
}

func (s *scene) match() {
	_, err := s.Callbacks.MatchEarlyReceipts(s.t.Context(), time.Hour)
	require.NoError(s.t, err)
}

func all(outcome provider.Outcome) func(*dispatch.Call) provider.Result {
	return func(*dispatch.Call) provider.Result { return provider.Result{Outcome: outcome} }
}

// refuse answers every call as a provider that refuses a whole one for any of some messages.
func (s *scene) refuse(atFault func(seq int64) bool) {
	for len(s.calls) > 0 {
		s.answer(func(c *dispatch.Call) provider.Result {
			switch {
			case !slices.ContainsFunc(c.Messages, func(m messaging.Message) bool { return atFault(m.Seq) }):
				return provider.Result{Outcome: provider.Accepted}
			case len(c.Messages) > 1:
				return provider.Result{Outcome: provider.Refused, Code: blocked}
			}
			return provider.Result{Outcome: provider.Rejected, Code: blocked, Fault: provider.OptedOut}
		})
	}
}

func (s *scene) alerts(watch string) (texts []string) {
	conditions, err := health.Watches(health.Deps{DB: s.DB, Clock: func() time.Time { return s.Now }})[watch](s.t.Context())
	require.NoError(s.t, err)
	for _, condition := range conditions {
		texts = append(texts, condition.Text.Error())
	}
	return texts
}

func TestTheReportOfARefusedCallOptsNobodyOut(t *testing.T) {
	s := newScene(t, 4)
	s.optOut(blocked, 1, 2, 3, 4)
	s.match()
	s.refuse(func(seq int64) bool { return seq == 3 })
	s.optOut("BLOCKED", 1, 2, 3, 4)
	s.match()
	require.Equal(t, messaging.Counts{Audience: 4, Accepted: 3, Failed: 1}, s.Counts(s.campaign))
	require.Equal(t, map[phone.Number]string{deliverytest.Number(2): store.FromProvider}, s.Blacklist(s.merchant))
}

func TestAnEarlyOptOutCountsOnceItsCallIsAccepted(t *testing.T) {
	s := newScene(t, 4)
	s.optOut(blocked, 2)
	require.Empty(t, s.Blacklist(s.merchant))
	s.answer(all(provider.Accepted))
	require.Equal(t, messaging.Counts{Audience: 4, Accepted: 3, Undelivered: 1}, s.Counts(s.campaign))
	require.Equal(t, map[phone.Number]string{deliverytest.Number(1): store.FromProvider}, s.Blacklist(s.merchant))
}

func TestAnOptOutInAnUnansweredCallWaitsForANeighboursReceipt(t *testing.T) {
	s := newScene(t, 3)
	s.answer(all(provider.Unknown))
	s.optOut(blocked, 1, 2)
	s.match()
	require.Equal(t, messaging.Counts{Audience: 3, Unknown: 3}, s.Counts(s.campaign))
	require.Empty(t, s.Blacklist(s.merchant))

	s.Post(s.through, provider.Inbound{Receipts: []provider.Receipt{{ID: deliverytest.MessageID(s.campaign, 3).String(), Delivered: true}}})
	s.match()
	require.Equal(t, messaging.Counts{Audience: 3, Delivered: 1, Undelivered: 2}, s.Counts(s.campaign))
	require.Len(t, s.Blacklist(s.merchant), 2)
}

func TestARunOfOptOutsIsNotBelieved(t *testing.T) {
	for name, optOutAll := range map[string]func(*scene){
		"answers": func(s *scene) { s.refuse(func(int64) bool { return true }) },
		"reports": func(s *scene) {
			s.answer(all(provider.Accepted))
			for seq := int64(150); seq > 0; seq-- {
				s.optOut(blocked, seq)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, 150)
			optOutAll(s)
			s.RunOutbox()
			require.Empty(t, s.Blacklist(s.merchant))
			require.Len(t, s.alerts("opt-outs"), 1)
			require.Contains(t, s.alerts("opt-outs")[0], blocked)
			s.Advance(73 * time.Hour)
			require.Empty(t, s.alerts("opt-outs"))
		})
	}
}

func TestADoubtedCodesEntriesAreTakenBackUnlessSomethingElseSpeaksForThem(t *testing.T) {
	w, node := deliverytest.Start(t)
	s, other := &scene{World: w, t: t, merchant: w.Merchant()}, w.Merchant()
	s.through = w.SharedChannel("0", channel.Limits{}, s.merchant, other)
	w.Launch(other, 60)
	w.Drain(node)
	s.campaign = w.Launch(s.merchant, 60)
	w.Drain(node)
	reply := func(i int, text string) {
		w.Post(s.through, provider.Inbound{Replies: []provider.Reply{{From: string(deliverytest.Number(i)), Text: text}}})
	}
	reply(0, "烦不烦")
	s.optOut("OTHER", 60)
	for seq := int64(1); seq < 60; seq += 3 {
		s.optOut(blocked, seq)
	}
	w.RunOutbox()
	spread, err := store.BlacklistAfter(t.Context(), w.DB, other, "", "", 100)
	require.NoError(t, err)
	require.Len(t, spread, 21)
	require.Equal(t, blocked, spread[0].Reason)

	reply(3, "TD")
	reply(6, "烦不烦")
	_, err = w.Consent.Block(t.Context(), s.merchant, deliverytest.Number(9), "", "")
	require.NoError(t, err)
	for seq := int64(2); seq < 60; seq += 3 { // The first of these have yet to spread when the code is doubted.
		s.optOut(blocked, seq)
	}
	w.RunOutbox()
	for merchant, kept := range map[ident.Merchant][]int{s.merchant: {0, 3, 6, 9, 59}, other: {3, 59}} {
		require.ElementsMatch(t, xslices.Map(kept, deliverytest.Number), slices.Collect(maps.Keys(w.Blacklist(merchant))))
	}
	require.Len(t, s.alerts("opt-outs"), 2, "the channel's owner is told too")
}

func TestAnOptOutInAReceiptOutlivesItsRecipient(t *testing.T) {
	s := newScene(t, 5)
	s.answer(all(provider.Unknown))
	s.optOut(blocked, 1) // It is held.
	label, stranger := s.campaign.Batch.String(), phone.Number("+8613700000000")
	s.Post(s.through, provider.Inbound{Receipts: []provider.Receipt{{ID: label, To: string(stranger), Fault: provider.OptedOut}}}) // Nobody is erased yet.
	for i := range 4 {
		require.NoError(t, s.Consent.Forget(t.Context(), s.merchant, deliverytest.Number(i)))
	}
	s.Post(s.through, provider.Inbound{Receipts: []provider.Receipt{
		{ID: label, To: string(deliverytest.Number(1)), Fault: provider.OptedOut},
		{ID: deliverytest.MessageID(s.campaign, 3).String(), To: string(deliverytest.Number(2)), Fault: provider.OptedOut},
		{ID: label, To: string(deliverytest.Number(3)), Code: "EXPIRED"},
	}})
	require.Empty(t, s.Blacklist(s.merchant), "no number is kept")
	again := s.LaunchTo(s.merchant, deliverytest.Number(0), deliverytest.Number(1), deliverytest.Number(2), deliverytest.Number(3), stranger)
	s.Drain(s.node)
	require.Equal(t, messaging.Counts{Audience: 5, Suppressed: 3, Accepted: 2}, s.Counts(again))
}

func TestOneOptOutInTenIsBelieved(t *testing.T) {
	s := newScene(t, 250)
	s.refuse(func(seq int64) bool { return seq%10 == 0 })
	require.Equal(t, messaging.Counts{Audience: 250, Accepted: 225, Failed: 25}, s.Counts(s.campaign))
	require.Len(t, s.Blacklist(s.merchant), 25)
	require.Empty(t, s.alerts("opt-outs"))
}

func TestAnOptOutInALaterReceiptCountsOnce(t *testing.T) {
	s := newScene(t, 1)
	s.answer(all(provider.Accepted))
	id := deliverytest.MessageID(s.campaign, 1)
	s.Post(s.through, provider.Inbound{Receipts: []provider.Receipt{{ID: id.String(), Code: "EXPIRED"}}})
	s.optOut(blocked, 1)
	require.Equal(t, "EXPIRED", s.Message(id).Code)
	require.Len(t, s.Blacklist(s.merchant), 1)

	require.NoError(t, s.Consent.Unblock(t.Context(), s.merchant, deliverytest.Number(0)))
	s.optOut(blocked, 1)
	require.Empty(t, s.Blacklist(s.merchant))
}
