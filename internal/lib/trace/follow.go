package trace

import (
	"context"
	"errors"
)

// Follow runs deferred work as a span of the trace whose ID was stored with the work. The returned error carries that
// ID, because it is often logged by a loop that serves many traces.
func Follow(ctx context.Context, id, name string, work func(context.Context) error) error {
	if id != "" && id != ID(ctx) {
		ctx = With(ctx, id)
	}
	ctx, end := Start(ctx, name)
	err := work(ctx)
	end(err)
	if err == nil || ID(ctx) == "" {
		return err
	}
	return &tracedError{err, ID(ctx)}
}

// FromError returns ctx with the trace ID of the first error from Follow that err wraps, if there is one.
func FromError(ctx context.Context, err error) context.Context {
	if failed, ok := errors.AsType[*tracedError](err); ok {
		return With(ctx, failed.trace)
	}
	return ctx
}

type tracedError struct {
	cause error
	trace string
}

func (f *tracedError) Error() string { return f.cause.Error() + " (trace " + f.trace + ")" }
func (f *tracedError) Unwrap() error { return f.cause }
