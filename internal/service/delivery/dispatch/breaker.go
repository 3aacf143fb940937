package dispatch

import (
	"cmp"
	"math/bits"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// A fault that takes no message costs nothing to probe, so it is probed sooner and more often than one that loses them.
const (
	firstFaultPause, maxFaultPause   = 100 * time.Millisecond, 5 * time.Second
	firstLossPause, longestLossPause = time.Second, time.Minute
	maxRetryAfter                    = 5 * time.Minute
	slowPause                        = 30 * time.Second
	// A run of losses opens a breaker, and so do this many lost or slow calls among the last recentCalls.
	lossesInARow          = 5
	badCalls, recentCalls = 10, 20
)

// recent has a bit for each of the last calls, the newest lowest, which is set if the call was bad.
type recent uint32

func (r *recent) add(bad bool) {
	if *r = *r << 1 & (1<<recentCalls - 1); bad {
		*r |= 1
	}
}

func (r recent) tooMany() bool { return bits.OnesCount32(uint32(r)) >= badCalls }
func (r recent) run() int      { return bits.TrailingZeros32(^uint32(r)) }

// breaker is this node's view of a channel's health. While it is open, only a probe of one message goes out, after a
// pause that doubles each time the probe fails.
type breaker struct {
	revision              int64
	open, probing         bool
	until                 time.Time
	losses, slowCalls     recent
	faultPause, lossPause time.Duration
	// slowUntil is how long other channels are preferred. Its calls still arrive, so it is not stopped.
	slowUntil time.Time
	// barredUntil is when the provider may take each of some template versions again, as outside its hours for marketing.
	barredUntil map[ident.ID]time.Time
	// suspect is the batch whose call failed last.
	suspect ident.ID
	// health is what the channel's page shows, or will once this node has reported it.
	health     store.Health
	unreported bool
}

// breakerOf gives a channel that was edited a fresh start. It takes over the health that other nodes have stored, since
// the node that saw a fault may never make another call, and then only this one can say that it is over.
func (d *Dispatcher) breakerOf(channel store.Channel) *breaker {
	b := d.breakers[channel.ID]
	if b == nil || b.revision != channel.Revision {
		b = &breaker{revision: channel.Revision, barredUntil: map[ident.ID]time.Time{}}
		d.breakers[channel.ID] = b
	}
	if !b.unreported {
		b.health = channel.Health
	}
	return b
}

// probes is how many messages an open breaker lets through.
func (b *breaker) probes(now time.Time) int {
	if b.probing || now.Before(b.until) {
		return 0
	}
	return 1
}

// defers reports whether a batch must leave the next probe to others, in case the fault lies with its message. If it
// kept the probe, one code that the gateway throttles would stop the whole channel.
func (b *breaker) defers(batch ident.ID, now time.Time) bool {
	return b.open && batch == b.suspect && now.Before(b.until.Add(pollInterval))
}

func (b *breaker) slow(now time.Time) bool { return now.Before(b.slowUntil) }

func (b *breaker) failedFor(span time.Duration, now time.Time) bool {
	return b.open && b.health != (store.Health{}) && now.Sub(b.health.FailingSince) >= span
}

// record takes in a call's answer, and returns the pause that it begins, if any.
func (b *breaker) record(c *Call, now time.Time) (pause time.Duration) {
	if _, unapproved := c.unapproved(); unapproved && c.Answer.RetryAfter > 0 {
		b.barredUntil[c.claim.batch.Version.ID] = now.Add(min(c.Answer.RetryAfter, maxRetryAfter))
	}
	if b.open && !c.claim.probe { // It went out before the breaker opened.
		return 0
	}
	b.probing = false
	switch first := c.Answer.Results[0]; {
	case slices.ContainsFunc(c.Answer.Results, showsThatItWorks):
		b.recordSuccess(c, now)
		return 0
	case c.Answer.Busy: // Its sender has slowed down already.
		return 0
	case first.Outcome == provider.NotTaken:
		b.faultPause = min(max(2*b.faultPause, firstFaultPause), maxFaultPause)
		pause = max(b.faultPause, min(c.Answer.RetryAfter, maxRetryAfter))
	case first.Outcome == provider.Refused && len(c.Messages) > 1: // Splitting the call will show whose fault it is.
		return 0
	default:
		if b.losses.add(true); !b.open && b.losses.run() < lossesInARow && !b.losses.tooMany() {
			return 0
		}
		b.lossPause = min(max(2*b.lossPause, firstLossPause), longestLossPause)
		pause = b.lossPause
	}
	b.open, b.until, b.suspect = true, now.Add(pause), c.claim.Batch
	b.report(c.Answer.Results[0].Code, now)
	return pause
}

// recordSuccess keeps the recent losses, so that a channel which still loses many opens again at the next one.
func (b *breaker) recordSuccess(c *Call, now time.Time) {
	b.open, b.faultPause = false, 0
	if b.losses.add(false); !b.losses.tooMany() {
		b.lossPause = 0
	}
	slowAfter := time.Duration(cmp.Or(c.claim.way.SlowCallMS, c.claim.way.TimeoutMS/2)) * time.Millisecond
	if b.slowCalls.add(c.Took > slowAfter); b.slowCalls.tooMany() {
		b.slowUntil, b.slowCalls = now.Add(slowPause), 0
		b.report("slow", now)
	} else if !b.slow(now) && b.health != (store.Health{}) {
		b.health, b.unreported = store.Health{}, true
	}
}

func (b *breaker) report(code string, now time.Time) {
	if health := (store.Health{FailingSince: cmp.Or(b.health.FailingSince, now), FailureCode: code}); health != b.health {
		b.health, b.unreported = health, true
	}
}

// showsThatItWorks is so of any answer about a message or its template.
func showsThatItWorks(result provider.Result) bool {
	return isAboutTheMessage(result) || result.Outcome == provider.Unapproved
}

func isAboutTheMessage(result provider.Result) bool {
	return result.Outcome == provider.Accepted || result.Outcome == provider.Rejected || result.Outcome == provider.Retry
}
