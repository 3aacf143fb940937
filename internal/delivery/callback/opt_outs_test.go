package callback_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/delivery/dispatch"
	"github.com/hongyan-sms/hongyan/internal/delivery/health"
	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/ledger"
	"github.com/hongyan-sms/hongyan/internal/phone"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

const blocked = "isv.BLOCKED"

// scene is a campaign whose first calls are in flight.
type scene struct {
	*deliverytest.World
	t        *testing.T
	node     *dispatch.Dispatcher
	merchant ident.Merchant
	through  channel.Channel
	campaign ledger.Directive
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
	var news provider.News
	for _, seq := range seqs {
		id := deliverytest.MessageID(s.campaign, seq).String()
		news.Receipts = append(news.Receipts, provider.Receipt{ID: id, Code: code, Fault: provider.OptedOut, MayEcho: true})
	}
	s.Post(s.through, news)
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
			case !slices.ContainsFunc(c.Messages, func(m ledger.Message) bool { return atFault(m.Seq) }):
				return provider.Result{Outcome: provider.Accepted}
			case len(c.Messages) > 1:
				return provider.Result{Outcome: provider.Refused, Code: blocked}
			}
			return provider.Result{Outcome: provider.Rejected, Code: blocked, Fault: provider.OptedOut}
		})
	}
}

func (s *scene) alerts(watch string) (texts []string) {
	troubles, err := health.Watches(health.Needs{DB: s.DB, Clock: func() time.Time { return s.Now }})[watch](s.t.Context())
	require.NoError(s.t, err)
	for _, trouble := range troubles {
		texts = append(texts, trouble.Text.Error())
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
	require.Equal(t, ledger.Counts{Audience: 4, Accepted: 3, Failed: 1}, s.Counts(s.campaign))
	require.Equal(t, map[phone.Number]string{deliverytest.Number(2): store.FromProvider}, s.Blacklist(s.merchant))
}

func TestAnEarlyOptOutCountsOnceItsCallIsAccepted(t *testing.T) {
	s := newScene(t, 4)
	s.optOut(blocked, 2)
	require.Empty(t, s.Blacklist(s.merchant))
	s.answer(all(provider.Accepted))
	require.Equal(t, ledger.Counts{Audience: 4, Accepted: 3, Undelivered: 1}, s.Counts(s.campaign))
	require.Equal(t, map[phone.Number]string{deliverytest.Number(1): store.FromProvider}, s.Blacklist(s.merchant))
}

func TestAnOptOutInAnUnansweredCallWaitsForANeighboursReceipt(t *testing.T) {
	s := newScene(t, 3)
	s.answer(all(provider.Unknown))
	s.optOut(blocked, 1, 2)
	s.match()
	require.Equal(t, ledger.Counts{Audience: 3, Unknown: 3}, s.Counts(s.campaign))
	require.Empty(t, s.Blacklist(s.merchant))

	s.Post(s.through, provider.News{Receipts: []provider.Receipt{{ID: deliverytest.MessageID(s.campaign, 3).String(), Delivered: true}}})
	s.match()
	require.Equal(t, ledger.Counts{Audience: 3, Delivered: 1, Undelivered: 2}, s.Counts(s.campaign))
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
			require.Len(t, s.Blacklist(s.merchant), 19)
			require.Len(t, s.alerts("opt-outs"), 1)
			require.Contains(t, s.alerts("opt-outs")[0], blocked)
			s.Advance(73 * time.Hour)
			require.Empty(t, s.alerts("opt-outs"))
		})
	}
}

func TestOneOptOutInTenIsBelieved(t *testing.T) {
	s := newScene(t, 250)
	s.refuse(func(seq int64) bool { return seq%10 == 0 })
	require.Equal(t, ledger.Counts{Audience: 250, Accepted: 225, Failed: 25}, s.Counts(s.campaign))
	require.Len(t, s.Blacklist(s.merchant), 25)
	require.Empty(t, s.alerts("opt-outs"))
}

func TestAnOptOutInALaterReceiptCountsOnce(t *testing.T) {
	s := newScene(t, 1)
	s.answer(all(provider.Accepted))
	id := deliverytest.MessageID(s.campaign, 1)
	s.Post(s.through, provider.News{Receipts: []provider.Receipt{{ID: id.String(), Code: "EXPIRED"}}})
	s.optOut(blocked, 1)
	require.Equal(t, "EXPIRED", s.Message(id).Code)
	require.Len(t, s.Blacklist(s.merchant), 1)

	require.NoError(t, s.Consent.Unblock(t.Context(), s.merchant, deliverytest.Number(0)))
	s.optOut(blocked, 1)
	require.Empty(t, s.Blacklist(s.merchant))
}
