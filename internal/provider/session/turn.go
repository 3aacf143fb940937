package session

import (
	"context"
	"time"
)

// A message waits to begin for at most its time divided by this. A later part waits for the same fraction of its share.
const waitingShare = 4

// begin waits until a message may write its first part, and then counts its parts as outstanding. Half a message cannot
// be taken back, so messages that have begun go first, and no more begin than can be finished.
func (p *pace) begin(ctx context.Context, parts int, until time.Time, leaving <-chan struct{}) (failure string) {
	var free bool
	p.change(func(now time.Time) {
		if !p.canFinish(parts, timeLeft(ctx), now) {
			failure = codeTooSlow
			return
		}
		if !p.slowed(now) && (parts == 1 || p.queued == 0) {
			free = p.admit(parts, timeLeft(ctx), now)
		}
		if !free {
			p.queued++
		}
	})
	if free || failure != "" {
		return failure
	}
	defer p.change(func(time.Time) { p.queued-- })
	expired := time.After(time.Until(until))
	// A nil channel is never ready, so only the head of the queue wakes on changed and due.
	gate := p.gate
	var changed chan struct{}
	var due <-chan time.Time
	for {
		select {
		case gate <- struct{}{}:
			gate, changed = nil, p.changed
			defer func() { <-p.gate }()
		case <-changed:
		case <-due:
		case <-expired:
			return Throttled
		case <-ctx.Done():
			return codeTimeout
		case <-leaving:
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
func (p *pace) overtake(ctx context.Context) (begun bool) {
	p.change(func(time.Time) {
		begun = p.delayed > 0
		if begun {
			p.owed++
		}
	})
	if begun {
		p.resume(ctx, 1, 0)
	}
	return begun
}

func (p *pace) admit(parts int, left time.Duration, now time.Time) bool {
	if p.resuming > 0 || p.delayed > 0 || p.next.After(now) || !p.canFinish(parts, left, now) {
		return false
	}
	// A throttle can come at any time. So the outstanding parts are limited to a third of what the provider has just
	// accepted in as much time as is left, or else to one for each second.
	if parts > 1 && p.owed > 0 && p.owed+parts > max(p.meter.taken(left, now)/3, int(left.Seconds())) {
		return false
	}
	if now.Before(p.joinsUntil) && p.owed > 0 && p.owed+parts > p.window { // All its parts will await an answer at once.
		return false
	}
	p.owed += parts
	p.book(now)
	return true
}

// canFinish is false if a message would run out of time even with the provider to itself.
func (p *pace) canFinish(parts int, left time.Duration, now time.Time) bool {
	if parts == 1 {
		return true
	}
	answer := p.meter.quickest(now)
	if !p.slowed(now) || answer == 0 {
		return answer < left
	}
	return answer+time.Duration(parts-1)*time.Second/time.Duration(p.meter.bestSecond(memory, now)) < left
}

// resume waits until a begun message may write the next of its remaining parts, and for at least backoff. It caps both
// waits, so that pacing does not use up the message's time.
func (p *pace) resume(ctx context.Context, lacks int, hold time.Duration) {
	longest := max(timeLeft(ctx)/time.Duration(waitingShare*lacks), shortestHold)
	sleep(ctx, min(hold, longest))
	var wait time.Duration
	p.change(func(now time.Time) {
		wait = p.next.Sub(now)
		if wait <= longest {
			p.book(now)
		}
		if wait > 0 {
			p.resuming++
		}
	})
	if wait > 0 {
		sleep(ctx, min(wait, longest))
		p.change(func(time.Time) { p.resuming-- })
	}
}

func (p *pace) joins() bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return time.Now().Before(p.joinsUntil)
}

// release takes accepted parts off the outstanding count.
func (p *pace) release(parts int) { p.change(func(time.Time) { p.owed -= parts }) }

func timeLeft(ctx context.Context) time.Duration {
	if deadline, bounded := ctx.Deadline(); bounded {
		return time.Until(deadline)
	}
	return patience
}

func sleep(ctx context.Context, span time.Duration) {
	if span > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(span):
		}
	}
}
