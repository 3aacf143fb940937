package dispatch

import (
	"context"
	"math/bits"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// A message whose own channels cannot take it steps aside for this long, if others behind it could go.
	singleStepsAside, campaignPostponement = 500 * time.Millisecond, 30 * time.Second
	// A campaign is in phone order, so all of a country's messages would step aside. A short fault is not worth that.
	longFault = 10 * time.Second
)

// fleet is the channels of one batch during its turn. It has a load for each way that is not off, best first.
type fleet struct {
	*route.Plan
	batch *ledger.Batch
	now   time.Time
	loads []*load
	quota int64
	// awaited is the ways of the message at which the line has stopped, if it has.
	awaited route.Set
	stopped bool
}

func (r *round) fleetOf(ctx context.Context, batch *ledger.Batch, quota int64) (*fleet, error) {
	channels, err := r.channelsOf(ctx, batch.Merchant)
	if err != nil {
		return nil, err
	}
	plan, err := route.NewPlan(ctx, r.tx.SQL, r.Sender, channels, batch.Batch)
	if err != nil {
		return nil, err
	}
	f := &fleet{Plan: plan, batch: batch, now: r.tx.Now, quota: quota}
	if plan.AwaitsRecheck(f.now) {
		return f, nil
	}
	for place, way := range plan.Routes {
		if way.Inactive {
			continue
		}
		outlet, err := r.outletOf(ctx, way.Channel)
		if err != nil {
			return nil, err
		}
		if !f.now.Before(outlet.breaker.barredUntil[batch.Version.ID]) {
			f.loads = append(f.loads, r.newLoad(batch, plan, place, outlet))
		}
	}
	return f, nil
}

// room is about how many messages it could still take.
func (f *fleet) room() (room int) {
	var working *load
	for _, l := range f.loads {
		if working != nil && l.tier != working.tier {
			break
		}
		if room += l.room(); f.Uniform && !l.outlet.breaker.open && !l.outlet.breaker.slow(f.now) {
			working = l
		}
	}
	return int(min(int64(room), f.quota))
}

func (f *fleet) probing() bool {
	return slices.ContainsFunc(f.loads, func(l *load) bool { return l.claim.probe && l.room() > 0 })
}

// place marks a message, leaves it out or has it step aside. Otherwise it stops the line, and returns false.
func (f *fleet) place(c *store.Candidate) bool {
	ways, refusal := f.RoutesFor(&c.Message)
	if refusal.Reason != "" {
		f.batch.Drop(&c.Message, messaging.Suppressed, refusal.Reason, refusal.Code)
		return true
	}
	chosen, works := f.choose(c, ways, false)
	if chosen == nil && !works { // A slow channel is still better than none.
		chosen, _ = f.choose(c, ways, true)
	}
	switch {
	case f.quota == 0:
	case chosen != nil:
		chosen.add(f.batch, c, bits.OnesCount64(uint64(ways)) == 1)
		f.quota--
		return true
	case f.stepsAside(ways):
		wait := singleStepsAside
		if f.batch.Campaign != 0 {
			wait = campaignPostponement
		}
		f.batch.Postpone(&c.Message, wait, c.CallSize)
		return true
	}
	f.stop(ways)
	return false
}

func (f *fleet) stop(ways route.Set) { f.awaited, f.stopped = f.awaited|ways, true }

// choose looks no further than the best priority that works: a channel that is merely busy does not spill to the next.
// Within it, weighted channels divide the messages, and the others take what they have room for.
func (f *fleet) choose(c *store.Candidate, ways route.Set, slowToo bool) (chosen *load, works bool) {
	var (
		tier, weights int64
		weighted      []*load
	)
	for _, l := range f.loads {
		switch breaker := l.outlet.breaker; {
		case !ways.Has(l.place), works && l.tier != tier:
		case breaker.open:
			if l.fits(c) {
				return l, true
			}
		case slowToo || !breaker.slow(f.now):
			if tier, works = l.tier, true; l.outlet.Weight > 0 {
				weighted, weights = append(weighted, l), weights+l.outlet.Weight
			} else if chosen == nil && l.fits(c) {
				chosen = l
			}
		}
	}
	if weights == 0 {
		return chosen, works
	}
	lot := route.HashBucket(c.Recipient, weights)
	for ; lot >= weighted[0].outlet.Weight; weighted = weighted[1:] {
		lot -= weighted[0].outlet.Weight
	}
	if weighted[0].fits(c) {
		return weighted[0], true
	}
	return chosen, true
}

func (f *fleet) stepsAside(ways route.Set) (othersCanGo bool) {
	for _, l := range f.loads {
		if !ways.Has(l.place) {
			othersCanGo = othersCanGo || l.room() > 0
		} else if f.batch.Campaign != 0 && !l.outlet.breaker.failedFor(longFault, f.now) {
			return false
		}
	}
	return othersCanGo
}

// rest is how long the batch can do without another turn.
func (f *fleet) rest() rest {
	if !f.stopped {
		return rest{until: f.now}
	}
	wait := rest{until: f.now.Add(recheckAfter)}
	for _, l := range f.loads {
		if f.awaited.Has(l.place) && (l.room() == 0 || l.outlet.freeCalls == 0) {
			wait.until, wait.orFreed = earlier(wait.until, l.outlet.nextChance(f.now)), append(wait.orFreed, l.outlet.ID)
		}
	}
	return wait
}
