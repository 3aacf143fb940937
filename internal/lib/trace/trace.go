// Package trace carries the ID that ties a request to its log lines, its errors and the messages it causes,
// and marks the spans that an exporter may record. The ID is carried whether or not one does.
package trace

import (
	"context"
	"crypto/rand"
	"encoding/hex"

	"go.opentelemetry.io/otel/propagation"
	oteltrace "go.opentelemetry.io/otel/trace"
)

// Position identifies the trace and the span that some work belongs to.
type Position struct {
	Trace string
	// Span is the nearest span. There is none if the ID was made here or read from a row, and no span has begun since.
	Span oteltrace.SpanContext
}

type contextKey struct{}

const idLength = 32

// New returns a fresh trace ID in the W3C format.
func New() string {
	var raw [idLength / 2]byte
	_, _ = rand.Read(raw[:]) // It is documented never to fail.
	return hex.EncodeToString(raw[:])
}

// Valid reports whether id is a W3C trace ID.
func Valid(id string) bool {
	_, err := oteltrace.TraceIDFromHex(id)
	return err == nil
}

// With returns a context that carries a trace ID.
func With(ctx context.Context, id string) context.Context {
	return Position{Trace: id}.in(ctx)
}

// ID returns the context's trace ID, if it has one.
func ID(ctx context.Context) string { return positionOf(ctx).Trace }

// Resume continues the trace in a traceparent header, or begins a new one.
func Resume(ctx context.Context, header string) context.Context {
	caller := oteltrace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier{"traceparent": header}))
	if !caller.IsValid() {
		return With(ctx, New())
	}
	return Position{Trace: caller.TraceID().String(), Span: caller}.in(ctx)
}

// Parent returns the traceparent header that continues the context's trace, or "" if it has none.
func Parent(ctx context.Context) string { return string(AppendParent(ctx, nil)) }

// AppendParent is Parent for the send path, where it allocates nothing.
func AppendParent(ctx context.Context, to []byte) []byte {
	position := positionOf(ctx)
	if len(position.Trace) != idLength {
		return to
	}
	span, flags := position.Span.SpanID(), "-00"
	if !span.IsValid() { // The header requires a non-zero span ID.
		span[len(span)-1] = 1
	}
	if position.Span.IsSampled() {
		flags = "-01"
	}
	to = append(to, "00-"...)
	to = append(to, position.Trace...)
	to = append(to, '-')
	to = hex.AppendEncode(to, span[:])
	return append(to, flags...)
}

func (p Position) in(ctx context.Context) context.Context {
	return context.WithValue(ctx, contextKey{}, p)
}

func positionOf(ctx context.Context) Position {
	position, _ := ctx.Value(contextKey{}).(Position)
	return position
}
