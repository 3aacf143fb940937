package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Claim records the messages of one batch that were marked as sending together, for one channel. They lie between
// FirstSeq and LastSeq, and have MarkedAt as the time of their status.
type Claim struct {
	ID                 ident.ID
	Merchant           ident.Merchant
	Batch, Channel     ident.ID
	FirstSeq, LastSeq  int64
	Calls              int64
	MarkedAt, Deadline time.Time
}

// AddClaim stores a claim.
func AddClaim(ctx context.Context, tx *db.Tx, c Claim) error {
	return tx.Queue(ctx, `INSERT INTO claims (id, merchant_id, batch_id, channel_id, first_seq, last_seq, calls, marked_at, deadline)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		c.ID, c.Merchant, c.Batch, c.Channel, c.FirstSeq, c.LastSeq, c.Calls, db.Millis(c.MarkedAt), db.Millis(c.Deadline))
}

// SetOpenCalls stores how many of a claim's calls are not recorded yet, and deletes the claim at 0.
func SetOpenCalls(ctx context.Context, tx *db.Tx, c Claim, calls int64) error {
	if calls == 0 {
		return tx.Queue(ctx, "DELETE FROM claims WHERE merchant_id = ? AND id = ?", c.Merchant, c.ID)
	}
	return tx.Queue(ctx, "UPDATE claims SET calls = ? WHERE merchant_id = ? AND id = ?", calls, c.Merchant, c.ID)
}

// CallsInFlight counts a channel's calls on all nodes. A call past its deadline has been cancelled, and does not count.
func CallsInFlight(ctx context.Context, q db.Querier, c Channel, now time.Time) (int64, error) {
	return db.Get[int64](ctx, q, "SELECT COALESCE(SUM(calls), 0) FROM claims WHERE channel_id = ? AND deadline >= ?", c.ID, db.Millis(now))
}

// ExpiredClaims returns every merchant's claims whose deadline was before a time.
func ExpiredClaims(ctx context.Context, q db.Querier, before time.Time) ([]Claim, error) {
	return db.All(ctx, q, func(c *Claim) []any {
		return []any{&c.ID, &c.Merchant, &c.Batch, &c.Channel, &c.FirstSeq, &c.LastSeq, &c.Calls, db.Time(&c.MarkedAt), db.Time(&c.Deadline)}
	}, `SELECT id, merchant_id, batch_id, channel_id, first_seq, last_seq, calls, marked_at, deadline
		FROM claims WHERE deadline < ? ORDER BY id`, db.Millis(before))
}
