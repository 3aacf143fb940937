package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Poll is a cursor through one batch's accepted messages on one channel, for asking about the receipts that have not
// come.
type Poll struct {
	Batch, Channel ident.ID
	Merchant       ident.Merchant
	NextSeq        int64
	DueAt          time.Time
}

var pollColumns = []string{"batch_id", "channel_id", "merchant_id", "next_seq", "due_at"}

func pollFields(p *Poll) []any {
	return []any{&p.Batch, &p.Channel, &p.Merchant, &p.NextSeq, db.Time(&p.DueAt)}
}

// AddPoll stores a poll, unless its batch and channel already have one.
func AddPoll(ctx context.Context, tx *db.Tx, p Poll) error {
	return tx.QueueInsert(ctx, db.Insert{Table: "receipt_polls", Columns: pollColumns, Keep: true}, pollFields(&p)...)
}

// UpdatePoll stores a poll if its due time is still expectedDueAt, and reports whether it was. The new due time thus
// acts as a lease. A zero due time deletes the poll.
func UpdatePoll(ctx context.Context, tx *db.Tx, p Poll, expectedDueAt time.Time) (bool, error) {
	const where = " WHERE batch_id = ? AND channel_id = ? AND due_at = ?"
	statement, args := "DELETE FROM receipt_polls", []any{p.Batch, p.Channel, db.Millis(expectedDueAt)}
	if !p.DueAt.IsZero() {
		statement = "UPDATE receipt_polls SET next_seq = ?, due_at = ?"
		args = append([]any{p.NextSeq, db.Millis(p.DueAt)}, args...)
	}
	matched, err := tx.Exec(ctx, statement+where, args...)
	return matched > 0, err
}

// DuePoll returns any merchant's poll that has waited longest, or db.ErrNoRows.
func DuePoll(ctx context.Context, q db.Querier, now time.Time) (Poll, error) {
	return db.One(ctx, q, pollFields, "SELECT "+joined(pollColumns)+" FROM receipt_polls WHERE due_at <= ? ORDER BY due_at LIMIT 1", db.Millis(now))
}

// WithoutReceipts returns a poll's next accepted messages that were sent between two times.
func WithoutReceipts(ctx context.Context, q db.Querier, p Poll, from, to time.Time, limit int) ([]messaging.Message, error) {
	return db.All(ctx, q, messageFields, selectMessages+`WHERE m.batch_id = ? AND m.seq >= ? AND m.state = ?
		AND m.channel_id = ? AND m.status_at BETWEEN ? AND ? ORDER BY m.seq LIMIT ?`,
		p.Batch, p.NextSeq, messaging.Accepted, p.Channel, db.Millis(from), db.Millis(to), limit)
}

// NewestAccepted returns the last hour in which a poll has a message without a receipt, or zero.
func NewestAccepted(ctx context.Context, q db.Querier, p Poll) (time.Time, error) {
	return db.One(ctx, q, func(at *time.Time) []any { return []any{db.Time(at)} },
		"SELECT MAX(hour) FROM totals WHERE batch_id = ? AND channel_id = ? AND state = ? AND messages > 0", p.Batch, p.Channel, messaging.Accepted)
}
