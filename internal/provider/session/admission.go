package session

import (
	"context"
	"time"
)

// A message waits to begin for at most its time divided by this. A later part waits for the same fraction of its share.
const queueWaitDivisor = 4

// begin waits until a message may write its first part, and then counts its parts as outstanding. Half a message cannot
// be taken back, so messages that have begun go first, and no more begin than can be finished.
func (p *pacer) begin(ctx context.Context, parts int, until time.Time, closing <-chan struct{}) (failure string) {
	var free bool
	p.update(func(now time.Time) {
		if !p.canFinish(parts, timeLeft(ctx), now) {
			failure = codeTooSlow
			return
		}
		if !p.throttled(now) && (parts == 1 || p.queued == 0) {
			free = p.admit(parts, timeLeft(ctx), now)
		}
		if !free {
			p.queued++
		}
	})
	if free || failure != "" {
		return failure
	}
	defer p.update(func(time.Time) { p.queued-- })
	expired := time.After(time.Until(until))
	// A nil channel is never ready, so only the head of the queue wakes on changed and due.
	queueHead := p.queueHead
	var changed chan struct{}
	var due <-chan time.Time
	for {
		select {
		case queueHead <- struct{}{}:
			queueHead, changed = nil, p.changed
			defer func() { <-p.queueHead }()
		case <-changed:
		case <-due:
		case <-expired:
			return Throttled
		case <-ctx.Done():
			return codeTimeout
		case <-closing:
			return codeStopped
		}
		p.mutex.Lock()
		now := time.Now()
		free = p.admit(parts, timeLeft(ctx), now)
		if p.next.After(now) {
			due = time.After(p.next.Sub(now))
		}
		p.mutex.Unlock()
		if free {
			return ""
		}
	}
}

// overtake gives the next free time to a one-part message, if a delayed message is keeping others from beginning.
func (p *pacer) overtake(ctx context.Context) (begun bool) {
	p.update(func(time.Time) {
		begun = p.delayed > 0
		if begun {
			p.outstanding++
		}
	})
	if begun {
		p.resume(ctx, 1, 0)
	}
	return begun
}

// admit lets a message begin if it may do so now, and then counts its parts as outstanding. The caller holds the mutex.
func (p *pacer) admit(parts int, left time.Duration, now time.Time) bool {
	if p.resuming > 0 || p.delayed > 0 || p.next.After(now) || !p.canFinish(parts, left, now) {
		return false
	}
	// A throttle can come at any time. So the outstanding parts are limited to a third of what the provider has just
	// accepted in as much time as is left, or else to one for each second.
	if parts > 1 && p.outstanding > 0 && p.outstanding+parts > max(p.meter.taken(left, now)/3, int(left.Seconds())) {
		return false
	}
	if now.Before(p.deferredResponsesUntil) && p.outstanding > 0 && p.outstanding+parts > p.window { // All its parts will await a response at once.
		return false
	}
	p.outstanding += parts
	p.reserve(now)
	return true
}

// canFinish is false if a message would run out of time even with the provider to itself.
func (p *pacer) canFinish(parts int, left time.Duration, now time.Time) bool {
	if parts == 1 {
		return true
	}
	latency := p.meter.minLatency(now)
	if !p.throttled(now) || latency == 0 {
		return latency < left
	}
	return latency+time.Duration(parts-1)*time.Second/time.Duration(p.meter.peakRate(historySpan, now)) < left
}

// resume waits until a begun message may write the next of its remaining parts, and for at least backoff. It caps both
// waits, so that pacing does not use up the message's time.
func (p *pacer) resume(ctx context.Context, remaining int, backoff time.Duration) {
	maxWait := max(timeLeft(ctx)/time.Duration(queueWaitDivisor*remaining), minBackoff)
	sleep(ctx, min(backoff, maxWait))
	var wait time.Duration
	p.update(func(now time.Time) {
		wait = p.next.Sub(now)
		if wait <= maxWait {
			p.reserve(now)
		}
		if wait > 0 {
			p.resuming++
		}
	})
	if wait > 0 {
		sleep(ctx, min(wait, maxWait))
		p.update(func(time.Time) { p.resuming-- })
	}
}

func (p *pacer) defersResponses() bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return time.Now().Before(p.deferredResponsesUntil)
}

// release takes accepted parts off the outstanding count.
func (p *pacer) release(parts int) { p.update(func(time.Time) { p.outstanding -= parts }) }

func timeLeft(ctx context.Context) time.Duration {
	if deadline, bounded := ctx.Deadline(); bounded {
		return time.Until(deadline)
	}
	return ioTimeout
}

func sleep(ctx context.Context, span time.Duration) {
	if span > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(span):
		}
	}
}
