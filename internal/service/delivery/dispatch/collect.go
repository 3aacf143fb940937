package dispatch

import (
	"time"

	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

const (
	// linger is how long an answer waits for more, so that one commit records many. It does not wait once
	// endedPerOpenCall calls have ended for each that is still in flight.
	linger           = 10 * time.Millisecond
	endedPerOpenCall = 3
	// If all of a full channel's calls take longer than slowCall, its room is what limits sending, and not the processor.
	// Its answers then do not wait at all.
	slowCall = 10 * time.Millisecond
)

// Collect gives calls that have ended to their breakers, and keeps them until a round has recorded them.
func (d *Dispatcher) Collect(calls []*Call) {
	for _, c := range calls {
		d.collect(c, 0)
	}
}

// collectSoon is Collect for a call of the pool.
func (d *Dispatcher) collectSoon(c *Call) { d.collect(c, linger) }

func (d *Dispatcher) collect(c *Call, wait time.Duration) {
	first := c.Answer.Results[0]
	if d.OnCall != nil {
		d.OnCall(c.claim.route.Kind, string(first.Outcome), c.Took)
	}
	if pause := d.keepEnded(c, wait); pause > 0 {
		d.Log.WarnContext(c.traceContext(), "a channel is failing, and rests", "channel", c.claim.Channel,
			"outcome", first.Outcome, "code", first.Code, "pause", pause.String())
	}
}

// keepEnded adds a call to those that its shard records within a wait. It returns the pause that the call's answer begins
// on its channel, or 0.
func (d *Dispatcher) keepEnded(c *Call, wait time.Duration) (pause time.Duration) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	now := d.Ledger.Now()
	s := d.shardOf(c.claim.Merchant)
	s.inFlight--
	s.addEnded(c)
	wall := time.Now()
	room := d.scheduler.room(c.claim.Channel)
	if c.Took < slowCall {
		room.quickAt = wall
	}
	if len(s.ended) >= endedPerOpenCall*s.inFlight || room.isFull(now) && wall.Sub(room.quickAt) > time.Second {
		wait = 0
	}
	if len(s.ended) == 1 || wait == 0 && s.recordAt.After(wall) {
		s.recordAt = wall.Add(wait)
		d.changed.Notify()
	}

	b := c.claim.breaker
	wasDeferred, wasUsable := b.defersBulk(), !b.open && !b.slow(now)
	pause = b.record(c, now)
	if pause > 0 && !c.claim.route.Shared() && c.claim.batch.Lane() == policy.BulkLane {
		d.deferBulkProbe(b, pause, now)
	}
	if wasDeferred && !b.open {
		d.hurryBulkProbes(b)
	}
	if wasUsable && (b.open || b.slow(now)) {
		d.scheduler.wakeForFailover(c.claim.Channel)
	}
	return pause
}
