package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Ticket is a range of a campaign's messages, which tells a node where to claim.
type Ticket struct {
	Batch ident.ID `json:"batch"`
	First int64    `json:"first_seq"`
	Last  int64    `json:"last_seq"`
}

// Unclaimed is the range of a campaign's seqs that no node has claimed yet.
type Unclaimed struct {
	Ticket
	TraceID string
}

// UnclaimedRanges returns the unclaimed range of those of some batches that are open campaigns with work. If only retries
// are left, the range is the last message.
func UnclaimedRanges(ctx context.Context, q db.Querier, batches []ident.ID) ([]Unclaimed, error) {
	return allIn(ctx, q, func(u *Unclaimed) []any { return []any{&u.Batch, &u.First, &u.Last, &u.TraceID} },
		"SELECT id, CASE WHEN next_seq < last_seq THEN next_seq ELSE last_seq END, last_seq, trace_id FROM batches b WHERE "+
			isTicketed+" AND state = ? AND due_at <> 0 AND id IN ", batches, messaging.BatchOpen)
}

// Tickets returns the tickets that have been issued, each with the time at which it is to be published again.
func Tickets(ctx context.Context, q db.Querier) (map[Ticket]time.Time, error) {
	issued := map[Ticket]time.Time{}
	return issued, db.Each(ctx, q, func(row db.Row) error {
		var t Ticket
		var again time.Time
		err := row.Scan(&t.Batch, &t.First, &t.Last, db.Time(&again))
		issued[t] = again
		return err
	}, "SELECT batch_id, first_seq, last_seq, due_at FROM tickets")
}

// IssueTicket reports whether the caller is the node that must publish a ticket now. No other node then does before
// later.
func IssueTicket(ctx context.Context, tx *db.Tx, t Ticket, now, later time.Time) (bool, error) {
	insert := db.Insert{Table: "tickets", Columns: []string{"batch_id", "first_seq", "last_seq", "due_at"}, Keep: true}
	if err := tx.QueueInsert(ctx, insert, t.Batch, t.First, t.Last, 0); err != nil {
		return false, err
	}
	taken, err := tx.Exec(ctx, "UPDATE tickets SET due_at = ? WHERE batch_id = ? AND first_seq = ? AND due_at <= ?",
		db.Millis(later), t.Batch, t.First, db.Millis(now))
	return taken > 0, err
}

// DeleteTicket deletes a ticket that is no longer needed.
func DeleteTicket(ctx context.Context, tx *db.Tx, t Ticket) error {
	_, err := tx.Exec(ctx, "DELETE FROM tickets WHERE batch_id = ? AND first_seq = ?", t.Batch, t.First)
	return err
}
