package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// MerchantsInLedger returns every merchant that has an account, or should have.
func MerchantsInLedger(ctx context.Context, q db.Querier) ([]ident.Merchant, error) {
	return db.All(ctx, q, db.Column[ident.Merchant], `SELECT merchant_id FROM accounts
		UNION SELECT merchant_id FROM batches UNION SELECT merchant_id FROM statement_lines ORDER BY 1`)
}

// CountedBatches returns a merchant's batches that have totals. A discarded batch loses its totals before its messages,
// so it is left out.
func CountedBatches(ctx context.Context, q db.Querier, merchant ident.Merchant) ([]Batch, error) {
	return db.All(ctx, q, batchFields, selectBatch+"AND b.state <> ? ORDER BY b.id", merchant, messaging.BatchDiscarded)
}

// Recount computes from a batch's messages what Totals should return. It reads every message.
func Recount(ctx context.Context, q db.Querier, b *Batch) ([]Total, error) {
	return db.All(ctx, q, totalFields,
		"SELECT state, reason, channel_id, COUNT(*), SUM(parts) FROM messages WHERE batch_id = ? GROUP BY state, reason, channel_id", b.ID)
}

// SumEntries computes from a merchant's billing entries what its wallet should hold.
func SumEntries(ctx context.Context, q db.Querier, merchant ident.Merchant) (Wallet, error) {
	return db.One(ctx, q, func(w *Wallet) []any { return []any{&w.Balance, &w.Reserved, &w.Spent} },
		`SELECT COALESCE(SUM(balance), 0), COALESCE(SUM(reserved), 0), COALESCE(SUM(spent), 0)
		FROM billing_entries WHERE merchant_id = ?`, merchant)
}

// SumTopUps returns what a merchant's statement says that it has paid in.
func SumTopUps(ctx context.Context, q db.Querier, merchant ident.Merchant) (money.Amount, error) {
	return db.Get[money.Amount](ctx, q, "SELECT COALESCE(SUM(topped_up), 0) FROM statement_lines WHERE merchant_id = ?", merchant)
}
