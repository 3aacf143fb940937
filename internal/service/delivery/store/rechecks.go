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

// AddOpenPull notes a pull whose replies count as lost from a time on, unless DeleteDoubt comes first.
func AddOpenPull(ctx context.Context, database *db.DB, id ident.ID, from Pull, due time.Time) error {
	_, err := database.Exec(ctx, "INSERT INTO pull_doubts (id, channel_id, emptied_at, due_at, suspect) VALUES (?, ?, ?, ?, FALSE)",
		id, from.Channel, db.Millis(from.EmptiedAt), db.Millis(due))
	return err
}

// DeleteOpenPull notes that a pull has lost nothing.
func DeleteOpenPull(ctx context.Context, database *db.DB, id ident.ID) error {
	_, err := database.Exec(ctx, "DELETE FROM pull_doubts WHERE id = ?", id)
	return err
}

// MarkPullSuspect notes that a pull's answer never came.
func MarkPullSuspect(ctx context.Context, database *db.DB, id ident.ID) error {
	_, err := database.Exec(ctx, "UPDATE pull_doubts SET suspect = TRUE WHERE id = ?", id)
	return err
}

// MarkAllPullsSuspect notes that any pull under way may have been a dead node's.
func MarkAllPullsSuspect(ctx context.Context, database *db.DB) error {
	_, err := database.Exec(ctx, "UPDATE pull_doubts SET suspect = TRUE")
	return err
}

// Recheck is a walk through those whom a channel has sent marketing, asking for the replies that a pull has lost.
type Recheck struct {
	Channel ident.ID
	// What is lost came between these. EmptiedAt is zero if its source was never seen empty.
	EmptiedAt, LostAt time.Time
	// It goes through Batch from NextSeq on, and then through the older batches.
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

// WantedRechecks returns one for each channel whose doubts are due. Doubts wait for a recheck that is under way to end,
// since one that began again at each would never reach the end of a large campaign.
func WantedRechecks(ctx context.Context, q db.Querier, now time.Time) ([]Recheck, error) {
	return db.All(ctx, q, func(r *Recheck) []any { return []any{&r.Channel, db.Time(&r.EmptiedAt), db.Time(&r.LostAt)} },
		`SELECT channel_id, MIN(emptied_at), MAX(due_at) FROM pull_doubts
		WHERE due_at <= ? AND channel_id NOT IN (SELECT channel_id FROM reply_rechecks) GROUP BY channel_id`,
		db.Millis(now))
}

// BeginRecheck puts a wanted recheck in the place of its doubts.
func BeginRecheck(ctx context.Context, tx *db.Tx, r Recheck) error {
	r.Batch, r.DueAt = math.MaxInt64, r.LostAt
	if err := tx.Insert(ctx, db.Insert{Table: "reply_rechecks", Columns: recheckColumns}, recheckFields(&r)...); err != nil {
		return err
	}
	return exec(ctx, tx, "DELETE FROM pull_doubts WHERE channel_id = ? AND due_at <= ?", r.Channel, db.Millis(r.LostAt))
}

// DueRecheck returns the one that has waited longest, or db.ErrNoRows.
func DueRecheck(ctx context.Context, q db.Querier, now time.Time) (Recheck, error) {
	return db.One(ctx, q, recheckFields, selectRecheck+"WHERE due_at <= ? ORDER BY due_at LIMIT 1", db.Millis(now))
}

// UpdateRecheck changes a recheck if it is still due when it was, which makes its new time a lease. A zero time ends it.
func UpdateRecheck(ctx context.Context, database *db.DB, r Recheck, expectedDueAt time.Time) (bool, error) {
	statement, args := "DELETE FROM reply_rechecks", []any{}
	if !r.DueAt.IsZero() {
		statement = "UPDATE reply_rechecks SET batch_id = ?, next_seq = ?, due_at = ?, failing_since = ?, failure_code = ?"
		args = []any{r.Batch, r.NextSeq, db.Millis(r.DueAt), db.Millis(r.FailingSince), r.FailureCode}
	}
	matched, err := database.Exec(ctx, statement+" WHERE channel_id = ? AND due_at = ?", append(args, r.Channel, db.Millis(expectedDueAt))...)
	return matched > 0, err
}

// FailingRechecks returns every channel's.
func FailingRechecks(ctx context.Context, q db.Querier) ([]Recheck, error) {
	return db.All(ctx, q, recheckFields, selectRecheck+"WHERE failing_since > 0")
}

// HasMessageBefore reports whether a merchant had made a message to a number before a time. The time of its status would
// not do, since a receipt moves that.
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
