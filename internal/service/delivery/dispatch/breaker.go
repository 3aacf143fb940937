package dispatch

import (
	"cmp"
	"maps"
	"math/bits"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// A call fails in one of two ways. In a fault the provider takes no message, so probing costs nothing, and is done
// sooner and more often. In a loss the message may end unknown or failed.
const (
	minFaultPause = 100 * time.Millisecond
	maxFaultPause = 5 * time.Second
	minLossPause  = time.Second
	maxLossPause  = time.Minute
	// maxRetryAfter limits the pause that a provider can ask for.
	maxRetryAfter = 5 * time.Minute
	// slowPause is how long other channels are preferred to a slow one.
	slowPause = 30 * time.Second

	// A breaker opens after maxConsecutiveLosses losses in a row, or after badCalls losses among the last recentCalls
	// calls. As many slow calls make the channel count as slow.
	maxConsecutiveLosses = 5
	badCalls             = 10
	recentCalls          = 20
)

// callWindow has one bit for each of the last recentCalls calls, set if the call was bad. The newest is the lowest.
type callWindow uint32

func (w *callWindow) add(bad bool) {
	*w = (*w << 1) & (1<<recentCalls - 1)
	if bad {
		*w |= 1
	}
}

func (w callWindow) tooManyBad() bool    { return bits.OnesCount32(uint32(w)) >= badCalls }
func (w callWindow) consecutiveBad() int { return bits.TrailingZeros32(^uint32(w)) }

// breaker is this node's circuit breaker for one channel. While it is open, only a probe of one message is sent, after
// a pause that doubles each time the probe fails.
type breaker struct {
	channel ident.ID
	owner   ident.Merchant
	// revision is that of the channel's settings.
	revision int64

	open bool
	// probing is set while a probe is in flight.
	probing bool
	// prober is the running round that may send the next probe, since rounds on a shared channel run side by side.
	// probeRefused is set once it has kept another round from probing.
	prober                       *assignment
	probeRefused                 bool
	nextProbeAt, nextBulkProbeAt time.Time
	faultPause, lossPause        time.Duration
	losses, slowCalls            callWindow
	// hurried lets the bulk lane probe before nextBulkProbeAt.
	hurried bool
	// lastFailedBatch is the batch whose call last opened the breaker or kept it open.
	lastFailedBatch ident.ID

	// slowUntil is the end of the time in which other channels are preferred. A slow channel is not stopped, since its
	// calls still arrive.
	slowUntil time.Time
	// barredUntil says, by template version, when the provider may take it again, as after its hours for marketing.
	// Copies of the breaker share the map, so it is replaced and never changed.
	barredUntil map[ident.ID]time.Time

	// health is what the channel's page shows, or will show after the next round if healthUnsaved is set.
	health        store.Health
	healthUnsaved bool
}

// breakerOf returns a channel's breaker, and a new one if the channel was edited. The caller holds the mutex.
//
// The breaker adopts the health that other nodes have stored. The node that saw a fault may never make another call,
// and then only this node can record that the fault is over.
func (d *Dispatcher) breakerOf(channel store.Channel) *breaker {
	b := d.breakers[channel.ID]
	if b == nil || b.revision < channel.Revision {
		b = &breaker{channel: channel.ID, owner: channel.Merchant, revision: channel.Revision}
		d.breakers[channel.ID] = b
	}
	if !b.healthUnsaved {
		b.health = channel.Health
	}
	return b
}

// copyFor returns the copy that a round works on. While a probe is due, only one running round's copy allows it.
func (b *breaker) copyFor(a *assignment, now time.Time) breaker {
	if b.open && b.prober == nil && b.probesAllowed(now) > 0 {
		b.prober = a
		a.probed = append(a.probed, b)
	}
	copied := *b
	if b.prober != nil && b.prober != a {
		b.probeRefused = true
		copied.probing = true
	}
	return copied
}

// probesAllowed returns how many messages an open breaker lets through.
func (b *breaker) probesAllowed(now time.Time) int {
	if b.probing || now.Before(b.nextProbeAt) {
		return 0
	}
	return 1
}

// yieldsUntil returns until when a batch may not probe, or zero if the breaker is closed. The batch that failed last gives
// the others the first chance, in case the fault lies with its own message. Otherwise one code that the gateway throttles
// would stop the whole channel.
func (b *breaker) yieldsUntil(batch *store.Batch) (until time.Time) {
	switch {
	case !b.open:
	case batch.Lane() == policy.BulkLane && b.defersBulk() && !b.hurried:
		until = b.nextBulkProbeAt
	case batch.ID == b.lastFailedBatch:
		until = b.nextProbeAt
	}
	if batch.ID == b.lastFailedBatch && b.open {
		until = until.Add(pollInterval)
	}
	return until
}

func (b *breaker) defersBulk() bool { return b.open && b.nextBulkProbeAt.After(b.nextProbeAt) }

func (b *breaker) slow(now time.Time) bool { return now.Before(b.slowUntil) }

// failedFor reports whether the breaker is open, and the channel has been failing for at least a duration.
func (b *breaker) failedFor(duration time.Duration, now time.Time) bool {
	return b.open && b.health != (store.Health{}) && now.Sub(b.health.FailingSince) >= duration
}

// record updates the breaker with a call's answer. It returns the pause that the answer begins, or 0.
func (b *breaker) record(c *Call, now time.Time) time.Duration {
	if _, unapproved := c.unapproved(); unapproved && c.Answer.RetryAfter > 0 {
		barred := map[ident.ID]time.Time{}
		maps.Copy(barred, b.barredUntil)
		barred[c.claim.batch.Version.ID] = now.Add(min(c.Answer.RetryAfter, maxRetryAfter))
		b.barredUntil = barred
	}
	if b.open && !c.claim.probe { // The call began before the breaker opened.
		return 0
	}
	b.probing = false
	if c.channelError() == nil {
		b.recordSuccess(c, now)
		return 0
	}
	pause := b.recordFailure(c)
	if pause > 0 {
		b.open = true
		b.nextProbeAt = now.Add(pause)
		b.lastFailedBatch = c.claim.Batch
		b.markFailing(c.Answer.Results[0].Code, now)
	}
	return pause
}

// recordFailure counts a failed call, and returns the pause until the next probe, or 0 if the call calls for none.
func (b *breaker) recordFailure(c *Call) time.Duration {
	outcome := c.Answer.Results[0].Outcome
	switch {
	case c.Answer.Busy: // The adapter has slowed down by itself.
		return 0
	case outcome == provider.NotTaken:
		b.faultPause = min(max(2*b.faultPause, minFaultPause), maxFaultPause)
		return max(b.faultPause, min(c.Answer.RetryAfter, maxRetryAfter))
	case outcome == provider.Refused && len(c.Messages) > 1: // Splitting the call will show whether a message is at fault.
		return 0
	}
	b.losses.add(true)
	if !b.open && b.losses.consecutiveBad() < maxConsecutiveLosses && !b.losses.tooManyBad() {
		return 0
	}
	b.lossPause = min(max(2*b.lossPause, minLossPause), maxLossPause)
	return b.lossPause
}

// recordSuccess closes the breaker. It keeps the recent losses, so that a channel which still loses many calls opens
// again at the next loss.
func (b *breaker) recordSuccess(c *Call, now time.Time) {
	b.open = false
	b.faultPause = 0
	b.losses.add(false)
	if !b.losses.tooManyBad() {
		b.lossPause = 0
	}

	slowAfter := time.Duration(cmp.Or(c.claim.route.SlowCallMS, c.claim.route.TimeoutMS/2)) * time.Millisecond
	b.slowCalls.add(c.Took > slowAfter)
	if b.slowCalls.tooManyBad() {
		b.slowUntil = now.Add(slowPause)
		b.slowCalls = 0
		b.markFailing("slow", now)
	} else if !b.slow(now) {
		b.setHealth(store.Health{})
	}
}

func (b *breaker) markFailing(code string, now time.Time) {
	b.setHealth(store.Health{FailingSince: cmp.Or(b.health.FailingSince, now), FailureCode: code})
}

func (b *breaker) setHealth(health store.Health) {
	if health != b.health {
		b.health = health
		b.healthUnsaved = true
	}
}
