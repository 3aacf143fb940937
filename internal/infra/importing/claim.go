package importing

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing/store"
)

// LeaseTTL is how long a job stays with a worker that has stopped renewing its lease.
const LeaseTTL = 6 * time.Second

// Claim is a worker's hold on one job, through which a task writes to the job. Every write to the database fails with
// lease.ErrLost once the job has ended or another worker has claimed it.
type Claim struct {
	Task Task
	// RowsRead is for the task to raise as it reads the file. Each renewal of the lease stores it, to show progress.
	RowsRead atomic.Int64

	pipeline *Pipeline
	// job is as it was at the claim.
	job   Job
	lease store.JobLease
}

// Claim takes the next job whose file is no larger than maxSize. It returns db.ErrNoRows if there is none, and
// lease.ErrUnavailable if another worker was faster.
func (p *Pipeline) Claim(ctx context.Context, maxSize int64, now time.Time) (*Claim, error) {
	next, err := p.Table.NextClaimable(ctx, p.DB, slices.Collect(maps.Keys(p.kinds)), maxSize, now)
	if err != nil {
		return nil, err
	}
	claim := &Claim{pipeline: p, job: next}
	err = p.DB.Write(ctx, func(tx *db.Tx) error {
		held, err := p.Table.Acquire(ctx, tx, next.Merchant, next.ID, now, LeaseTTL)
		if err != nil {
			return err
		}
		claim.lease = held
		// The job is read under the lease, because the previous worker could write to it until now.
		return p.kinds[next.Kind].load(ctx, tx, claim)
	})
	if err != nil {
		return nil, err
	}
	return claim, nil
}

// OpenUpload opens the job's file.
func (c *Claim) OpenUpload(ctx context.Context) (blob.File, error) {
	files := c.pipeline.Files
	return files.Open(ctx, files.UploadKey(c.job.Merchant, c.job.Upload))
}

// Update applies SQL assignments, such as "options = ?", to the job's row. It is for the service's store.
func (c *Claim) Update(ctx context.Context, e db.Execer, assignments string, args ...any) error {
	return c.lease.Update(ctx, e, assignments, args...)
}

// SaveLayout records how the file is read, together with RowsRead.
func (c *Claim) SaveLayout(ctx context.Context, e db.Execer, layout any) error {
	return c.lease.SaveLayout(ctx, e, layout, c.maxRowsRead())
}

// SaveRejects stores the job's rejected rows. It takes the count from the job's progress, and stores no file for 0.
func (c *Claim) SaveRejects(ctx context.Context, rejects *Rejects, count int) error {
	if count == 0 {
		return nil
	}
	return c.pipeline.Files.saveRejects(ctx, c.job.Merchant, c.job.ID, rejects)
}

// Commit runs work and saves the job's progress in one transaction. Work changes a shallow copy of the progress, which
// replaces *progress only if the transaction commits.
func Commit[P any](ctx context.Context, claim *Claim, progress *P, work func(tx *db.Tx, progress *P) error) error {
	var next P
	err := claim.pipeline.DB.Write(ctx, func(tx *db.Tx) error {
		next = *progress
		if err := work(tx, &next); err != nil {
			return err
		}
		return claim.lease.SaveProgress(ctx, tx, next)
	})
	if err != nil {
		return err
	}
	*progress = next
	return nil
}

// maxRowsRead keeps the stored count from going back while a resumed job reads its file again.
func (c *Claim) maxRowsRead() int64 { return max(c.job.RowsRead, c.RowsRead.Load()) }
