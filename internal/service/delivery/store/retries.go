package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Retry is a pending message's entry in the retry queue.
type Retry struct {
	ID       messaging.MessageID
	DueAt    time.Time
	CallSize int
}

// AddRetries adds messages to the retry queue, and replaces any entries that they have.
func AddRetries(ctx context.Context, tx *db.Tx, retries []Retry) error {
	var rows []any
	for _, r := range retries {
		rows = append(rows, r.ID.Batch, r.ID.Seq, db.Millis(r.DueAt), r.CallSize)
	}
	columns := []string{"batch_id", "seq", "due_at", "call_size"}
	return tx.QueueInsert(ctx, db.Insert{Table: "retries", Columns: columns, Replace: columns[2:]}, rows...)
}

// RemoveRetries removes messages from the retry queue.
func RemoveRetries(ctx context.Context, tx *db.Tx, b *Batch, seqs []int64) error {
	return execOnSeqs(ctx, tx, "DELETE FROM retries WHERE batch_id = ? AND seq ", seqs, b.ID)
}

// NextRetry returns when a batch's first retry is due, or zero.
func NextRetry(ctx context.Context, tx *db.Tx, batch ident.ID) (time.Time, error) {
	return db.One(ctx, tx, func(at *time.Time) []any { return []any{db.Time(at)} },
		"SELECT MIN(due_at) FROM retries WHERE batch_id = ?", batch)
}

// ClearQueues removes a batch's retries, claims and lookups.
func ClearQueues(ctx context.Context, tx *db.Tx, b *Batch) error {
	for _, table := range []string{"retries", "claims", "lookups"} {
		if err := tx.Queue(ctx, "DELETE FROM "+table+" WHERE batch_id = ?", b.ID); err != nil {
			return err
		}
	}
	return nil
}
