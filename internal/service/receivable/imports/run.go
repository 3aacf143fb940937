package imports

import (
	"context"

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
	lesson   lesson
	// earlier has what the last imports into the book left undone.
	earlier []remainder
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

// turn is one transaction that changes the books.
type turn struct {
	tx       *db.Tx
	revision int64
	progress *store.ImportProgress
}

// change runs work and stores the progress that it made in one transaction, which fails if the job has been lost.
func (r *run) change(ctx context.Context, work func(turn) error) error {
	return importing.Commit(ctx, r.claim, &r.progress, func(tx *db.Tx, progress *store.ImportProgress) error {
		revision, err := store.Change(ctx, tx, r.job.Merchant, r.clock())
		if err != nil {
			return err
		}
		if err := work(turn{tx, revision, progress}); err != nil {
			return err
		}
		return store.MarkImportWriting(ctx, tx, r.claim)
	})
}

// report stores the counts and the rejected rows of a job that changes nothing.
func (r *run) report(ctx context.Context, counts store.ImportProgress, rejects *importing.Rejects) error {
	if err := r.claim.SaveRejects(ctx, rejects, counts.Rejected); err != nil {
		return err
	}
	return importing.Commit(ctx, r.claim, &r.progress, func(_ *db.Tx, progress *store.ImportProgress) error {
		*progress = counts
		return nil
	})
}
