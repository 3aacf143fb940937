package trace

import (
	"context"
	"sync/atomic"
)

// A Recorder begins a span under a place. It returns the span's own place, and the function that ends it.
type Recorder func(parent Position, name string) (Position, func(error))

// Like the default logger, it belongs to the process.
var recorder atomic.Pointer[Recorder]

// Record sends spans to a recorder until stop is called.
func Record(to Recorder) (stop func()) {
	recorder.Store(&to)
	return func() { recorder.CompareAndSwap(&to, nil) }
}

// Recording reports whether spans go anywhere, for a caller to whom naming one costs something.
func Recording() bool { return recorder.Load() != nil }

// Start begins a span, which the returned function ends. Its name must hold nothing that a user wrote.
// With no recorder it allocates nothing.
func Start(ctx context.Context, name string) (context.Context, func(error)) {
	record := recorder.Load()
	if record == nil {
		return ctx, func(error) {}
	}
	place, end := (*record)(placeOf(ctx), name)
	return place.in(ctx), end
}
