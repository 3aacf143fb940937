package dispatch

import (
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// channelRoom is what this node knows of a channel's room between rounds. It decides only when the batches that wait for
// the channel get a turn. Each round reads the real room from the database.
type channelRoom struct {
	// openCalls counts this node's calls that are not recorded yet.
	openCalls int64
	fullUntil time.Time
	// freed is the scheduler's clock when a round of this node last recorded a call.
	freed int64
	// quickAt is when a call last ended that was not slow, by the process's own clock.
	quickAt time.Time
	// retryAfter is the last wait for other nodes' calls.
	retryAfter time.Duration
}

// roomReport is the room that a round has left on a channel.
type roomReport struct {
	full bool
	// until is when a full channel may have room again, unless one of this node's calls ends sooner. It is zero if other
	// nodes have calls in flight, which may end at any time.
	until time.Time
}

func (s *scheduler) room(channel ident.ID) *channelRoom {
	if s.channels[channel] == nil {
		s.channels[channel] = &channelRoom{}
	}
	return s.channels[channel]
}

func (c *channelRoom) isFull(now time.Time) bool { return c.fullUntil.After(now) }

// report applies the report of a round that began at some clock. Another round may have freed room since then.
func (c *channelRoom) report(r roomReport, begun int64, now time.Time) {
	switch {
	case !r.full || c.freed > begun:
		c.fullUntil = time.Time{}
		c.retryAfter = 0
	case r.until.IsZero(): // The nodes that have those calls use the room themselves, so this node need not hurry.
		c.retryAfter = min(max(2*c.retryAfter, pollInterval), recheckInterval)
		c.fullUntil = now.Add(c.retryAfter)
	default:
		c.fullUntil = r.until
		c.retryAfter = 0
	}
}
