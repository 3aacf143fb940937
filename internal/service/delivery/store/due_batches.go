package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

// BatchRef identifies a batch of any merchant.
type BatchRef struct {
	Batch    ident.ID
	Merchant ident.Merchant
}

func batchRefFields(d *BatchRef) []any { return []any{&d.Batch, &d.Merchant} }

// DueBatch is what the dispatcher must know of a batch before it has read it.
type DueBatch struct {
	BatchRef
	Lane     policy.Lane
	Version  ident.ID
	Revision int64
}

// Due returns the batch as DueBatches would list it.
func (b *Batch) Due() DueBatch {
	return DueBatch{BatchRef: BatchRef{Batch: b.ID, Merchant: b.Merchant}, Lane: b.Lane(), Version: b.Version.ID, Revision: b.Revision}
}

// IsDue reports whether DueBatches would list the batch. A paused batch has work once it expires.
func (b *Batch) IsDue(now time.Time) bool {
	expired := !b.ExpiresAt.IsZero() && !b.ExpiresAt.After(now)
	return !b.DueAt.IsZero() && !b.DueAt.After(now) && (b.State != messaging.BatchPaused || expired)
}

// DueBatches returns every merchant's batches that have work, and became due no earlier than since.
func DueBatches(ctx context.Context, q db.Querier, since, now time.Time) ([]DueBatch, error) {
	return db.All(ctx, q, func(d *DueBatch) []any { return []any{&d.Batch, &d.Merchant, &d.Lane, &d.Version, &d.Revision} },
		"SELECT id, merchant_id, lane, version_id, revision FROM batches WHERE due_at BETWEEN ? AND ? AND (state <> ? OR expires_at BETWEEN 1 AND ?)",
		max(db.Millis(since), 1), db.Millis(now), messaging.BatchPaused, db.Millis(now))
}

// UnfinishedBatches returns every merchant's batches with messages that are pending, sending or to be looked up.
func UnfinishedBatches(ctx context.Context, q db.Querier) ([]BatchRef, error) {
	return db.All(ctx, q, batchRefFields,
		"SELECT id, merchant_id FROM batches WHERE "+isUnfinished, messaging.BatchDiscarded, messaging.Pending, messaging.Sending)
}
