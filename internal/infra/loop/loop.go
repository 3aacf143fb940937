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

// Signal wakes a loop before its interval is over. Notifications that come while the loop is busy count as one.
type Signal chan struct{}

// NewSignal returns a signal with no notification pending.
func NewSignal() Signal { return make(Signal, 1) }

// Notify wakes the loop. It never blocks.
func (s Signal) Notify() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Clear drops a pending notification.
func (s Signal) Clear() {
	select {
	case <-s:
	default:
	}
}

// Run calls step again at once while it has more, and otherwise after the interval or the signal, which may be nil. A
// failed step is logged and tried again after the interval.
func Run(ctx context.Context, log *slog.Logger, name string, interval time.Duration, wake Signal, step Step) {
	for ctx.Err() == nil {
		traced := trace.With(ctx, trace.New())
		more, err := step(traced)
		woken := wake
		if err != nil && ctx.Err() == nil {
			log.ErrorContext(trace.FromError(traced, err), "background work failed", "work", name, "error", err)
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
