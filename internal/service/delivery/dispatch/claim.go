package dispatch

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// claim is a stored claim, with what is needed to make its calls and record their answers.
type claim struct {
	store.Claim
	provider.Description
	sender  provider.Sender
	breaker *breaker
	ledger  *ledger.Ledger
	// batch is a copy from the round that made the claim. Only its fields that never change may be used.
	batch       *store.Batch
	route       route.Route
	wording     *sms.Template
	retryDelays []time.Duration
	// probe is set if the channel's breaker was open when the claim was made.
	probe bool
	// openCalls counts the calls that are not recorded yet.
	openCalls int64
}

// claimBuilder marks one batch's messages for one channel, and packs them into the calls of a claim.
type claimBuilder struct {
	capacity *channelCapacity
	// routeIndex is the channel's index in the batch's route.Plan.
	routeIndex int
	tier       int64
	claim      *claim
	calls      []*Call
	// yieldsUntil is when the batch may probe the channel.
	yieldsUntil time.Time
	// merchantCalls is how many more calls the merchant may have, of which this batch must leave some. It is nil on a
	// shared channel.
	merchantCalls *int
	leave         int
}

func (r *round) newClaimBuilder(batch *ledger.Batch, plan *route.Plan, routeIndex int, capacity *channelCapacity) *claimBuilder {
	delays := r.RetryDelays()
	if capacity.RetryDelaysMS != nil {
		delays = xslices.Map(capacity.RetryDelaysMS, func(ms int64) time.Duration { return time.Duration(ms) * time.Millisecond })
	}
	c := &claim{
		Claim: store.Claim{
			ID: ident.New(), Merchant: batch.Merchant, Batch: batch.ID, Channel: capacity.ID, FirstSeq: math.MaxInt64,
			MarkedAt: r.tx.Now, Deadline: r.tx.Now.Add(capacity.Timeout()),
		},
		Description: capacity.Description,
		sender:      capacity.sender,
		breaker:     capacity.liveBreaker,
		ledger:      r.Ledger,
		batch:       new(*batch.Batch),
		route:       plan.Routes[routeIndex],
		wording:     plan.Wording,
		retryDelays: delays,
		probe:       capacity.breaker.open,
	}
	// A notification goes alone. So does a single message on a templated channel, since it needs a label of its own.
	if batch.Traits().Notification || capacity.Templated && !batch.Traits().Staged {
		c.BatchSize = 1
	}
	b := &claimBuilder{capacity: capacity, routeIndex: routeIndex, tier: c.route.Tier, claim: c, yieldsUntil: capacity.breaker.yieldsUntil(batch.Batch)}
	if !capacity.Shared() {
		b.merchantCalls = r.callsLeftOf(batch.Merchant)
	}
	if batch.Lane() == policy.BulkLane {
		b.leave = urgentCalls
	}
	return b
}

// freeCalls returns how many new calls the builder could still make.
func (b *claimBuilder) freeCalls() int {
	if b.merchantCalls == nil {
		return b.capacity.freeCalls
	}
	return min(b.capacity.freeCalls, max(*b.merchantCalls-b.leave, 0))
}

// room returns the most messages that the builder could still take, in new calls and in its last one.
func (b *claimBuilder) room() int {
	if b.claim.MarkedAt.Before(b.yieldsUntil) {
		return 0
	}
	room := b.freeCalls() * b.claim.BatchSize
	if len(b.calls) > 0 {
		last := b.calls[len(b.calls)-1]
		room += last.maxSize - len(last.Messages)
	}
	return min(room, b.capacity.allowance)
}

// callSizeFor returns the most messages that a candidate's call may have.
func (b *claimBuilder) callSizeFor(c *store.Candidate) int {
	return min(cmp.Or(c.CallSize, b.claim.BatchSize), b.claim.BatchSize)
}

// joinableCall returns the last call if a candidate can join it, and otherwise nil.
func (b *claimBuilder) joinableCall(c *store.Candidate) *Call {
	if len(b.calls) == 0 {
		return nil
	}
	last := b.calls[len(b.calls)-1]
	if last.maxSize != b.callSizeFor(c) || len(last.Messages) == last.maxSize {
		return nil
	}
	if b.claim.SameValues && !slices.Equal(last.Messages[0].Values, c.Values) {
		return nil
	}
	return last
}

func (b *claimBuilder) fits(c *store.Candidate) bool {
	return b.room() > 0 && (b.freeCalls() > 0 || b.joinableCall(c) != nil)
}

// add marks a candidate as sending, and puts it in a call. The caller has checked that it fits.
func (b *claimBuilder) add(batch *ledger.Batch, c *store.Candidate, lastRoute bool) {
	call := b.joinableCall(c)
	if call == nil {
		size := b.callSizeFor(c)
		call = &Call{claim: b.claim, maxSize: size, lastRoute: lastRoute, Messages: make([]messaging.Message, 0, min(size, 128))}
		b.calls = append(b.calls, call)
		b.capacity.freeCalls--
		b.claim.Calls++
		if b.merchantCalls != nil {
			*b.merchantCalls--
		}
	}
	batch.MarkSending(c, &b.capacity.Channel)
	call.Messages = append(call.Messages, c.Message)
	b.claim.FirstSeq = min(b.claim.FirstSeq, c.Seq)
	b.claim.LastSeq = max(b.claim.LastSeq, c.Seq)
	b.capacity.consume(c.Parts)
}
