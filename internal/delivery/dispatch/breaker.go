package dispatch

import (
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// A fault that takes no message costs nothing to probe, so it is probed sooner and more often than one that loses them.
const (
	firstFaultPause, longestFaultPause = 100 * time.Millisecond, 5 * time.Second
	firstLossPause, longestLossPause   = time.Second, time.Minute
	longestRetryAfter                  = 5 * time.Minute
	lossesInARow                       = 5
)

// breaker is this node's view of a channel's health. While it is open, only a probe of one message goes out, after a
// pause that doubles each time the probe fails.
type breaker struct {
	revision              int64
	open, probing         bool
	until                 time.Time
	losses                int
	faultPause, lossPause time.Duration
	// suspect is the batch whose call failed last.
	suspect ident.ID
}

// breakerOf gives a channel that was edited a fresh start.
func (d *Dispatcher) breakerOf(channel store.Channel) *breaker {
	if known := d.breakers[channel.ID]; known == nil || known.revision != channel.Revision {
		d.breakers[channel.ID] = &breaker{revision: channel.Revision}
	}
	return d.breakers[channel.ID]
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
	return b.open && batch == b.suspect && now.Before(b.until.Add(pollEvery))
}

// record takes in a call's answer, and returns the pause that it begins, if any.
func (b *breaker) record(c *call, now time.Time) (pause time.Duration) {
	if b.open && !c.claim.probe { // It went out before the breaker opened.
		return 0
	}
	b.probing = false
	switch outcome := c.answer.Results[0].Outcome; {
	case slices.ContainsFunc(c.answer.Results, isAboutTheMessage):
		*b = breaker{revision: b.revision}
		return 0
	case outcome == provider.NotTaken:
		b.faultPause = min(max(2*b.faultPause, firstFaultPause), longestFaultPause)
		pause = max(b.faultPause, min(c.answer.RetryAfter, longestRetryAfter))
	case outcome == provider.Refused && len(c.messages) > 1: // Splitting the call will show whose fault it is.
		return 0
	default:
		if b.losses++; b.losses < lossesInARow && !b.open {
			return 0
		}
		b.lossPause = min(max(2*b.lossPause, firstLossPause), longestLossPause)
		pause = b.lossPause
	}
	b.open, b.until, b.suspect = true, now.Add(pause), c.claim.Batch
	return pause
}

// isAboutTheMessage reports whether a result shows that the channel itself works.
func isAboutTheMessage(result provider.Result) bool {
	return result.Outcome == provider.Accepted || result.Outcome == provider.Rejected || result.Outcome == provider.Retry
}
