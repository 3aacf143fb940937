// Package limit counts events in sliding windows. No period as long as a window's span ever holds more events than its
// limit.
//
// The counts are not business data: a crash forgets them, which lets one more window's worth through.
package limit

import (
	"context"
	"time"
)

// Slots is how finely a back end must tell time. Events that are less than Span/Slots apart may leave a window
// together, with the last of them, so that a window's memory does not grow with its limit.
const Slots = 60

// Window allows Limit events, at least one, in any Span. Key and Span identify it, so its limit may change between
// calls.
type Window struct {
	Key   string
	Span  time.Duration
	Limit int
	// Marker says that the key names the event itself. While such a window is full the event is a repeat, which is
	// allowed and counted nowhere.
	Marker bool
}

// Verdict is the result of Take. The zero value allows the event.
type Verdict struct {
	// Wait is how long until every window has room, if nobody else takes it.
	Wait time.Duration
	// Full is the index of the window that needs the longest wait.
	Full int
	// Undo takes the event out of its windows, and may be called once. It is nil if nothing was counted.
	Undo func(context.Context) error
}

// Allowed reports whether the event was counted, or is a repeat.
func (v Verdict) Allowed() bool { return v.Wait == 0 }

// Limiter keeps windows. Every back end passes limittest.Run.
type Limiter interface {
	// Take counts one event in all of some distinct windows or, if any is full, in none.
	Take(ctx context.Context, windows ...Window) (Verdict, error)
	// Forget empties one or more windows.
	Forget(ctx context.Context, windows ...Window) error
}
