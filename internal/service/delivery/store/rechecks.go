package store

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// AddOpenPull records a pull of replies that is about to be made. Its replies count as lost from the due time on,
// unless DeleteOpenPull comes first.
func AddOpenPull(ctx context.Context, database *db.DB, id ident.ID, from Pull, due time.Time) error {
	_, err := database.Exec(ctx, "INSERT INTO pull_doubts (id, channel_id, emptied_at, due_at, suspect) VALUES (?, ?, ?, ?, FALSE)",
		id, from.Channel, db.Millis(from.EmptiedAt), db.Millis(due))
	return err
}

// DeleteOpenPull records that a pull has ended and lost nothing.
func DeleteOpenPull(ctx context.Context, database *db.DB, id ident.ID) error {
	_, err := database.Exec(ctx, "DELETE FROM pull_doubts WHERE id = ?", id)
	return err
}

// MarkPullSuspect records that an open pull got no answer.
func MarkPullSuspect(ctx context.Context, database *db.DB, id ident.ID) error {
	_, err := database.Exec(ctx, "UPDATE pull_doubts SET suspect = TRUE WHERE id = ?", id)
	return err
}

// MarkAllPullsSuspect marks every open pull as suspect, since any of them may be that of a node that died.
func MarkAllPullsSuspect(ctx context.Context, database *db.DB) error {
	_, err := database.Exec(ctx, "UPDATE pull_doubts SET suspect = TRUE")
	return err
}

// Recheck is a cursor through the recipients of a channel's marketing, for asking about the replies that a pull has
// lost.
type Recheck struct {
	Channel ident.ID
	// EmptiedAt and LostAt are the times between which the lost replies came. EmptiedAt is zero if the source was never
	// seen empty.
	EmptiedAt, LostAt time.Time
	// Batch and NextSeq are the cursor. After this batch the recheck goes on to the older ones.
	Batch   ident.ID
	NextSeq int64
	DueAt   time.Time
	Health
}

var (
	recheckColumns = []string{"channel_id", "emptied_at", "lost_at", "batch_id", "next_seq", "due_at", "failing_since", "failure_code"}
	selectRecheck  = "SELECT " + joined(recheckColumns) + " FROM reply_rechecks "
)

func recheckFields(r *Recheck) []any {
	return []any{&r.Channel, db.Time(&r.EmptiedAt), db.Time(&r.LostAt), &r.Batch, &r.NextSeq, db.Time(&r.DueAt), db.Time(&r.FailingSince), &r.FailureCode}
}

// WantedRechecks returns a recheck for each channel that has overdue open pulls and no recheck under way. One that
// started again at each new loss would never reach the end of a large campaign.
func WantedRechecks(ctx context.Context, q db.Querier, now time.Time) ([]Recheck, error) {
	return db.All(ctx, q, func(r *Recheck) []any { return []any{&r.Channel, db.Time(&r.EmptiedAt), db.Time(&r.LostAt)} },
		`SELECT channel_id, MIN(emptied_at), MAX(due_at) FROM pull_doubts
		WHERE due_at <= ? AND channel_id NOT IN (SELECT channel_id FROM reply_rechecks) GROUP BY channel_id`,
		db.Millis(now))
}

// BeginRecheck stores a wanted recheck, and deletes the open pulls that it covers.
func BeginRecheck(ctx context.Context, tx *db.Tx, r Recheck) error {
	r.Batch = math.MaxInt64 // It starts with the newest batch.
	r.DueAt = r.LostAt
	if err := tx.QueueInsert(ctx, db.Insert{Table: "reply_rechecks", Columns: recheckColumns}, recheckFields(&r)...); err != nil {
		return err
	}
	return tx.Queue(ctx, "DELETE FROM pull_doubts WHERE channel_id = ? AND due_at <= ?", r.Channel, db.Millis(r.LostAt))
}

// DueRecheck returns the recheck that has been due longest, or db.ErrNoRows.
func DueRecheck(ctx context.Context, q db.Querier, now time.Time) (Recheck, error) {
	return db.One(ctx, q, recheckFields, selectRecheck+"WHERE due_at <= ? ORDER BY due_at LIMIT 1", db.Millis(now))
}

// UpdateRecheck stores a recheck if its due time is still expectedDueAt, and reports whether it was. The new due time
// thus acts as a lease. A zero due time deletes the recheck.
func UpdateRecheck(ctx context.Context, database *db.DB, r Recheck, expectedDueAt time.Time) (bool, error) {
	statement, args := "DELETE FROM reply_rechecks", []any{}
	if !r.DueAt.IsZero() {
		statement = "UPDATE reply_rechecks SET batch_id = ?, next_seq = ?, due_at = ?, failing_since = ?, failure_code = ?"
		args = []any{r.Batch, r.NextSeq, db.Millis(r.DueAt), db.Millis(r.FailingSince), r.FailureCode}
	}
	matched, err := database.Exec(ctx, statement+" WHERE channel_id = ? AND due_at = ?", append(args, r.Channel, db.Millis(expectedDueAt))...)
	return matched > 0, err
}

// FailingRechecks returns the failing rechecks of all channels.
func FailingRechecks(ctx context.Context, q db.Querier) ([]Recheck, error) {
	return db.All(ctx, q, recheckFields, selectRecheck+"WHERE failing_since > 0")
}

// HasMessageBefore reports whether a merchant had created a message to a number before a time. It does not use the time
// of the status, since that changes after the message is created.
func HasMessageBefore(ctx context.Context, q db.Querier, merchant ident.Merchant, number phone.Number, before time.Time) (bool, error) {
	type made struct {
		single  ident.ID
		batchAt time.Time
	}
	all, err := db.All(ctx, q, func(m *made) []any { return []any{&m.single, db.Time(&m.batchAt)} },
		"SELECT r.occasion, b.created_at FROM batches b CROSS JOIN messages r ON r.batch_id = b.id WHERE b.merchant_id = ? AND r.recipient = ? "+launched,
		merchant, number)
	return slices.ContainsFunc(all, func(m made) bool { return m.batchAt.Before(before) && m.single.Time().Before(before) }), err
}
