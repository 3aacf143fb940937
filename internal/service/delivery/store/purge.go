package store

import (
	"context"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// HasSavedErasures reports whether a merchant's saved log still lacks an erasure from before the time of an ID.
func HasSavedErasures(ctx context.Context, q db.Querier, merchant ident.Merchant, before ident.ID) (bool, error) {
	return db.Get[bool](ctx, q, "SELECT EXISTS (SELECT 1 FROM saved_log_erasures WHERE merchant_id = ? AND id < ?)", merchant, before)
}

// IndexBacklog reports whether the search index lacks a change of a merchant's that was due by a time, and whether it
// still has one of the merchant's archived batches.
func IndexBacklog(ctx context.Context, q db.Querier, merchant ident.Merchant, dueBy time.Time) (behind, retired bool, err error) {
	const marked = "EXISTS (SELECT 1 FROM delivery_index_marks WHERE owner_id = ? AND due_at BETWEEN ? AND ?)"
	const never = int64(math.MaxInt64)
	behind, err = db.One(ctx, q, func(behind *bool) []any { return []any{behind, &retired} }, "SELECT "+marked+", "+marked,
		merchant, 1, db.Millis(dueBy), merchant, never, never)
	return behind, retired, err
}
