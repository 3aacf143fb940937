package imports

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/customer/store"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/sheet"
)

const (
	// A node has this many workers for any file, and as many that keep themselves free for small ones.
	workersPerLane = 2
	smallFileBytes = 4 << 20

	lease        = 6 * time.Second
	renewEvery   = time.Second
	pollEvery    = time.Second
	sweepEvery   = time.Hour
	mostSetbacks = 5
)

var errGaveUp = problem.Define(problem.Internal, "import_failed",
	"the import kept failing on the server, whose log has the cause; the rows counted so far are stored",
	"导入多次因服务器内部错误中断，原因见日志；已计数的行已保存")

// Run works on jobs until ctx ends, and then leaves them to be taken up at once.
func (s *Imports) Run(ctx context.Context) {
	defer close(s.stopped)
	var workers sync.WaitGroup
	for range workersPerLane {
		workers.Go(func() { loop.Run(ctx, s.log, "imports", pollEvery, s.anySize, s.workOnFilesUpTo(sheet.MaxFileBytes)) })
		workers.Go(func() { loop.Run(ctx, s.log, "imports", pollEvery, s.smallOnly, s.workOnFilesUpTo(smallFileBytes)) })
	}
	loop.Run(ctx, s.log, "import files", sweepEvery, nil, func(ctx context.Context) (bool, error) {
		return false, s.sweep(ctx, time.Now())
	})
	workers.Wait()
}

func (s *Imports) workOnFilesUpTo(largest int64) loop.Step {
	return func(ctx context.Context) (bool, error) {
		r, err := s.claim(ctx, largest, time.Now())
		if errors.Is(err, db.ErrNoRows) {
			return false, nil
		}
		if err == nil {
			s.wake() // Rings count as one, so another job may be waiting.
			err = r.settle(ctx, r.underLease(ctx))
		}
		if errors.Is(err, store.ErrImportLost) {
			return true, nil
		}
		return true, err
	}
}

func (s *Imports) claim(ctx context.Context, largest int64, now time.Time) (*run, error) {
	free, err := store.FreeImport(ctx, s.db, largest, now)
	if err != nil {
		return nil, err
	}
	r := &run{Imports: s}
	return r, s.db.Write(ctx, func(tx *db.Tx) error {
		r.claim, r.job, err = store.ClaimImport(ctx, tx, free, now, now.Add(lease))
		return err
	})
}

// underLease does the job while renewing its lease. A panic is one more setback, since a file that ended the process
// would end it again at every start.
func (r *run) underLease(ctx context.Context) (err error) {
	ctx, stop := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() { stop(r.renew(ctx)) })
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		} else if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		stop(nil)
		renewing.Wait()
	}()
	return r.perform(ctx)
}

// renew returns when the job is lost or ctx ends. It outlasts other errors, because a lapsed lease can only cost time.
func (r *run) renew(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(renewEvery):
		}
		err := r.db.Write(ctx, func(tx *db.Tx) error {
			return r.claim.Renew(ctx, tx, time.Now().Add(lease), max(r.job.RowsRead, r.rowsRead.Load()))
		})
		if errors.Is(err, store.ErrImportLost) {
			return err
		}
	}
}

// settle ends the job, or gives it back if the file is not at fault.
func (r *run) settle(ctx context.Context, outcome error) error {
	stopping, failure := ctx.Err() != nil, problem.From(outcome)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lease)
	defer cancel()
	release := func(after time.Duration, setbacks int) error {
		return r.db.Write(ctx, func(tx *db.Tx) error { return r.claim.Release(ctx, tx, time.Now().Add(after), setbacks) })
	}
	switch setbacks := r.job.Setbacks + 1; {
	case outcome == nil || failure != nil:
		return r.end(ctx, failure)
	case errors.Is(outcome, store.ErrImportLost):
		return outcome
	case stopping:
		return release(0, r.job.Setbacks)
	case setbacks < mostSetbacks:
		return errors.Join(fmt.Errorf("import %s: %w", r.job.ID, outcome), release(time.Second<<setbacks, setbacks))
	default:
		return errors.Join(fmt.Errorf("give up import %s: %w", r.job.ID, outcome), r.end(ctx, errGaveUp.New()))
	}
}

func (r *run) end(ctx context.Context, failure *problem.Problem) error {
	if err := r.db.Write(ctx, func(tx *db.Tx) error { return r.claim.End(ctx, tx, failure, time.Now()) }); err != nil {
		return err
	}
	r.wake() // The merchant's next job may be one for the other lane.
	r.log.InfoContext(ctx, "import ended", "merchant", r.job.Merchant, "import", r.job.ID, "failed", failure != nil, "rows", r.rowsRead.Load())
	return r.files.Delete(ctx, uploadKey(r.job))
}
