package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Lookup is a scheduled query to a provider about one attempt at an unknown message.
type Lookup struct {
	ID       messaging.MessageID
	Merchant ident.Merchant
	Channel  ident.ID
	Attempt  int64
	// Since is when the lookup was first due.
	Since, DueAt time.Time
}

// SaveLookups stores new or postponed lookups.
func SaveLookups(ctx context.Context, tx *db.Tx, lookups []Lookup) error {
	var rows []any
	for _, l := range lookups {
		rows = append(rows, l.ID.Batch, l.ID.Seq, l.Merchant, l.Channel, l.Attempt, db.Millis(l.Since), db.Millis(l.DueAt))
	}
	columns := []string{"batch_id", "seq", "merchant_id", "channel_id", "attempt", "since", "due_at"}
	return tx.QueueInsert(ctx, db.Insert{Table: "lookups", Columns: columns, Replace: columns[3:]}, rows...)
}

// RemoveLookups deletes the lookups of some messages.
func RemoveLookups(ctx context.Context, tx *db.Tx, b *Batch, seqs []int64) error {
	return execOnSeqs(ctx, tx, "DELETE FROM lookups WHERE batch_id = ? AND seq ", seqs, b.ID)
}

// HasLookups reports whether any of a batch's messages waits for a lookup.
func HasLookups(ctx context.Context, q db.Querier, b *Batch) (bool, error) {
	return db.Get[bool](ctx, q, "SELECT EXISTS (SELECT 1 FROM lookups WHERE batch_id = ?)", b.ID)
}

// LookupQueue is one merchant's lookups on one channel.
type LookupQueue struct {
	Merchant ident.Merchant
	Channel  ident.ID
}

// DueLookupQueues returns every queue with a lookup that is due.
func DueLookupQueues(ctx context.Context, q db.Querier, now time.Time) ([]LookupQueue, error) {
	return db.All(ctx, q, func(l *LookupQueue) []any { return []any{&l.Merchant, &l.Channel} },
		"SELECT DISTINCT merchant_id, channel_id FROM lookups WHERE due_at <= ?", db.Millis(now))
}

// DueLookups returns a queue's first lookups that are due.
func DueLookups(ctx context.Context, q db.Querier, queue LookupQueue, now time.Time, limit int) ([]Lookup, error) {
	return db.All(ctx, q, func(l *Lookup) []any {
		return []any{&l.ID.Batch, &l.ID.Seq, &l.Merchant, &l.Channel, &l.Attempt, db.Time(&l.Since), db.Time(&l.DueAt)}
	}, `SELECT batch_id, seq, merchant_id, channel_id, attempt, since, due_at FROM lookups
		WHERE due_at <= ? AND merchant_id = ? AND channel_id = ? ORDER BY due_at LIMIT ?`, db.Millis(now), queue.Merchant, queue.Channel, limit)
}
