package store

import (
	"context"
	"maps"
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

// SetOpenCalls stores how many calls of each of some claims are not recorded yet, and deletes those with none.
func SetOpenCalls(ctx context.Context, tx *db.Tx, calls map[ident.ID]int64) error {
	var ended []ident.ID
	for id, open := range calls {
		if open == 0 {
			ended = append(ended, id)
		} else if err := tx.Queue(ctx, "UPDATE claims SET calls = ? WHERE id = ?", open, id); err != nil {
			return err
		}
	}
	return inChunks(ended, nil, func(list string, args []any) error {
		return tx.Queue(ctx, "DELETE FROM claims WHERE id IN "+list, args...)
	})
}

// CountCallsInFlight counts the calls of all nodes on each channel that a merchant may use. A call past its deadline has
// been cancelled, and does not count.
func CountCallsInFlight(ctx context.Context, q db.Querier, merchant ident.Merchant, now time.Time, into map[ident.ID]int64) error {
	counted := map[ident.ID]int64{}
	defer maps.Copy(into, counted)
	return db.Each(ctx, q, func(row db.Row) error {
		var channel ident.ID
		var calls int64
		err := row.Scan(&channel, &calls)
		counted[channel] += calls
		return err
	}, `SELECT channel_id, calls FROM claims WHERE deadline >= ?
		AND (merchant_id = ? OR channel_id IN (SELECT channel_id FROM grants WHERE merchant_id = ?))`,
		db.Millis(now), merchant, merchant)
}

// CheckCallsInFlight fails the transaction with db.ErrStale if a channel has more calls in flight than it may. The caller
// has locked the channel's row.
func CheckCallsInFlight(ctx context.Context, tx *db.Tx, c Channel, now time.Time) error {
	return tx.QueueExpecting(ctx, 1, `UPDATE channels SET paced_until = paced_until WHERE id = ?
		AND (SELECT COALESCE(SUM(calls), 0) FROM claims WHERE channel_id = ? AND deadline >= ?) <= ?`, c.ID, c.ID, db.Millis(now), c.MaxInFlight)
}

// ExpiredClaims returns every merchant's claims whose deadline was before a time.
func ExpiredClaims(ctx context.Context, q db.Querier, before time.Time) ([]Claim, error) {
	return db.All(ctx, q, func(c *Claim) []any {
		return []any{&c.ID, &c.Merchant, &c.Batch, &c.Channel, &c.FirstSeq, &c.LastSeq, &c.Calls, db.Time(&c.MarkedAt), db.Time(&c.Deadline)}
	}, `SELECT id, merchant_id, batch_id, channel_id, first_seq, last_seq, calls, marked_at, deadline
		FROM claims WHERE deadline < ? ORDER BY id`, db.Millis(before))
}
