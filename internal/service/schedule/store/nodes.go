package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// RecordHeartbeat records that a node is scheduling.
func RecordHeartbeat(ctx context.Context, tx *db.Tx, node string, now time.Time) error {
	beat := db.Insert{Table: "schedule_heartbeats", Columns: []string{"node", "seen_at"}, Replace: []string{"seen_at"}}
	return tx.Insert(ctx, beat, node, db.Millis(now))
}

// LastHeartbeat returns the time of the latest heartbeat, or zero if there is none.
func LastHeartbeat(ctx context.Context, q db.Querier) (time.Time, error) {
	return db.One(ctx, q, timeColumn, "SELECT MAX(seen_at) FROM schedule_heartbeats")
}

// DeleteOldHeartbeats removes the nodes that were last seen before a time.
func DeleteOldHeartbeats(ctx context.Context, database *db.DB, before time.Time) error {
	_, err := database.Exec(ctx, "DELETE FROM schedule_heartbeats WHERE seen_at < ?", db.Millis(before))
	return err
}

// Hold stops all firing.
func Hold(ctx context.Context, tx *db.Tx, now time.Time) error {
	return tx.Insert(ctx, db.Insert{Table: "schedule_holds", Columns: []string{"since"}, Keep: true}, db.Millis(now))
}

// HeldSince returns when the hold began, or zero if jobs may fire.
func HeldSince(ctx context.Context, q db.Querier) (time.Time, error) {
	return db.One(ctx, q, timeColumn, "SELECT MIN(since) FROM schedule_holds")
}

// Release lifts the hold.
func Release(ctx context.Context, database *db.DB) error {
	_, err := database.Exec(ctx, "DELETE FROM schedule_holds")
	return err
}

func timeColumn(t *time.Time) []any { return []any{db.Time(t)} }
