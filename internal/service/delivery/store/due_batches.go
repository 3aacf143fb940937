package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

// BatchRef identifies a batch of any merchant. Only DueBatches sets Lane and Ticketed.
type BatchRef struct {
	Batch    ident.ID
	Merchant ident.Merchant
	Lane     policy.Lane
	// Ticketed is set for a campaign, which package ticket may distribute among nodes.
	Ticketed bool
}

func batchRefFields(d *BatchRef) []any { return []any{&d.Batch, &d.Merchant} }

// DueBatches returns every merchant's batches that have work.
func DueBatches(ctx context.Context, q db.Querier, now time.Time) ([]BatchRef, error) {
	return db.All(ctx, q, func(d *BatchRef) []any { return []any{&d.Batch, &d.Merchant, &d.Lane, &d.Ticketed} },
		"SELECT id, merchant_id, lane, "+isTicketed+" FROM batches b WHERE "+isDue, db.Millis(now), messaging.BatchPaused, db.Millis(now))
}

// UnfinishedBatches returns every merchant's batches with messages that are pending, sending or to be looked up.
func UnfinishedBatches(ctx context.Context, q db.Querier) ([]BatchRef, error) {
	return db.All(ctx, q, func(d *BatchRef) []any { return []any{&d.Batch, &d.Merchant} },
		"SELECT id, merchant_id FROM batches WHERE "+isUnfinished, messaging.BatchDiscarded, messaging.Pending, messaging.Sending)
}
