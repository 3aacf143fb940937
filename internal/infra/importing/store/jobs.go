package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// JobsTable is the name of a service's table of jobs. Beside the columns of Job and those of its kinds, the table
// has the lease's columns claims and lease_until, and the column turn.
//
// The turn orders a merchant's jobs. It equals the job's ID, except that it is 0 from the first claim until the job ends.
// A unique index on (merchant_id, turn) therefore lets only one job of a merchant be in progress, even if a job with a
// lower ID is inserted late.
type JobsTable string

// Get returns the shared part of a job of any kind, or db.ErrNoRows.
func (t JobsTable) Get(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Job, error) {
	return db.NewMapping(string(t), nil, (*Job).bindColumns).One(ctx, q, "WHERE merchant_id = ? AND id = ?", merchant, id)
}

// CountRunning returns how many of a merchant's jobs have not ended.
func (t JobsTable) CountRunning(ctx context.Context, q db.Querier, merchant ident.Merchant) (int, error) {
	return db.Get[int](ctx, q, "SELECT COUNT(*) FROM "+string(t)+" WHERE state = ? AND merchant_id = ?", Running, merchant)
}

// RunningUploads returns the uploads of all merchants' running jobs.
func (t JobsTable) RunningUploads(ctx context.Context, q db.Querier) ([]ident.ID, error) {
	return db.All(ctx, q, db.Column[ident.ID], "SELECT upload_id FROM "+string(t)+" WHERE state = ?", Running)
}

// KindJobs is the jobs of one kind in a table. J is the kind's job type.
type KindJobs[J any] struct {
	table        JobsTable
	kind         string
	read, insert *db.Mapping[J]
}

// NewKindJobs takes the functions that return a job's shared part, and that bind the kind's own columns.
func NewKindJobs[J any](table JobsTable, kind string, shared func(*J) *Job, bindOwn func(*J, db.Bind)) KindJobs[J] {
	bind := func(job *J, column db.Bind) {
		shared(job).bindColumns(column)
		bindOwn(job, column)
	}
	bindUnclaimed := func(job *J, column db.Bind) {
		bind(job, column)
		column("turn", shared(job).ID)
		column("claims", 0)
		column("lease_until", 0)
	}
	return KindJobs[J]{table: table, kind: kind, read: db.NewMapping(string(table), nil, bind), insert: db.NewMapping(string(table), nil, bindUnclaimed)}
}

// Add stores a new job.
func (k KindJobs[J]) Add(ctx context.Context, tx *db.Tx, job J) error {
	return k.insert.Add(ctx, tx, job)
}

// Get returns one job, or db.ErrNoRows.
func (k KindJobs[J]) Get(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (J, error) {
	return k.read.One(ctx, q, "WHERE merchant_id = ? AND id = ? AND kind = ?", merchant, id, k.kind)
}

// List returns a page of jobs, newest first.
func (k KindJobs[J]) List(ctx context.Context, q db.Querier, merchant ident.Merchant, before ident.ID, limit int) ([]J, error) {
	return k.read.All(ctx, q, "WHERE merchant_id = ? AND id < ? AND kind = ? ORDER BY id DESC LIMIT ?", merchant, before, k.kind, limit)
}

// Cancel ends a job, which makes its worker's lease stale. It reports false if the job is not running.
func (k KindJobs[J]) Cancel(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID, now time.Time) (bool, error) {
	matched, err := tx.Exec(ctx, "UPDATE "+string(k.table)+" SET state = ?, turn = id, finished_at = ? WHERE merchant_id = ? AND id = ? AND kind = ? AND state = ?",
		Cancelled, db.Millis(now), merchant, id, k.kind, Running)
	return matched > 0, err
}
