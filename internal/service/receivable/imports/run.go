package imports

import (
	"context"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// run is one attempt at one job. It is an importing.Task.
type run struct {
	*Service
	claim *importing.Claim
	// job is as it was at the claim, and progress is as it was last committed.
	job      Job
	progress store.ImportProgress
	rejects  *importing.Rejects
	toSave   historyEntry
	// earlier has the row histories of recent imports into the book.
	earlier []rowHistory
}

func (s *Service) newRun(claim *importing.Claim, job Job) importing.Task {
	return &run{Service: s, claim: claim, job: job, progress: job.Progress}
}

func (r *run) Run(ctx context.Context) error {
	file, err := r.claim.OpenUpload(ctx)
	if err != nil {
		return err
	}
	defer file.Close()
	r.rejects = importing.NewRejects()
	defer r.rejects.Close()
	if r.job.Kind == Staff {
		return r.importStaff(ctx, file)
	}
	return r.importReceivables(ctx, file)
}

func (r *run) Stored() int64 {
	return int64(r.job.Progress.RowsStored + r.job.Progress.Closed)
}

func (r *run) Complete(ctx context.Context, tx *db.Tx) error {
	if r.job.Options.DryRun {
		return nil
	}
	return r.saveHistory(ctx, tx)
}

// writeTx is one transaction that changes the books.
type writeTx struct {
	tx       *db.Tx
	revision int64
	progress *store.ImportProgress
}

// write runs work and stores the progress that it made in one transaction, which fails if the job has been lost.
func (r *run) write(ctx context.Context, work func(writeTx) error) error {
	return importing.Commit(ctx, r.claim, &r.progress, func(tx *db.Tx, progress *store.ImportProgress) error {
		revision, err := store.BeginChange(ctx, tx, r.job.Merchant, r.clock())
		if err != nil {
			return fmt.Errorf("lock books: %w", err)
		}
		if err := work(writeTx{tx, revision, progress}); err != nil {
			return err
		}
		return store.MarkImportWriting(ctx, tx, r.claim)
	})
}

// saveReport stores the counts and the rejected rows of a job that changes nothing.
func (r *run) saveReport(ctx context.Context, counts store.ImportProgress, rejects *importing.Rejects) error {
	if err := r.claim.SaveRejects(ctx, rejects, counts.Rejected); err != nil {
		return err
	}
	return importing.Commit(ctx, r.claim, &r.progress, func(_ *db.Tx, progress *store.ImportProgress) error {
		*progress = counts
		return nil
	})
}
