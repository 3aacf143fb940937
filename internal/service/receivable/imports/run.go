package imports

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// Run does the imports until ctx ends, and then leaves them to be taken up at once.
func (s *Service) Run(ctx context.Context) {
	s.queue.Run(ctx, func(ctx context.Context, now time.Time) error {
		needed, err := store.RunningUploads(ctx, s.db)
		if err != nil {
			return err
		}
		return s.files.Sweep(ctx, now, needed)
	})
}

// run is one worker's go at one job. It is an importing.Task.
type run struct {
	*Service
	// job is as it stood when it was claimed, and progress as it was last committed.
	job      Job
	progress store.ImportProgress
	rowsRead atomic.Int64
	rejects  importing.Rejects
	lesson   lesson
	// earlier has what the last imports into the book left undone.
	earlier []remainder
}

func (s *Service) claim(ctx context.Context, largest int64, now time.Time) (*run, error) {
	next, err := store.NextImport(ctx, s.db, largest, now)
	if err != nil {
		return nil, err
	}
	r := &run{Service: s}
	return r, s.db.Write(ctx, func(tx *db.Tx) (err error) {
		r.job, err = store.ClaimImport(ctx, tx, next, now, now.Add(importing.LeaseTTL))
		return err
	})
}

func (r *run) Perform(ctx context.Context) error {
	file, err := r.files.Open(ctx, r.files.UploadKey(r.job.Merchant, r.job.Upload))
	if err != nil {
		return err
	}
	defer file.Close()
	r.progress, r.rejects = r.job.Progress, importing.NewRejects()
	defer r.rejects.Close()
	if r.job.Kind == Staff {
		return r.importStaff(ctx, file)
	}
	return r.importReceivables(ctx, file)
}

func (r *run) Claimed() importing.Job { return r.job.Job }

func (r *run) Done() int64 {
	return int64(r.job.Progress.RowsStored + r.job.Progress.Closed)
}

func (r *run) BeginAttempt(ctx context.Context, attempts importing.Attempts) error {
	return r.db.Write(ctx, func(tx *db.Tx) error { return r.job.BeginAttempt(ctx, tx, attempts) })
}

func (r *run) EndAttempt(ctx context.Context) error {
	return r.db.Write(ctx, func(tx *db.Tx) error { return r.job.EndAttempt(ctx, tx) })
}

func (r *run) Renew(ctx context.Context, until time.Time) error {
	return r.db.Write(ctx, func(tx *db.Tx) error { return r.job.Renew(ctx, tx, until, r.rowsRead.Load()) })
}

func (r *run) Release(ctx context.Context, after time.Time, setbacks int) error {
	return r.db.Write(ctx, func(tx *db.Tx) error { return r.job.Release(ctx, tx, after, setbacks) })
}

func (r *run) End(ctx context.Context, failure *problem.Problem) error {
	rows := r.rowsRead.Load()
	err := r.db.Write(ctx, func(tx *db.Tx) error {
		if err := r.job.End(ctx, tx, failure, rows, r.clock()); err != nil || failure != nil || r.job.Options.DryRun {
			return err
		}
		return r.saveHistory(ctx, tx)
	})
	if err != nil {
		return err
	}
	r.log.InfoContext(ctx, "import ended", "merchant", r.job.Merchant, "import", r.job.ID, "kind", r.job.Kind, "failed", failure != nil, "rows", rows)
	return r.files.Delete(ctx, r.files.UploadKey(r.job.Merchant, r.job.Upload))
}

// turn is one transaction that changes the books.
type turn struct {
	tx       *db.Tx
	revision int64
	progress *store.ImportProgress
}

// change runs work and stores the progress that it made in one transaction, which fails if the job has been lost.
func (r *run) change(ctx context.Context, work func(turn) error) error {
	var progress store.ImportProgress
	err := r.db.Write(ctx, func(tx *db.Tx) error {
		revision, err := store.Change(ctx, tx, r.job.Merchant, r.clock())
		if err != nil {
			return err
		}
		progress = r.progress
		if err := work(turn{tx, revision, &progress}); err != nil {
			return err
		}
		return r.job.Advance(ctx, tx, progress, true)
	})
	if err == nil {
		r.progress = progress
	}
	return err
}

// report stores the counts and the rejected rows of a job that changes nothing.
func (r *run) report(ctx context.Context, counts store.ImportProgress, rejects importing.Rejects) error {
	if err := r.saveRejects(ctx, counts, rejects); err != nil {
		return err
	}
	return r.db.Write(ctx, func(tx *db.Tx) error { return r.job.Advance(ctx, tx, counts, false) })
}

func (r *run) saveRejects(ctx context.Context, counts store.ImportProgress, rejects importing.Rejects) error {
	if counts.Rejected == 0 {
		return nil
	}
	return r.files.SaveRejects(ctx, r.job.Merchant, r.job.ID, rejects)
}
