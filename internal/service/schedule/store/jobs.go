package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

var selectJobs = "SELECT " + strings.Join(jobColumns, ", ") + " FROM jobs WHERE "

func values[T any](rows []T, fields func(*T) []any) (all []any) {
	for i := range rows {
		all = append(all, fields(&rows[i])...)
	}
	return all
}

// AddJob does nothing if a job has the same Ref.
func AddJob(ctx context.Context, tx *db.Tx, j Job) error {
	return tx.Insert(ctx, db.Insert{Table: "jobs", Columns: jobColumns, Keep: true}, jobFields(&j)...)
}

// SaveJobs writes jobs that the transaction has locked.
func SaveJobs(ctx context.Context, tx *db.Tx, jobs ...Job) error {
	return tx.Insert(ctx, db.Insert{Table: "jobs", Columns: jobColumns, Replace: jobColumns[4:]}, values(jobs, jobFields)...)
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
	return db.One(ctx, q, jobFields, selectJobs+"merchant_id = ? AND id = ? AND NOT removed", merchant, id)
}

// LockJob is GetJob for a change.
func LockJob(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID) (Job, error) {
	return db.One(ctx, tx, jobFields, selectJobs+"id = ? AND merchant_id = ? AND NOT removed"+tx.ForUpdate(), id, merchant)
}

const byRef = "merchant_id = ? AND kind = ? AND job_key = ?"

// FindRef also finds a job that is marked as removed.
func FindRef(ctx context.Context, q db.Querier, ref job.Ref) (Job, error) {
	return db.One(ctx, q, jobFields, selectJobs+byRef, ref.Merchant, ref.Kind, ref.Key)
}

// LockRef is FindRef for a change.
func LockRef(ctx context.Context, tx *db.Tx, ref job.Ref) (Job, error) {
	return db.One(ctx, tx, jobFields, selectJobs+byRef+tx.ForUpdate(), ref.Merchant, ref.Kind, ref.Key)
}

// ListJobs returns the newest first, of one kind unless that is empty.
func ListJobs(ctx context.Context, q db.Querier, merchant ident.Merchant, kind string, before ident.ID, limit int) ([]Job, error) {
	return db.All(ctx, q, jobFields, selectJobs+"merchant_id = ? AND ? IN ('', kind) AND id < ? AND NOT removed ORDER BY id DESC LIMIT ?",
		merchant, kind, before, limit)
}

// CountForAdding counts a merchant's jobs of some kinds, and keeps others from counting until the commit.
func CountForAdding(ctx context.Context, tx *db.Tx, merchant ident.Merchant, kinds []string) (int, error) {
	lock := db.Insert{Table: "schedule_locks", Columns: []string{"merchant_id", "changes"}, Add: []string{"changes"}}
	if err := tx.Insert(ctx, lock, merchant, 1); err != nil {
		return 0, err
	}
	list, args := db.In(kinds, merchant)
	return db.Get[int](ctx, tx, "SELECT COUNT(*) FROM jobs WHERE merchant_id = ? AND NOT removed AND kind IN "+list, args...)
}

// LockJobs locks those of some jobs that still exist, whoever's they are.
func LockJobs(ctx context.Context, tx *db.Tx, ids []ident.ID) ([]Job, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	list, args := db.In(ids)
	return db.All(ctx, tx, jobFields, selectJobs+"id IN "+list+" ORDER BY id"+tx.ForUpdate(), args...)
}

// LockDue locks the jobs of a kind that have waited longest, but for some jobs and some merchants.
func LockDue(ctx context.Context, tx *db.Tx, kind string, now time.Time, but []ident.ID, butOf []ident.Merchant, limit int) ([]Job, error) {
	// NOT IN an empty list would match nothing.
	jobs, args := db.In(slices.Concat(but, []ident.ID{ident.Nothing}), kind, db.Millis(now))
	merchants, args := db.In(slices.Concat(butOf, []ident.Merchant{ident.Nothing}), args...)
	return db.All(ctx, tx, jobFields, selectJobs+"kind = ? AND due_at <= ? AND id NOT IN "+jobs+" AND merchant_id NOT IN "+merchants+
		" ORDER BY due_at LIMIT ?"+tx.SkipLocked(), append(args, limit)...)
}

// Outlook says when the jobs of a kind are due.
type Outlook struct {
	Kind string
	// Coming is the earliest that is not due yet, if there is one.
	First, Coming time.Time
}

// Survey returns the kinds that have a job due by a time.
func Survey(ctx context.Context, q db.Querier, now, until time.Time) ([]Outlook, error) {
	return db.All(ctx, q, func(o *Outlook) []any { return []any{&o.Kind, db.Time(&o.First), db.Time(&o.Coming)} },
		// The concatenation keeps the planner from reading every job in the order of kinds.
		"SELECT MIN(kind), MIN(due_at), MIN(CASE WHEN due_at > ? THEN due_at END) FROM jobs WHERE due_at <= ? GROUP BY CONCAT(kind, '')",
		db.Millis(now), db.Millis(until))
}

// JobIDs returns the next IDs of all merchants' jobs.
func JobIDs(ctx context.Context, q db.Querier, after ident.ID, limit int) ([]ident.ID, error) {
	return db.All(ctx, q, db.Column[ident.ID], "SELECT id FROM jobs WHERE id > ? ORDER BY id LIMIT ?", after, limit)
}

// Troubled returns all merchants' jobs that have failed, were late since one time, or have been due since before another.
func Troubled(ctx context.Context, q db.Querier, lateSince, dueBefore time.Time) ([]Job, error) {
	return db.All(ctx, q, jobFields, selectJobs+"NOT removed AND NOT paused AND (failed_at > 0 OR late_at > ? OR due_at < ?) ORDER BY id",
		db.Millis(lateSince), db.Millis(dueBefore))
}
