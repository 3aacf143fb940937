package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

// Holds returns the holds on a batch: its own, its merchant's, and those on all merchants.
func Holds(ctx context.Context, q db.Querier, b BatchRef) ([]policy.Hold, error) {
	return db.All(ctx, q, db.Column[policy.Hold], "SELECT cause FROM holds WHERE merchant_id IN (?, ?) "+
		"UNION ALL SELECT '"+string(policy.OldCopyHold)+"' WHERE EXISTS (SELECT 1 FROM held_batches WHERE batch_id = ?) OR "+isSilent,
		AllMerchants, b.Merchant, b.Batch, silentSince())
}

// Hold is one hold in force.
type Hold struct {
	Merchant ident.Merchant
	Cause    policy.Hold
	Since    time.Time
}

// AllHolds returns every hold, for the operator.
func AllHolds(ctx context.Context, q db.Querier) ([]Hold, error) {
	return db.All(ctx, q, func(h *Hold) []any { return []any{&h.Merchant, &h.Cause, db.Time(&h.Since)} },
		"SELECT merchant_id, cause, created_at FROM holds ORDER BY merchant_id, cause")
}

// AddHold stores a hold. An existing one with the same merchant and cause is kept as it is.
func AddHold(ctx context.Context, tx *db.Tx, h Hold) error {
	return tx.QueueInsert(ctx, db.Insert{Table: "holds", Columns: []string{"merchant_id", "cause", "created_at"}, Keep: true},
		h.Merchant, h.Cause, db.Millis(h.Since))
}

// RemoveHolds lifts some holds on one merchant, or on AllMerchants.
func RemoveHolds(ctx context.Context, tx *db.Tx, merchant ident.Merchant, causes ...policy.Hold) error {
	list, args := db.In(causes, merchant)
	if err := tx.Queue(ctx, "DELETE FROM holds WHERE merchant_id = ? AND cause IN "+list, args...); err != nil {
		return err
	}
	return Wake(ctx, tx, merchant)
}
