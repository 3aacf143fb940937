package imports

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// Run works on jobs until ctx ends, and then leaves them to be taken up at once.
func (s *Imports) Run(ctx context.Context) { s.queue.Run(ctx, s.sweep) }

func (s *Imports) sweep(ctx context.Context, now time.Time) error {
	needed, err := store.RunningUploads(ctx, s.db)
	if err != nil {
		return err
	}
	return s.files.Sweep(ctx, now, needed)
}

func (s *Imports) claim(ctx context.Context, largest int64, now time.Time) (*run, error) {
	free, err := store.FreeImport(ctx, s.db, largest, now)
	if err != nil {
		return nil, err
	}
	r := &run{Imports: s}
	return r, s.db.Write(ctx, func(tx *db.Tx) error {
		r.claim, r.job, err = store.ClaimImport(ctx, tx, free, now, now.Add(importing.LeaseTTL))
		return err
	})
}

// A run is an importing.Task.

func (r *run) Claimed() importing.Job { return r.job.Job }

func (r *run) Done() int64 {
	p := r.job.Progress
	return int64(p.Created + p.Updated + p.Duplicates + p.Rejected + p.Untagged)
}

func (r *run) BeginAttempt(ctx context.Context, attempts importing.Attempts) error {
	return r.db.Write(ctx, func(tx *db.Tx) error { return r.claim.BeginAttempt(ctx, tx, attempts) })
}

func (r *run) EndAttempt(ctx context.Context) error {
	return r.db.Write(ctx, func(tx *db.Tx) error { return r.claim.EndAttempt(ctx, tx) })
}

func (r *run) Renew(ctx context.Context, until time.Time) error {
	return r.db.Write(ctx, func(tx *db.Tx) error { return r.claim.Renew(ctx, tx, until, max(r.job.RowsRead, r.rowsRead.Load())) })
}

func (r *run) Release(ctx context.Context, after time.Time, setbacks int) error {
	return r.db.Write(ctx, func(tx *db.Tx) error { return r.claim.Release(ctx, tx, after, setbacks) })
}

func (r *run) End(ctx context.Context, failure *problem.Problem) error {
	err := r.db.Write(ctx, func(tx *db.Tx) error {
		if err := r.claim.End(ctx, tx, failure, r.clock()); err != nil || failure != nil || r.job.Options.DryRun {
			return err
		}
		return r.saveHistory(ctx, tx)
	})
	if err != nil {
		return err
	}
	r.log.InfoContext(ctx, "import ended", "merchant", r.job.Merchant, "import", r.job.ID, "failed", failure != nil, "rows", r.rowsRead.Load())
	return r.files.Delete(ctx, r.files.UploadKey(r.job.Merchant, r.job.Upload))
}
