package store

import (
	"cmp"
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// UnmatchedReceipt is a receipt for no message that the ledger knows to have gone out.
type UnmatchedReceipt struct {
	MessageID  string    `json:"message_id"`
	Delivered  bool      `json:"delivered"`
	Code       string    `json:"code"`
	ReceivedAt time.Time `json:"received_at"`
}

// AddUnmatchedReceipts keeps the first receipt for each reference.
func AddUnmatchedReceipts(ctx context.Context, tx *db.Tx, c Channel, receipts []provider.Receipt, now time.Time) error {
	var rows []any
	for _, r := range receipts {
		rows = append(rows, c.Merchant, c.ID, provider.Truncate(cmp.Or(r.Reference, r.ID), MaxReferenceLength), r.Delivered,
			provider.Truncate(r.Code, provider.MaxCodeLength), provider.Truncate(string(r.Fault), 16), db.Millis(now))
	}
	return tx.QueueInsert(ctx, db.Insert{
		Table: "unmatched_receipts", Keep: true,
		Columns: []string{"merchant_id", "channel_id", "reference", "delivered", "code", "fault", "received_at"},
	}, rows...)
}

// UnmatchedReceipts returns a channel's unmatched receipts after a reference.
func UnmatchedReceipts(ctx context.Context, q db.Querier, merchant ident.Merchant, channel ident.ID, after string, limit int) ([]UnmatchedReceipt, error) {
	return db.All(ctx, q, func(r *UnmatchedReceipt) []any {
		return []any{&r.MessageID, &r.Delivered, &r.Code, db.Time(&r.ReceivedAt)}
	},
		`SELECT reference, delivered, code, received_at FROM unmatched_receipts
		WHERE merchant_id = ? AND channel_id = ? AND reference > ? ORDER BY reference LIMIT ?`, merchant, channel, after, limit)
}

// DeleteUnmatchedReceipts removes some of every merchant's unmatched receipts from before a time, and reports whether
// more are left.
func DeleteUnmatchedReceipts(ctx context.Context, database *db.DB, before time.Time) (more bool, err error) {
	return deleteOlder(ctx, database, "unmatched_receipts", "received_at", before)
}
