package trace

import (
	"context"
	"sync/atomic"
)

// A Recorder starts a span under a parent. It returns the new span's position, and the function that ends the span.
type Recorder func(parent Position, name string) (Position, func(error))

// recorder is process-wide, like the default logger.
var recorder atomic.Pointer[Recorder]

// Record sends spans to a recorder until stop is called.
func Record(to Recorder) (stop func()) {
	recorder.Store(&to)
	return func() { recorder.CompareAndSwap(&to, nil) }
}

// Recording reports whether a recorder is set, so that a caller can skip building a span's name.
func Recording() bool { return recorder.Load() != nil }

// Start begins a span, which the returned function ends. Its name must hold nothing that a user wrote.
// With no recorder it allocates nothing.
func Start(ctx context.Context, name string) (context.Context, func(error)) {
	record := recorder.Load()
	if record == nil {
		return ctx, func(error) {}
	}
	position, end := (*record)(positionOf(ctx), name)
	return position.in(ctx), end
}
