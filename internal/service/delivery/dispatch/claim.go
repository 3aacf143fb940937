package dispatch

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

var errCallFailed = errors.New("the call failed")

// claim is a stored claim, and what its calls need to go out and be recorded.
type claim struct {
	store.Claim
	provider.Description
	sender  provider.Sender
	breaker *breaker
	ledger  *ledger.Ledger
	// batch is as it was read, for what never changes in it.
	batch       *store.Batch
	way         route.Route
	wording     *sms.Template
	retryDelays []time.Duration
	probe       bool
	// open counts its calls that are not recorded yet.
	open int64
}

// Call is one request to a provider.
type Call struct {
	Messages []messaging.Message
	// Answer, with one result for each message, and Took are set by whoever makes the call.
	Answer provider.Answer
	Took   time.Duration

	claim *claim
	size  int
	// lastResort is set if no other channel is left for its note.
	lastResort bool
}

// Claim says whose call it is, through which channel it goes, and by when.
func (c *Call) Claim() store.Claim { return c.claim.Claim }

// Compose returns the messages as the provider gets them.
func (c *Call) Compose() []provider.Message {
	messages := make([]provider.Message, len(c.Messages))
	for i := range c.Messages {
		messages[i] = c.claim.compose(&c.Messages[i])
	}
	return messages
}

// context is in the trace of its first message. Single messages that share a call have each their own.
func (c *Call) context() context.Context {
	return trace.With(context.Background(), cmp.Or(c.Messages[0].TraceID, c.claim.batch.TraceID))
}

func (c *Call) carriesAny(sortedSeqs []int64) bool {
	return slices.ContainsFunc(c.Messages, func(m messaging.Message) bool {
		_, found := slices.BinarySearch(sortedSeqs, m.Seq)
		return found
	})
}

// fault is nil if the call shows that its channel works.
func (c *Call) fault() error {
	if slices.ContainsFunc(c.Answer.Results, showsThatItWorks) {
		return nil
	}
	return errCallFailed
}

// unapproved reports whether the provider has refused the call's template, and with what code.
func (c *Call) unapproved() (code string, refused bool) {
	at := slices.IndexFunc(c.Answer.Results, func(r provider.Result) bool { return r.Outcome == provider.Unapproved })
	if at < 0 || c.claim.way.Binding == nil {
		return "", false
	}
	return c.Answer.Results[at].Code, true
}

// load packs marked messages into the calls of one claim.
type load struct {
	outlet *outlet
	place  int
	tier   int64
	claim  *claim
	calls  []*Call
}

func (r *round) newLoad(batch *ledger.Batch, plan *route.Plan, place int, o *outlet) *load {
	delays := r.RetryDelays()
	if o.RetryDelaysMS != nil {
		delays = xslices.Map(o.RetryDelaysMS, func(ms int64) time.Duration { return time.Duration(ms) * time.Millisecond })
	}
	l := &load{outlet: o, place: place, tier: plan.Routes[place].Tier, claim: &claim{
		Claim: store.Claim{
			ID: ident.New(), Merchant: batch.Merchant, Batch: batch.ID, Channel: o.ID, FirstSeq: math.MaxInt64,
			MarkedAt: r.tx.Now, Deadline: r.tx.Now.Add(o.Timeout()),
		},
		Description: o.Description, sender: o.sender, breaker: o.breaker, batch: new(*batch.Batch), way: plan.Routes[place],
		wording: plan.Wording, retryDelays: delays, probe: o.breaker.open, ledger: r.Ledger,
	}}
	if batch.Staff || o.Templated && batch.Campaign == 0 { // Each single message needs a label of its own.
		l.claim.BatchSize = 1
	}
	return l
}

// room is the most messages that it could still take.
func (l *load) room() int {
	if l.outlet.breaker.defers(l.claim.Batch, l.claim.MarkedAt) {
		return 0
	}
	room := l.outlet.freeCalls * l.claim.BatchSize
	if len(l.calls) > 0 {
		last := l.calls[len(l.calls)-1]
		room += last.size - len(last.Messages)
	}
	return min(room, l.outlet.allowance)
}

func (l *load) sizeFor(c *store.Candidate) int {
	return min(cmp.Or(c.CallSize, l.claim.BatchSize), l.claim.BatchSize)
}

// joinable returns the last call, if a candidate can go in it.
func (l *load) joinable(c *store.Candidate) *Call {
	if len(l.calls) == 0 {
		return nil
	}
	last := l.calls[len(l.calls)-1]
	if last.size != l.sizeFor(c) || len(last.Messages) == last.size || l.claim.SameValues && !slices.Equal(last.Messages[0].Values, c.Values) {
		return nil
	}
	return last
}

func (l *load) fits(c *store.Candidate) bool {
	return l.room() > 0 && (l.outlet.freeCalls > 0 || l.joinable(c) != nil)
}

// add marks a candidate that fits.
func (l *load) add(batch *ledger.Batch, c *store.Candidate, lastResort bool) {
	into := l.joinable(c)
	if into == nil {
		size := l.sizeFor(c)
		into = &Call{claim: l.claim, size: size, lastResort: lastResort, Messages: make([]messaging.Message, 0, min(size, 128))}
		l.calls = append(l.calls, into)
		l.outlet.freeCalls--
		l.claim.Calls++
	}
	batch.MarkSending(c, &l.outlet.Channel)
	into.Messages = append(into.Messages, c.Message)
	l.claim.FirstSeq, l.claim.LastSeq = min(l.claim.FirstSeq, c.Seq), max(l.claim.LastSeq, c.Seq)
	l.outlet.spend(c.Parts)
}
