// Package trace carries the ID that ties a request to its log lines, its errors and the messages it causes.
package trace

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"regexp"
)

type contextKey struct{}

var traceParent = regexp.MustCompile(`^[0-9a-f]{2}-([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}$`)

// New returns a fresh trace ID in the W3C format.
func New() string {
	var raw [16]byte
	_, _ = rand.Read(raw[:]) // It is documented never to fail.
	return hex.EncodeToString(raw[:])
}

// Continue returns the trace ID in a traceparent header, or a fresh one.
func Continue(header string) string {
	if match := traceParent.FindStringSubmatch(header); match != nil {
		return match[1]
	}
	return New()
}

// With returns a context that carries a trace ID.
func With(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, contextKey{}, id)
}

// ID returns the context's trace ID, if it has one.
func ID(ctx context.Context) string {
	id, _ := ctx.Value(contextKey{}).(string)
	return id
}
