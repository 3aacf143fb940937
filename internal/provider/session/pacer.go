package session

import (
	"math"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

const (
	// A throttle sets the rate to this share of the provider's peak rate within recentSpan.
	throttleFactor, recentSpan = 0.9, 3 * time.Second
	// A throttle on a quiet connection says little about the limit, so the rate stays above this. The backoff delay
	// copes with a slower provider.
	minRate = 4.0
	// The rate is back at the old limit in 2 s and has doubled after this long. It grows ever faster until historySpan
	// lifts the limit.
	doublingTime = 5 * time.Second
	// The wait before a refused part goes again doubles between these.
	minBackoff, maxBackoff = 20 * time.Millisecond, time.Second
	// A timer that fires this late does not lower the rate.
	timerSlack = 5 * time.Millisecond
)

// pacer spaces a sender's submits once its provider has throttled one.
type pacer struct {
	// queueHead is held by the first of the messages that wait to begin, and changed wakes that message.
	queueHead, changed chan struct{}

	mutex sync.Mutex
	meter meter
	// limit is the parts a second that the provider was taking at throttledAt.
	limit       int
	throttledAt time.Time
	// backoff grows while throttles follow each other, and next is the earliest time for the next part.
	backoff time.Duration
	next    time.Time
	// outstanding counts the parts of begun messages that are not accepted yet, resuming the parts that wait for their
	// time, and queued the messages that wait to begin.
	outstanding, resuming, queued int
	// delayed counts the begun messages that keep being throttled. Until they end, only verification codes may begin.
	delayed int
	window  int
	// Until deferredResponsesUntil, the provider is assumed to respond to a long message only once it has all the
	// parts.
	deferredResponsesUntil time.Time
}

func newPacer(window int) *pacer {
	return &pacer{window: window, queueHead: make(chan struct{}, 1), changed: make(chan struct{}, 1)}
}

func (p *pacer) update(do func(now time.Time)) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	do(time.Now())
	trySend(p.changed, struct{}{})
}

func (p *pacer) throttled(now time.Time) bool { return now.Sub(p.throttledAt) < historySpan }

// rate is in parts a second, or 0 for no limit.
func (p *pacer) rate(now time.Time) float64 {
	if !p.throttled(now) {
		return 0
	}
	elapsed := now.Sub(p.throttledAt).Seconds() / doublingTime.Seconds()
	return max(throttleFactor*float64(p.limit), minRate) * math.Exp2(elapsed*elapsed)
}

func (p *pacer) gap(now time.Time) time.Duration {
	if !p.throttled(now) {
		return 0
	}
	return time.Duration(float64(time.Second) / p.rate(now))
}

// reserve gives the next free time to a part.
func (p *pacer) reserve(now time.Time) {
	p.next = later(p.next, now.Add(-timerSlack)).Add(p.gap(now))
}

// dispatchRate is the rate at which to hand the sender messages, so that they wait in the ledger, where verification
// codes go first.
func (p *pacer) dispatchRate() float64 {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.queued > 1 {
		return p.rate(time.Now()) / 2
	}
	return p.rate(time.Now())
}

// isAccepting reports whether the provider is taking parts, though it may throttle others.
func (p *pacer) isAccepting() bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	now := time.Now()
	tooSoonToTell := p.outstanding > 0 && p.meter.taken(historySpan, now) == 0
	return tooSoonToTell || p.meter.taken(recentSpan, now) > 0
}

// record adjusts the rate to the result of a part that was written at sent.
func (p *pacer) record(sent time.Time, result provider.Result) {
	p.update(func(now time.Time) {
		switch {
		case result.Outcome == provider.Accepted:
			p.meter.add(now, now.Sub(sent))
			p.backoff = 0
		case isThrottle(result) && !sent.Before(p.throttledAt): // Parts that were in flight together count as one throttle.
			p.limit = p.meter.peakRate(recentSpan, now)
			p.throttledAt = now
			p.backoff = nextBackoff(max(p.backoff, p.gap(now)/2))
			p.next = later(p.next, now.Add(p.backoff))
		}
	})
}

func nextBackoff(backoff time.Duration) time.Duration {
	return min(max(2*backoff, minBackoff), maxBackoff)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
