package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// maxRecheckWait is how long marketing waits for a recheck. It covers the recheck of a small audience, and does not
// stop campaigns for the hours that a large one takes.
const maxRecheckWait = 15 * time.Minute

// PersistentFaultAfter is how long a fault must last to count as more than a passing one.
const PersistentFaultAfter = time.Minute

// RecheckState is set on a channel while replies to its account may have been lost.
type RecheckState struct {
	// Since is when the first of an unbroken run of losses was noticed, or zero.
	Since time.Time
	// FailureCode is set once the recheck has been failing for PersistentFaultAfter.
	FailureCode string
}

// HoldsMarketing reports whether marketing waits for the recheck.
func (r RecheckState) HoldsMarketing(now time.Time) bool {
	return r.FailureCode == "" && now.Before(r.Since.Add(maxRecheckWait))
}

// PendingRecheck is a channel that may have lost replies, with the code of its recheck's failure if that has lasted.
type PendingRecheck struct {
	Channel     ident.ID
	FailureCode string
}

// PendingRechecks returns an entry for each recheck, and for each channel with an open pull that is suspect or overdue.
func PendingRechecks(ctx context.Context, q db.Querier, now time.Time) ([]PendingRecheck, error) {
	return db.All(ctx, q, func(l *PendingRecheck) []any { return []any{&l.Channel, &l.FailureCode} },
		`SELECT channel_id, CASE WHEN failing_since <= ? THEN failure_code ELSE '' END FROM reply_rechecks
		UNION SELECT channel_id, '' FROM pull_doubts WHERE suspect OR due_at <= ?`, db.Millis(now.Add(-PersistentFaultAfter)), db.Millis(now))
}

// RecheckedChannels returns every merchant's channels that have a RecheckState.
func RecheckedChannels(ctx context.Context, q db.Querier) ([]Channel, error) {
	return db.All(ctx, q, channelFields, selectChannel+"WHERE recheck_since > 0")
}

// SaveRecheckState stores a channel's RecheckState.
func SaveRecheckState(ctx context.Context, database *db.DB, id ident.ID, r RecheckState) error {
	_, err := database.Exec(ctx, "UPDATE channels SET recheck_since = ?, recheck_code = ? WHERE id = ?", db.Millis(r.Since), r.FailureCode, id)
	return err
}
