// Package coalesce lets callers who want the same thing at the same moment share one read. Unlike a cache it never
// gives a caller what was read before the caller asked.
package coalesce

import (
	"context"
	"runtime"

	"golang.org/x/sync/singleflight"
)

// Reads shares reads of one kind. The zero value is ready to use.
type Reads[T any] struct{ group singleflight.Group }

// Do returns what read returns. Others with the same key may get the same value, so nobody may change what it points to.
// The read does not end with its caller's context, since the others still want it.
func (r *Reads[T]) Do(ctx context.Context, key string, read func(context.Context) (T, error)) (T, error) {
	value, err, _ := r.group.Do(key, func() (any, error) {
		runtime.Gosched() // The requests that are ready to run join meanwhile. An idle node loses nothing.
		r.group.Forget(key)
		return read(context.WithoutCancel(ctx))
	})
	return value.(T), err
}
