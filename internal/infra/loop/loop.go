// Package loop runs a service's background work: one step, again and again, until the node stops.
package loop

import (
	"context"
	"log/slog"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/trace"
)

// Step does a bounded piece of work, and reports whether more is ready.
type Step func(ctx context.Context) (more bool, err error)

// Bell wakes a loop before its interval is over. Rings that come while it is busy count as one.
type Bell chan struct{}

// NewBell returns a bell that has not rung.
func NewBell() Bell { return make(Bell, 1) }

// Ring never blocks.
func (b Bell) Ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// Silence forgets a ring that nobody has heard.
func (b Bell) Silence() {
	select {
	case <-b:
	default:
	}
}

// Run calls step at once while it has more, and otherwise after the interval or the bell, which may be nil. A failed
// step is logged and tried again after the interval.
func Run(ctx context.Context, log *slog.Logger, name string, interval time.Duration, bell Bell, step Step) {
	for ctx.Err() == nil {
		traced := trace.With(ctx, trace.New())
		more, err := step(traced)
		woken := bell
		if err != nil && ctx.Err() == nil {
			log.ErrorContext(trace.Blamed(traced, err), "background work failed", "work", name, "error", err)
			woken = nil
		} else if more {
			continue
		}
		select {
		case <-ctx.Done():
		case <-woken:
		case <-time.After(interval):
		}
	}
}
