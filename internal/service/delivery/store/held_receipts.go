package store

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// HeldReceipt is a receipt whose code can refuse a whole call, and which came before the result of its call was known.
type HeldReceipt struct {
	Merchant ident.Merchant
	Message  messaging.MessageID
	Attempt  int64
	Channel  ident.ID
	provider.Receipt
}

// codeAttributable is the condition that the last call of the message m, in the batch b, got no answer but cannot have
// been refused because of another number: the call had no other number, or another was accepted. Only a campaign's
// messages share a label.
var codeAttributable = fmt.Sprintf(`m.state <> %d AND EXISTS (SELECT 1 FROM attempts a
	WHERE a.batch_id = m.batch_id AND a.seq = m.seq AND a.number = m.attempts AND a.outcome = '%s'
	AND (NOT %s OR a.first_seq = a.seq AND a.last_seq = a.seq OR EXISTS (
		SELECT 1 FROM attempts o CROSS JOIN messages n ON n.batch_id = o.batch_id AND n.seq = o.seq AND n.attempts = o.number
		WHERE o.batch_id = a.batch_id AND o.seq BETWEEN a.first_seq AND a.last_seq AND o.first_seq = a.first_seq
		AND o.marked_at = a.marked_at AND n.state IN (%d, %d, %d))))`,
	messaging.Sending, provider.Unknown, isStaged, messaging.Accepted, messaging.Delivered, messaging.Undelivered)

// IsCodeAttributable reports whether a message's last call got no answer, and a code for it can only be about that
// message.
func IsCodeAttributable(ctx context.Context, q db.Querier, id messaging.MessageID) (bool, error) {
	return db.Get[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM messages m CROSS JOIN batches b ON b.id = m.batch_id
		WHERE m.batch_id = ? AND m.seq = ? AND `+codeAttributable+")", id.Batch, id.Seq)
}

// HoldReceipt stores a held receipt, once for each attempt and code.
func HoldReceipt(ctx context.Context, tx *db.Tx, r HeldReceipt, now time.Time) error {
	columns := []string{"batch_id", "seq", "attempt", "code", "channel_id", "fault", "received_at"}
	return tx.QueueInsert(ctx, db.Insert{Table: "held_receipts", Columns: columns, Keep: true},
		r.Message.Batch, r.Message.Seq, r.Attempt, r.Code, r.Channel, r.Fault, db.Millis(now))
}

// ReleasableReceipts returns one page of the receipts, held since a time, whose calls' results are known by now.
func ReleasableReceipts(ctx context.Context, q db.Querier, since time.Time, limit int) ([]HeldReceipt, error) {
	return db.All(ctx, q, func(r *HeldReceipt) []any {
		return []any{&r.Merchant, &r.Message.Batch, &r.Message.Seq, &r.Attempt, &r.Channel, &r.Code, &r.Fault}
	}, `SELECT b.merchant_id, h.batch_id, h.seq, h.attempt, h.channel_id, h.code, h.fault FROM held_receipts h
		CROSS JOIN batches b ON b.id = h.batch_id CROSS JOIN messages m ON m.batch_id = h.batch_id AND m.seq = h.seq
		WHERE h.received_at >= ? AND (m.attempts <> h.attempt OR m.state NOT IN (?, ?) OR `+codeAttributable+") ORDER BY h.received_at LIMIT ?",
		db.Millis(since), messaging.Sending, messaging.Unknown, limit)
}

// RemoveHeldReceipt deletes a held receipt, and reports whether it still existed.
func RemoveHeldReceipt(ctx context.Context, tx *db.Tx, r HeldReceipt) (bool, error) {
	removed, err := tx.Exec(ctx, "DELETE FROM held_receipts WHERE batch_id = ? AND seq = ? AND attempt = ? AND code = ?", r.Message.Batch, r.Message.Seq, r.Attempt, r.Code)
	return removed > 0, err
}

// HasHeldOptOut reports whether a held receipt for any of a merchant's messages to a number is an opt-out.
func HasHeldOptOut(ctx context.Context, q db.Querier, merchant ident.Merchant, number string) (bool, error) {
	return db.Get[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM held_receipts h CROSS JOIN batches b ON b.id = h.batch_id
		CROSS JOIN messages m ON m.batch_id = h.batch_id AND m.seq = h.seq WHERE h.fault = ? AND b.merchant_id = ? AND m.recipient = ?)`,
		provider.OptedOut, merchant, number)
}
