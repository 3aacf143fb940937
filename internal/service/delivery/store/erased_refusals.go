package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/optin"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// ErasedRefusal is an erased customer's refusal of consent, stored under the number's digest.
type ErasedRefusal struct {
	Digest []byte
	optin.ErasedRefusal
}

// SaveErasedRefusal stores a refusal, and replaces any that its number has.
func SaveErasedRefusal(ctx context.Context, tx *db.Tx, merchant ident.Merchant, r ErasedRefusal) error {
	columns := []string{"merchant_id", "digest", "customer_id", "stated_at", "recorded_at"}
	return tx.QueueInsert(ctx, db.Insert{Table: "erased_refusals", Columns: columns, Replace: columns[2:]},
		merchant, r.Digest, r.Customer, db.Millis(r.At), db.Millis(r.RecordedAt))
}

// DeleteErasedRefusal removes the refusal of one erased customer.
func DeleteErasedRefusal(ctx context.Context, tx *db.Tx, merchant ident.Merchant, digest []byte, customer ident.ID) error {
	return tx.Queue(ctx, "DELETE FROM erased_refusals WHERE merchant_id = ? AND digest = ? AND customer_id = ?", merchant, digest, customer)
}

// HasErasedRefusals reports whether a merchant has any. Most have none, and their recipients then need not be hashed.
func HasErasedRefusals(ctx context.Context, q db.Querier, merchant ident.Merchant) (bool, error) {
	return db.Get[bool](ctx, q, "SELECT EXISTS (SELECT 1 FROM erased_refusals WHERE merchant_id = ?)", merchant)
}

// HasErasedChecks reports whether erasures have left a merchant any opt-out or refusal.
func HasErasedChecks(ctx context.Context, q db.Querier, merchant ident.Merchant) (bool, error) {
	return db.Get[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM erased_opt_outs WHERE merchant_id = ?)
		OR EXISTS (SELECT 1 FROM erased_refusals WHERE merchant_id = ?)`, merchant, merchant)
}

// ErasedRefusals returns the refusals that are stored under some digests.
func ErasedRefusals(ctx context.Context, q db.Querier, merchant ident.Merchant, digests [][]byte) ([]ErasedRefusal, error) {
	return allIn(ctx, q, func(r *ErasedRefusal) []any {
		return []any{&r.Digest, &r.Customer, db.Time(&r.At), db.Time(&r.RecordedAt)}
	},
		"SELECT digest, customer_id, stated_at, recorded_at FROM erased_refusals WHERE merchant_id = ? AND digest IN ", digests, merchant)
}
