package db

import (
	"context"
	"sync/atomic"
)

type queryCountKey struct{}

// CountQueries returns how many queries work runs with the context that it is given. Across a network each is a round
// trip, so tests use the count to show that a read does not grow with its rows.
func CountQueries(ctx context.Context, work func(context.Context)) int {
	var count atomic.Int64
	work(context.WithValue(ctx, queryCountKey{}, &count))
	return int(count.Load())
}

func countQuery(ctx context.Context) {
	if count, counting := ctx.Value(queryCountKey{}).(*atomic.Int64); counting {
		count.Add(1)
	}
}
