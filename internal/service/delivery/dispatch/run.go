package dispatch

import (
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

const (
	// rereadTTL is how long a shard's rounds read their ended calls' messages first, after one found some changed.
	rereadTTL = time.Second
	// collisionBackoff is the longest wait of a batch whose rounds keep losing a shared channel's room to other rounds.
	collisionBackoff = 20 * time.Millisecond
)

// run commits an assignment, and returns the calls that it has marked. After a failure the shard pauses.
func (d *Dispatcher) run(ctx context.Context, a *assignment, pause time.Duration) ([]*Call, error) {
	due := a.due
	r, err := d.commitRound(ctx, a)
	// A receipt or another node has changed a message of an ended call, or another round has taken the same room.
	stale := errors.Is(err, db.ErrStale)
	if stale {
		a.reread = true
		r, err = d.commitRound(ctx, a)
	}
	collided := errors.Is(err, db.ErrStale)
	if collided { // The answers are recorded all the same.
		a.due = nil
		r, err = d.commitRound(ctx, a)
	}

	d.mutex.Lock()
	defer d.mutex.Unlock()
	now := d.Ledger.Now()
	defer d.releaseProbes(a)
	a.shard.runningSince = time.Time{}
	if stale {
		a.shard.rereadUntil = time.Now().Add(rereadTTL)
	}
	if err != nil {
		a.shard.failures++
		d.scheduler.backOff(due, now, 4*failureBackoff)
		a.shard.retryAt = time.Now().Add(pause)
		for _, c := range a.ended {
			a.shard.addEnded(c)
		}
		return nil, err
	}
	if collided {
		d.scheduler.backOff(due, now, collisionBackoff)
	}
	d.afterCommit(r, now)
	return r.calls, nil
}

// afterCommit updates the dispatcher's memory to match a round that has committed. The caller holds the mutex.
func (d *Dispatcher) afterCommit(r *round, now time.Time) {
	for id, report := range r.reports {
		d.scheduler.room(id).report(report, r.begun, now)
	}
	for _, c := range r.ended {
		d.countCall(c, -1)
		room := d.scheduler.room(c.claim.Channel)
		room.freed = d.scheduler.tick()
		if _, reported := r.reports[c.claim.Channel]; !reported {
			room.fullUntil = time.Time{}
		}
	}
	for b, saved := range r.savedHealth {
		b.healthUnsaved = b.health != saved
	}
	r.shard.inFlight += len(r.calls)
	for _, c := range r.calls {
		d.countCall(c, +1)
		if c.claim.probe {
			c.claim.breaker.probing = true
		}
	}
	for _, t := range r.turns {
		d.scheduler.record(t, r.begun, now)
	}
}

// countCall adds 1 or -1 to the unrecorded calls of a call's claim, channel and merchant.
func (d *Dispatcher) countCall(c *Call, change int) {
	c.claim.openCalls += int64(change)
	if c.claim.openCalls == 0 {
		d.openClaims.Delete(c.claim.ID)
	} else if change > 0 && c.claim.openCalls == 1 {
		d.openClaims.Store(c.claim.ID, true)
	}
	d.scheduler.room(c.claim.Channel).openCalls += int64(change)
	if !c.claim.route.Shared() {
		d.merchantCalls[c.claim.Merchant] += change
	}
}
