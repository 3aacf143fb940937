package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Bucket is what a batch's running totals are grouped by.
type Bucket struct {
	Hour    int64
	Channel ident.ID
	State   messaging.State
	Reason  messaging.Reason
	Code    string
}

// BucketOf returns the bucket that a message counts in.
func BucketOf(s messaging.Status) Bucket {
	bucket := Bucket{Hour: db.Millis(s.At.Truncate(time.Hour)), Channel: s.Channel, State: s.State, Reason: s.Reason}
	if s.State == messaging.Failed || s.State == messaging.Undelivered {
		bucket.Code = s.Code
	}
	return bucket
}

// Billed reports whether the bucket's messages are paid for.
func (b Bucket) Billed() bool { return messaging.Status{State: b.State, Reason: b.Reason}.Billed() }

// Amount is a number of messages, and their parts.
type Amount struct{ Messages, Parts int64 }

// AddToTotals changes a batch's running totals.
func AddToTotals(ctx context.Context, tx *db.Tx, b *Batch, changes map[Bucket]Amount) error {
	var rows []any
	for bucket, change := range changes {
		if change != (Amount{}) {
			rows = append(rows, b.ID, bucket.Hour, bucket.Channel, bucket.State, bucket.Reason, bucket.Code, b.Merchant,
				change.Messages, change.Parts)
		}
	}
	columns := []string{"batch_id", "hour", "channel_id", "state", "reason", "code", "merchant_id", "messages", "parts"}
	return tx.QueueInsert(ctx, db.Insert{Table: "totals", Columns: columns, Add: columns[7:]}, rows...)
}

// Total is a batch's messages in one state for one reason, on one channel.
type Total struct {
	State   messaging.State
	Reason  messaging.Reason
	Channel ident.ID
	Amount
}

func totalFields(t *Total) []any {
	return []any{&t.State, &t.Reason, &t.Channel, &t.Messages, &t.Parts}
}

// Totals reads a batch's running totals in one statement, so they always add up.
func Totals(ctx context.Context, q db.Querier, b *Batch) ([]Total, error) {
	return db.All(ctx, q, totalFields,
		"SELECT state, reason, channel_id, SUM(messages), SUM(parts) FROM totals WHERE batch_id = ? AND messages > 0 GROUP BY state, reason, channel_id", b.ID)
}

// DeleteTotals deletes a discarded batch's totals and status index.
func DeleteTotals(ctx context.Context, tx *db.Tx, b *Batch) error {
	if err := tx.Queue(ctx, "DELETE FROM spans WHERE batch_id = ?", b.ID); err != nil {
		return err
	}
	return tx.Queue(ctx, "DELETE FROM totals WHERE batch_id = ?", b.ID)
}
