package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// NextClaimable returns the oldest job of any merchant that is first in its merchant's queue, has no live lease, is of one
// of the kinds and is no larger than maxSize. Only Merchant, ID and Kind are set. With no such job it returns db.ErrNoRows.
func (t JobsTable) NextClaimable(ctx context.Context, q db.Querier, kinds []string, maxSize int64, now time.Time) (Job, error) {
	list, args := db.In(kinds, Running, db.Millis(now), maxSize)
	return db.One(ctx, q, func(j *Job) []any { return []any{&j.Merchant, &j.ID, &j.Kind} },
		"SELECT merchant_id, id, kind FROM "+string(t)+" i WHERE state = ? AND lease_until <= ? AND size <= ? AND kind IN "+list+
			" AND turn = (SELECT MIN(turn) FROM "+string(t)+" WHERE state = i.state AND merchant_id = i.merchant_id) ORDER BY id LIMIT 1", args...)
}

// JobLease is a worker's lease on one job. Its methods return lease.ErrLost once the job has ended or been taken over.
type JobLease struct{ lease lease.Lease }

// Acquire takes a job's lease and its merchant's turn. It returns lease.ErrUnavailable if either is taken.
func (t JobsTable) Acquire(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID, now time.Time, ttl time.Duration) (JobLease, error) {
	leases := lease.Table{
		Name: string(t), Key: []string{"merchant_id", "id"}, Token: "claims", Expiry: "lease_until",
		Pending: "state = '" + Running + "'", Sequential: true,
	}
	held, err := leases.Acquire(ctx, tx, now, ttl, merchant, id)
	if err != nil {
		return JobLease{}, err
	}
	err = held.Update(ctx, tx, "turn = 0")
	if db.IsDuplicate(err) {
		return JobLease{}, lease.ErrUnavailable
	}
	return JobLease{held}, err
}

// Update applies SQL assignments to the job's row.
func (l JobLease) Update(ctx context.Context, e db.Execer, assignments string, args ...any) error {
	return l.lease.Update(ctx, e, assignments, args...)
}

// SaveLayout records how the file is read, and how many of its rows have been read.
func (l JobLease) SaveLayout(ctx context.Context, e db.Execer, layout any, rowsRead int64) error {
	return l.lease.Update(ctx, e, "layout = ?, rows_read = ?", db.JSON(layout), rowsRead)
}

// SaveProgress records the job's progress.
func (l JobLease) SaveProgress(ctx context.Context, e db.Execer, progress any) error {
	return l.lease.Update(ctx, e, "progress = ?", db.JSON(progress))
}

// Renew extends the lease, and records how many rows have been read.
func (l JobLease) Renew(ctx context.Context, e db.Execer, until time.Time, rowsRead int64) error {
	return l.lease.Update(ctx, e, "lease_until = ?, rows_read = ?", db.Millis(until), rowsRead)
}

// Release lets any worker claim the job from retryAt on. The job keeps its merchant's turn.
func (l JobLease) Release(ctx context.Context, e db.Execer, retryAt time.Time, errorCount int) error {
	return l.lease.Update(ctx, e, "lease_until = ?, setbacks = ?", db.Millis(retryAt), errorCount)
}

// Finish ends the job as done, or as failed if there is a failure.
func (l JobLease) Finish(ctx context.Context, e db.Execer, failure *problem.Problem, rowsRead int64, now time.Time) error {
	state := Done
	if failure != nil {
		state = Failed
	}
	return l.lease.Update(ctx, e, "state = ?, turn = id, failure = ?, rows_read = ?, finished_at = ?", state, db.JSON(failure), rowsRead, db.Millis(now))
}

// BeginAttempt records that an attempt begins.
func (l JobLease) BeginAttempt(ctx context.Context, e db.Execer, attempts Attempts) error {
	return l.lease.Update(ctx, e, "unended_attempts = ?, done_at_attempt = ?", attempts.Unended, attempts.Stored)
}

// EndAttempt records that an attempt has returned. It needs no lease, because a worker that lost the job did not crash.
func (t JobsTable) EndAttempt(ctx context.Context, e db.Execer, merchant ident.Merchant, id ident.ID) error {
	_, err := e.Exec(ctx, "UPDATE "+string(t)+" SET unended_attempts = unended_attempts - 1 WHERE merchant_id = ? AND id = ? AND unended_attempts > 0", merchant, id)
	return err
}
