package dispatch

import (
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// A message whose own channels have no room is postponed for this long, if the messages behind it could be sent.
	singlePostponement   = 500 * time.Millisecond
	campaignPostponement = 30 * time.Second
	// minOutageToPostpone is how long a campaign message's channels must have been failing before it is postponed. A
	// campaign is in phone order, so all of a country's messages would be postponed, which a short fault is not worth.
	minOutageToPostpone = 10 * time.Second
)

// router chooses a channel for each message of one batch, during that batch's turn.
type router struct {
	plan  *route.Plan
	batch *ledger.Batch
	now   time.Time
	// builders has one element for each route that may be used now, best first.
	builders []*claimBuilder
	// quota is how many more messages the merchant's daily quota allows.
	quota int64
	// blocked is set once a message has had to wait, and blockedOn is the routes that it waits for.
	blocked   bool
	blockedOn route.Set
	// recheckAt is when a blocked batch gets a turn in any case.
	recheckAt time.Time
}

func (r *round) newRouter(batch *ledger.Batch, quota int64) (*router, error) {
	plan, err := r.routes.Options(batch.Batch).Plan(r.Sender, batch.Batch)
	if err != nil {
		return nil, fmt.Errorf("plan routes: %w", err)
	}
	result := &router{plan: plan, batch: batch, now: r.tx.Now, quota: quota, recheckAt: r.tx.Now.Add(maxSleep)}
	if plan.AwaitsRecheck(r.tx.Now) {
		result.recheckAt = r.tx.Now.Add(recheckInterval)
		return result, nil
	}
	for index, via := range plan.Routes {
		if via.Inactive {
			continue
		}
		capacity, err := r.capacityOf(via.Channel)
		if err != nil {
			return nil, err
		}
		if barredUntil := capacity.breaker.barredUntil[batch.Version.ID]; barredUntil.After(r.tx.Now) {
			result.recheckAt = earlier(result.recheckAt, barredUntil)
			continue
		}
		result.builders = append(result.builders, r.newClaimBuilder(batch, plan, index, capacity))
	}
	return result, nil
}

// room estimates how many more messages the router could mark. If every route takes every message, the tiers after the
// first healthy one are not counted, since no message would reach them.
func (r *router) room() int {
	room := 0
	var healthy *claimBuilder
	for _, b := range r.builders {
		if healthy != nil && b.tier != healthy.tier {
			break
		}
		room += b.room()
		if breaker := &b.capacity.breaker; r.plan.Uniform && !breaker.open && !breaker.slow(r.now) {
			healthy = b
		}
	}
	return int(min(int64(room), r.quota))
}

// readAhead returns how many messages are worth reading. With no room, a campaign is blocked on all its routes. Another
// batch still has one message read, since each of its messages has an expiry of its own.
func (r *router) readAhead() int {
	room := r.room()
	if room == 0 && r.batch.Traits().Staged {
		r.block(route.All, time.Time{})
		return 0
	}
	return max(room, 1)
}

// canProbe reports whether a channel with an open breaker would take a probe now.
func (r *router) canProbe() bool {
	return slices.ContainsFunc(r.builders, func(b *claimBuilder) bool { return b.claim.probe && b.room() > 0 })
}

// assign marks a message as sending on a channel, suppresses it if no route takes it, or postpones it so that the
// messages behind it can go. It returns false if it does none of these: the message then keeps its place, and blocks
// the rest.
func (r *router) assign(c *store.Candidate) bool {
	routes, refusal := r.plan.RoutesFor(&c.Message)
	if refusal.Reason != "" {
		r.batch.Drop(&c.Message, messaging.Suppressed, refusal.Reason, refusal.Code)
		return true
	}
	if r.quota == 0 {
		r.block(routes, c.ExpiresAt)
		return false
	}
	chosen, anyUsable := r.choose(c, routes, false)
	if !anyUsable { // A slow channel is better than none.
		chosen, _ = r.choose(c, routes, true)
	}
	if chosen != nil {
		lastRoute := bits.OnesCount64(uint64(routes)) == 1
		chosen.add(r.batch, c, lastRoute)
		r.quota--
		return true
	}
	if r.shouldPostpone(routes) {
		wait := singlePostponement
		if r.batch.Traits().Staged {
			wait = campaignPostponement
		}
		r.batch.Postpone(&c.Message, wait, c.CallSize)
		return true
	}
	r.block(routes, c.ExpiresAt)
	return false
}

// block notes that a message waits for some routes, at most until its expiry unless that is zero.
func (r *router) block(on route.Set, expiry time.Time) {
	if !expiry.IsZero() {
		r.recheckAt = earlier(r.recheckAt, expiry)
	}
	r.blocked = true
	r.blockedOn |= on
}

// shouldPostpone reports whether a message that none of its routes has room for should let the others go first. That
// needs another route with room and, in a campaign, a lasting outage on all of the message's own routes.
func (r *router) shouldPostpone(routes route.Set) bool {
	othersHaveRoom := false
	for _, b := range r.builders {
		if !routes.Has(b.routeIndex) {
			othersHaveRoom = othersHaveRoom || b.room() > 0
		} else if r.batch.Traits().Staged && !b.capacity.breaker.failedFor(minOutageToPostpone, r.now) {
			return false
		}
	}
	return othersHaveRoom
}

// nextWakeup returns when the batch should have its next turn: at once, or if it is blocked, when one of the channels
// that it waits for may have room.
func (r *router) nextWakeup() wakeup {
	if !r.blocked || r.quota == 0 { // The next turn finds the quota used up, and waits for that.
		return wakeup{at: r.now}
	}
	next := wakeup{at: r.recheckAt, mayFailOver: len(r.builders) > 1}
	for _, b := range r.builders {
		switch {
		case !r.blockedOn.Has(b.routeIndex): // The waiting message may be postponed, once this route has room for others.
			next.at = earlier(next.at, r.now.Add(recheckInterval))
		case b.yieldsUntil.After(r.now):
			next.at = earlier(next.at, b.yieldsUntil)
		case b.capacity.isFull():
			next.channels = append(next.channels, b.capacity.ID)
		case b.freeCalls() == 0:
			next.merchantCalls = true
			next.at = earlier(next.at, r.now.Add(recheckInterval))
		}
		if b.capacity.breaker.slow(r.now) {
			next.at = earlier(next.at, b.capacity.breaker.slowUntil)
		}
	}
	return next
}
