package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/disk"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Heartbeat records when and where the ledger was last served. The zero value means that this is not known.
type Heartbeat struct {
	SeenAt time.Time
	Marker disk.Marker
	// Upgraded is set on data that has had no heartbeat yet.
	Upgraded bool
}

// LockHeartbeat reads the heartbeat, and locks it and the old-copy hold until the commit.
func LockHeartbeat(ctx context.Context, tx *db.Tx) (Heartbeat, error) {
	return db.One(ctx, tx, func(h *Heartbeat) []any { return []any{db.Time(&h.SeenAt), &h.Marker, &h.Upgraded} },
		"SELECT seen_at, marker, upgraded FROM ledger_heartbeat WHERE id = 1"+tx.ForUpdate())
}

// SaveHeartbeat replaces the heartbeat.
func SaveHeartbeat(ctx context.Context, tx *db.Tx, h Heartbeat) error {
	return tx.Queue(ctx, "UPDATE ledger_heartbeat SET seen_at = ?, marker = ?, upgraded = ? WHERE id = 1", db.Millis(h.SeenAt), h.Marker, h.Upgraded)
}

// isSilent is the condition that the last heartbeat is too old. Its argument is silentSince(). It holds all batches
// until the next heartbeat decides, since a resumed machine may run a round before that.
const isSilent = "EXISTS (SELECT 1 FROM ledger_heartbeat WHERE seen_at BETWEEN 1 AND ?)"

func silentSince() int64 { return db.Millis(time.Now().Add(-messaging.MaxSilence)) }

// MayBeOldCopy reports whether there is an old-copy hold, or the next heartbeat will add one.
func MayBeOldCopy(ctx context.Context, q db.Querier) (bool, error) {
	return db.Get[bool](ctx, q, "SELECT EXISTS (SELECT 1 FROM old_copy_hold) OR "+isSilent, silentSince())
}

// GetOldCopyHold returns the latest old-copy hold, or the zero value if there is none.
func GetOldCopyHold(ctx context.Context, q db.Querier) (messaging.OldCopyHold, error) {
	hold, err := db.One(ctx, q, func(h *messaging.OldCopyHold) []any {
		return []any{&h.Before, &h.Cause, db.Time(&h.Since), db.Time(&h.LastUsedAt)}
	}, "SELECT id, cause, since, last_used_at FROM old_copy_hold ORDER BY id DESC LIMIT 1")
	return hold, db.OrElse(err, nil)
}

// AddOldCopyHold stores a hold, and applies it to every batch that is staging or unfinished.
func AddOldCopyHold(ctx context.Context, tx *db.Tx, h messaging.OldCopyHold) error {
	err := tx.Queue(ctx, "INSERT INTO old_copy_hold (id, cause, since, last_used_at) VALUES (?, ?, ?, ?)",
		h.Before, h.Cause, db.Millis(h.Since), db.Millis(h.LastUsedAt))
	if err != nil {
		return err
	}
	return tx.Queue(ctx, "REPLACE INTO held_batches (batch_id) SELECT id FROM batches WHERE state = ? OR "+isUnfinished,
		messaging.BatchStaging, messaging.BatchDiscarded, messaging.Pending, messaging.Sending)
}

// HoldIfOld holds a new batch if its origin is older than the old-copy hold. The origin is its campaign, or the draft
// that a recurring job made the campaign from.
func HoldIfOld(ctx context.Context, tx *db.Tx, batch, origin ident.ID) error {
	return tx.Queue(ctx, "REPLACE INTO held_batches (batch_id) SELECT ? FROM old_copy_hold WHERE id > ?", batch, origin)
}

// RemoveOldCopyHold deletes the hold, and releases its batches.
func RemoveOldCopyHold(ctx context.Context, tx *db.Tx) error {
	if err := tx.Queue(ctx, "DELETE FROM old_copy_hold"); err != nil {
		return err
	}
	return tx.Queue(ctx, "DELETE FROM held_batches")
}

// HeldBatches returns the batches under the old-copy hold that have been launched.
func HeldBatches(ctx context.Context, q db.Querier) ([]BatchRef, error) {
	return db.All(ctx, q, func(d *BatchRef) []any { return []any{&d.Batch, &d.Merchant} },
		"SELECT b.id, b.merchant_id FROM held_batches h CROSS JOIN batches b ON b.id = h.batch_id WHERE b.state NOT IN (?, ?)",
		messaging.BatchStaging, messaging.BatchDiscarded)
}

// HeldMessages counts each merchant's held messages that belong to no campaign.
func HeldMessages(ctx context.Context, q db.Querier) ([]messaging.HeldWork, error) {
	return db.All(ctx, q, func(w *messaging.HeldWork) []any {
		w.Kind = messaging.HeldMessages
		return []any{&w.Merchant, &w.Count}
	}, `SELECT b.merchant_id, SUM(t.messages) FROM held_batches h CROSS JOIN batches b ON b.id = h.batch_id
		CROSS JOIN totals t ON t.batch_id = b.id WHERE NOT `+isCampaign+` AND t.state IN (?, ?) AND t.messages > 0
		GROUP BY b.merchant_id`, messaging.Pending, messaging.Sending)
}
