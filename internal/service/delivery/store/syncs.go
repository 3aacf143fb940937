package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// Sync is the result of last asking a channel's provider about its bindings.
type Sync struct {
	Channel     ident.ID
	Owner       ident.Merchant
	ChannelName string
	At          time.Time
	FailureCode string
}

const (
	selectSync = "SELECT c.id, c.merchant_id, c.name, c.synced_at, c.sync_failure_code FROM channels c WHERE c.templated AND c.enabled AND NOT c.deleted "
	hasCodes   = "AND EXISTS (SELECT 1 FROM bindings b WHERE b.channel_id = c.id AND b.code <> '' AND "
)

func syncFields(s *Sync) []any {
	return []any{&s.Channel, &s.Owner, &s.ChannelName, db.Time(&s.At), &s.FailureCode}
}

// SyncIntervals says how often a channel is synced.
type SyncIntervals struct {
	Usual, Failing time.Duration
	// Waiting applies while a binding waits for a decision, but only for WaitingPeriod after the binding last changed.
	Waiting, WaitingPeriod time.Duration
}

// DueSyncs returns all merchants' channels that are due to be synced, the least recently synced first.
func DueSyncs(ctx context.Context, q db.Querier, now time.Time, intervals SyncIntervals, limit int) ([]Sync, error) {
	ago := func(d time.Duration) int64 { return db.Millis(now.Add(-d)) }
	return db.All(ctx, q, syncFields, selectSync+"AND c.synced_at <= ? "+hasCodes+`(
		c.synced_at <= ? AND (c.synced_at > 0 OR b.updated_at <= ?)
		OR c.sync_failing_since > 0 AND c.synced_at <= ? AND NOT b.vouched
		OR c.sync_failing_since = 0 AND b.updated_at BETWEEN ? AND ? AND (b.state <> ? OR b.carriers LIKE '%"pending"%')
		)) ORDER BY c.synced_at LIMIT ?`,
		ago(intervals.Waiting), ago(intervals.Usual), ago(intervals.Usual), ago(intervals.Failing), ago(intervals.WaitingPeriod), ago(intervals.Waiting), provider.Passed, limit)
}

// ClaimSync reports whether this node was the first to take a due sync.
func ClaimSync(ctx context.Context, database *db.DB, due Sync, now time.Time) (bool, error) {
	matched, err := database.Exec(ctx, "UPDATE channels SET synced_at = ? WHERE id = ? AND synced_at = ?", db.Millis(now), due.Channel, db.Millis(due.At))
	return matched > 0, err
}

// SaveSync stores how a sync ended. A fault keeps the time of the first sync that failed.
func SaveSync(ctx context.Context, database *db.DB, s Sync) error {
	_, err := database.Exec(ctx, `UPDATE channels SET synced_at = ?, sync_failure_code = ?,
		sync_failing_since = CASE WHEN ? THEN 0 WHEN sync_failing_since = 0 THEN ? ELSE sync_failing_since END WHERE id = ?`,
		db.Millis(s.At), s.FailureCode, s.FailureCode == "", db.Millis(s.At), s.Channel)
	return err
}

// FailingSyncs returns all merchants' syncs that have been failing since before a time. It leaves out a channel whose
// bindings were all vouched for, since that is the way to use a key that may not list templates.
func FailingSyncs(ctx context.Context, q db.Querier, before time.Time) ([]Sync, error) {
	return db.All(ctx, q, syncFields, selectSync+"AND c.sync_failing_since BETWEEN 1 AND ? "+hasCodes+"NOT b.vouched)", db.Millis(before))
}
