package dispatch

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/delivery/books"
	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/ledger"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/sms"
	"github.com/hongyan-sms/hongyan/internal/trace"
)

// claim is a stored claim, and what its calls need to go out and be recorded.
type claim struct {
	store.Claim
	sender      provider.Sender
	breaker     *breaker
	wording     *sms.Template
	traceID     string
	retryDelays []time.Duration
	probe       bool
	// open counts its calls that are not recorded yet.
	open int64
}

func (c *claim) context() context.Context { return trace.With(context.Background(), c.traceID) }

// call is one request to a provider.
type call struct {
	claim    *claim
	messages []ledger.Message
	size     int
	answer   provider.Answer
}

// load packs marked messages into the calls of one claim.
type load struct {
	route *route
	claim *claim
	calls []*call
}

func (r *round) newLoad(batch *books.Batch, route *route) (*load, error) {
	wording, err := batch.Version.Parse()
	if err != nil {
		return nil, err
	}
	delays := r.RetryDelays()
	if route.RetryDelaysMS != nil {
		delays = make([]time.Duration, len(route.RetryDelaysMS))
		for i, ms := range route.RetryDelaysMS {
			delays[i] = time.Duration(ms) * time.Millisecond
		}
	}
	return &load{route: route, claim: &claim{
		Claim: store.Claim{
			ID: ident.New(), Merchant: batch.Merchant, Batch: batch.ID, Channel: route.ID, FirstSeq: math.MaxInt64,
			MarkedAt: r.books.Now, Deadline: r.books.Now.Add(route.Timeout()),
		},
		sender: route.sender, breaker: route.breaker, wording: wording, traceID: batch.TraceID, retryDelays: delays,
		probe: route.breaker.open,
	}}, nil
}

// room is the most messages that it could still take.
func (l *load) room() int {
	room := l.route.freeCalls * l.route.batchSize
	if last := l.last(); last != nil {
		room += last.size - len(last.messages)
	}
	return min(room, l.route.allowance)
}

func (l *load) last() *call {
	if len(l.calls) == 0 {
		return nil
	}
	return l.calls[len(l.calls)-1]
}

// add marks a candidate, unless there is no room for it.
func (l *load) add(batch *books.Batch, c *store.Candidate) bool {
	if l.route.allowance == 0 {
		return false
	}
	size := min(cmp.Or(c.CallSize, l.route.batchSize), l.route.batchSize)
	last := l.last()
	if last == nil || last.size != size || len(last.messages) == size {
		if l.route.freeCalls == 0 {
			return false
		}
		last = &call{claim: l.claim, size: size, messages: make([]ledger.Message, 0, min(size, 128))}
		l.calls = append(l.calls, last)
		l.route.freeCalls--
		l.claim.Calls++
	}
	batch.Mark(c, l.route.ID)
	last.messages = append(last.messages, c.Message)
	l.claim.FirstSeq, l.claim.LastSeq = min(l.claim.FirstSeq, c.Seq), max(l.claim.LastSeq, c.Seq)
	l.route.spend()
	return true
}
