package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

// TestsSince counts a merchant's test messages since a time.
func TestsSince(ctx context.Context, q db.Querier, merchant ident.Merchant, since time.Time) (int, error) {
	return db.Get[int](ctx, q, `SELECT COALESCE(SUM(t.messages), 0) FROM batches b CROSS JOIN totals t ON t.batch_id = b.id
		WHERE b.merchant_id = ? AND b.kind = ? AND b.created_at > ?`, merchant, policy.TestBatch, db.Millis(since))
}

// AddTestModel records whose values a batch of tests shows.
func AddTestModel(ctx context.Context, tx *db.Tx, b *Batch, digest []byte) error {
	return tx.Queue(ctx, "INSERT INTO test_models (merchant_id, digest, batch_id) VALUES (?, ?, ?)", b.Merchant, digest, b.ID)
}
