package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// Attempt is one try at sending a message.
type Attempt struct {
	ID       messaging.MessageID
	Number   int64
	Channel  ident.ID
	MarkedAt time.Time
	Call     CallRange
	provider.Result
}

// CallRange is the lowest and the highest seq in a call. It is zero if they are not known.
type CallRange struct{ First, Last int64 }

// Alone reports whether the call is known to have had one message.
func (c CallRange) Alone() bool { return c.First != 0 && c.First == c.Last }

// SaveAttempts stores attempts. Saving one again replaces its outcome and code.
func SaveAttempts(ctx context.Context, tx *db.Tx, attempts []Attempt) error {
	var rows []any
	for _, a := range attempts {
		rows = append(rows, a.ID.Batch, a.ID.Seq, a.Number, a.Channel, db.Millis(a.MarkedAt), a.Call.First, a.Call.Last, a.Outcome, a.Code)
	}
	columns := []string{"batch_id", "seq", "number", "channel_id", "marked_at", "first_seq", "last_seq", "outcome", "code"}
	return tx.QueueInsert(ctx, db.Insert{Table: "attempts", Columns: columns, Replace: columns[7:]}, rows...)
}

// Attempts returns a message's stored attempts, in order.
func Attempts(ctx context.Context, q db.Querier, b *Batch, seq int64) ([]Attempt, error) {
	return db.All(ctx, q, func(a *Attempt) []any {
		return []any{&a.Number, &a.Channel, db.Time(&a.MarkedAt), &a.Call.First, &a.Call.Last, &a.Outcome, &a.Code}
	},
		"SELECT number, channel_id, marked_at, first_seq, last_seq, outcome, code FROM attempts WHERE batch_id = ? AND seq = ? ORDER BY number", b.ID, seq)
}
