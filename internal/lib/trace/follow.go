package trace

import (
	"context"
	"errors"
)

// Follow does work that was stored for later, as a span of the trace that was stored with it. An error names that trace,
// since it is often logged by a loop that serves many.
func Follow(ctx context.Context, id, name string, work func(context.Context) error) error {
	if id != "" && id != ID(ctx) {
		ctx = With(ctx, id)
	}
	ctx, end := Start(ctx, name)
	err := work(ctx)
	if end(err); err == nil || ID(ctx) == "" {
		return err
	}
	return &failure{err, ID(ctx)}
}

// FromError returns ctx in the trace of the first error from Follow inside err, if there is one.
func FromError(ctx context.Context, err error) context.Context {
	if failed, ok := errors.AsType[*failure](err); ok {
		return With(ctx, failed.trace)
	}
	return ctx
}

type failure struct {
	cause error
	trace string
}

func (f *failure) Error() string { return f.cause.Error() + " (trace " + f.trace + ")" }
func (f *failure) Unwrap() error { return f.cause }
