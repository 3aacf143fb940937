package store

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// AddJob stores a new job, unless a job with the same Ref exists.
func AddJob(ctx context.Context, tx *db.Tx, j Job) error {
	return jobTable.Add(ctx, tx, j)
}

// SaveJobs writes jobs that the transaction has locked.
func SaveJobs(ctx context.Context, tx *db.Tx, jobs ...Job) error {
	return jobTable.Save(ctx, tx, jobs...)
}

// DeleteJob deletes a job that the transaction has locked, and its runs.
func DeleteJob(ctx context.Context, tx *db.Tx, j Job) error {
	if _, err := tx.Exec(ctx, "DELETE FROM job_runs WHERE job_id = ?", j.ID); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, "DELETE FROM jobs WHERE id = ?", j.ID)
	return err
}

// GetJob returns one job.
func GetJob(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Job, error) {
	return jobTable.One(ctx, q, "WHERE merchant_id = ? AND id = ? AND NOT removed", merchant, id)
}

// LockJob is like GetJob, and locks the row until the commit.
func LockJob(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID) (Job, error) {
	return jobTable.One(ctx, tx, "WHERE id = ? AND merchant_id = ? AND NOT removed"+tx.ForUpdate(), id, merchant)
}

const whereRef = "WHERE merchant_id = ? AND kind = ? AND job_key = ?"

// FindRef returns the job with a Ref, even if it is marked as removed.
func FindRef(ctx context.Context, q db.Querier, ref job.Ref) (Job, error) {
	return jobTable.One(ctx, q, whereRef, ref.Merchant, ref.Kind, ref.Key)
}

// LockRef is like FindRef, and locks the row until the commit.
func LockRef(ctx context.Context, tx *db.Tx, ref job.Ref) (Job, error) {
	return jobTable.One(ctx, tx, whereRef+tx.ForUpdate(), ref.Merchant, ref.Kind, ref.Key)
}

// ListJobs returns a merchant's jobs, newest first. An empty kind matches all kinds.
func ListJobs(ctx context.Context, q db.Querier, merchant ident.Merchant, kind string, before ident.ID, limit int) ([]Job, error) {
	return jobTable.All(ctx, q, "WHERE merchant_id = ? AND ? IN ('', kind) AND id < ? AND NOT removed ORDER BY id DESC LIMIT ?",
		merchant, kind, before, limit)
}

// CountForAdding counts a merchant's jobs of the given kinds. It holds the merchant's lock until the commit, so that
// concurrent additions cannot exceed the limit.
func CountForAdding(ctx context.Context, tx *db.Tx, merchant ident.Merchant, kinds []string) (int, error) {
	lock := db.Insert{Table: "schedule_locks", Columns: []string{"merchant_id", "changes"}, Add: []string{"changes"}}
	if err := tx.Insert(ctx, lock, merchant, 1); err != nil {
		return 0, err
	}
	list, args := db.In(kinds, merchant)
	return db.Get[int](ctx, tx, "SELECT COUNT(*) FROM jobs WHERE merchant_id = ? AND NOT removed AND kind IN "+list, args...)
}

// LockJobs locks and returns the jobs with the given IDs that still exist, of any merchant.
func LockJobs(ctx context.Context, tx *db.Tx, ids []ident.ID) ([]Job, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	list, args := db.In(ids)
	return jobTable.All(ctx, tx, "WHERE id IN "+list+" ORDER BY id"+tx.ForUpdate(), args...)
}

// LockDue locks the jobs of a kind that have been due the longest. It skips rows that another transaction has locked.
func LockDue(ctx context.Context, tx *db.Tx, kind string, now time.Time, exceptJobs []ident.ID, exceptMerchants []ident.Merchant, limit int) ([]Job, error) {
	// NOT IN an empty list would match nothing.
	jobs, args := db.In(slices.Concat(exceptJobs, []ident.ID{ident.Nothing}), kind, db.Millis(now))
	merchants, args := db.In(slices.Concat(exceptMerchants, []ident.Merchant{ident.Nothing}), args...)
	return jobTable.All(ctx, tx, "WHERE kind = ? AND due_at <= ? AND id NOT IN "+jobs+" AND merchant_id NOT IN "+merchants+
		" ORDER BY due_at LIMIT ?"+tx.SkipLocked(), append(args, limit)...)
}

// DueTimes says when the jobs of a kind are due.
type DueTimes struct {
	Kind string
	// First is the earliest due time. Next is the earliest one in the future, or zero.
	First, Next time.Time
}

// DueTimesByKind returns the due times of each kind that has a job due by until.
func DueTimesByKind(ctx context.Context, q db.Querier, now, until time.Time) ([]DueTimes, error) {
	return db.All(ctx, q, func(d *DueTimes) []any { return []any{&d.Kind, db.Time(&d.First), db.Time(&d.Next)} },
		// The concatenation keeps the planner from reading every job in the order of kinds.
		"SELECT MIN(kind), MIN(due_at), MIN(CASE WHEN due_at > ? THEN due_at END) FROM jobs WHERE due_at <= ? GROUP BY CONCAT(kind, '')",
		db.Millis(now), db.Millis(until))
}

// JobIDs pages through the IDs of all merchants' jobs.
func JobIDs(ctx context.Context, q db.Querier, after ident.ID, limit int) ([]ident.ID, error) {
	return db.All(ctx, q, db.Column[ident.ID], "SELECT id FROM jobs WHERE id > ? ORDER BY id LIMIT ?", after, limit)
}

// FailedOrLateJobs returns all merchants' jobs that have failed, were late after lateSince, or have been due since before dueBefore.
func FailedOrLateJobs(ctx context.Context, q db.Querier, lateSince, dueBefore time.Time) ([]Job, error) {
	return jobTable.All(ctx, q, "WHERE NOT removed AND NOT paused AND (failed_at > 0 OR late_at > ? OR due_at < ?) ORDER BY id",
		db.Millis(lateSince), db.Millis(dueBefore))
}
