package importing

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
)

const (
	// MaxErrors is how many internal errors make a job fail.
	MaxErrors = 5

	// A node has two lanes of workers. One takes any file. The other takes only small files, so that those never wait for
	// other merchants' large ones.
	workersPerLane = 2
	smallFileBytes = 4 << 20

	renewInterval = time.Second
	pollInterval  = time.Second
	sweepInterval = time.Hour
)

// ErrTooManyErrors is the failure of a job that has reached MaxErrors.
var ErrTooManyErrors = problem.Define(problem.Internal, "import_failed",
	"the import kept failing on the server, whose log has the cause; the rows counted so far are stored",
	"导入多次因服务器内部错误中断，原因见日志；已计数的行已保存")

// Run works on jobs and deletes expired files until ctx ends. It then releases its jobs, so that another node can resume
// them at once.
func (p *Pipeline) Run(ctx context.Context) {
	defer close(p.stopped)
	var workers sync.WaitGroup
	for range workersPerLane {
		workers.Go(func() { loop.Run(ctx, p.Log, "imports", pollInterval, p.anySize, p.workerStep(sheet.MaxFileBytes)) })
		workers.Go(func() { loop.Run(ctx, p.Log, "imports", pollInterval, p.smallOnly, p.workerStep(smallFileBytes)) })
	}
	loop.Run(ctx, p.Log, "import files", sweepInterval, nil, func(ctx context.Context) (bool, error) { return false, p.Sweep(ctx, time.Now()) })
	workers.Wait()
}

func (p *Pipeline) wakeWorkers() {
	p.smallOnly.Notify()
	p.anySize.Notify()
}

// workerStep returns a step that claims and works on one job whose file is no larger than maxSize.
func (p *Pipeline) workerStep(maxSize int64) loop.Step {
	return func(ctx context.Context) (bool, error) {
		claim, err := p.Claim(ctx, maxSize, time.Now())
		switch {
		case errors.Is(err, db.ErrNoRows):
			return false, nil
		case errors.Is(err, lease.ErrUnavailable):
			return true, nil
		case err != nil:
			return true, fmt.Errorf("claim an import: %w", err)
		}
		p.wakeWorkers() // Several notifications merge into one, so another job may be waiting.
		err = trace.Follow(ctx, claim.job.TraceID, "import", func(ctx context.Context) error { return p.Work(ctx, claim) })
		p.wakeWorkers() // The merchant's next job may belong to the other lane.
		if errors.Is(err, lease.ErrLost) {
			return true, nil
		}
		return true, err
	}
}

// Work makes one attempt at a claimed job. It then ends the job, or releases it for a retry if the file is not at fault.
func (p *Pipeline) Work(ctx context.Context, claim *Claim) error {
	outcome := p.attemptUnderLease(ctx, claim)
	stopping := ctx.Err() != nil
	failure := problem.From(outcome)
	job := claim.job

	// The outcome is recorded even while the node shuts down.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), LeaseTTL)
	defer cancel()
	release := func(delay time.Duration, errorCount int) error {
		return claim.lease.Release(ctx, p.DB, time.Now().Add(delay), errorCount)
	}
	switch errorCount := job.Errors + 1; {
	case outcome == nil || failure != nil:
		return p.finish(ctx, claim, failure)
	case errors.Is(outcome, lease.ErrLost):
		return outcome
	case errors.Is(outcome, errMemoryBusy):
		return release(memory.ReserveTimeout, job.Errors)
	case errors.Is(outcome, problem.ErrBusy):
		return release(pollInterval, job.Errors)
	case stopping:
		return release(0, job.Errors)
	case errorCount < MaxErrors:
		return errors.Join(fmt.Errorf("import %s: %w", job.ID, outcome), release(time.Second<<errorCount, errorCount))
	default:
		return errors.Join(fmt.Errorf("give up import %s: %w", job.ID, outcome), p.finish(ctx, claim, ErrTooManyErrors.New()))
	}
}

// finish ends a job as done, or as failed if there is a failure, and deletes its upload.
func (p *Pipeline) finish(ctx context.Context, claim *Claim, failure *problem.Problem) error {
	job := claim.job
	err := p.DB.Write(ctx, func(tx *db.Tx) error {
		if err := claim.lease.Finish(ctx, tx, failure, claim.maxRowsRead(), p.Clock()); err != nil {
			return err
		}
		if err := p.kinds[job.Kind].cleanup(ctx, tx, job.Merchant, job.ID); err != nil {
			return err
		}
		if failure == nil {
			return claim.Task.Complete(ctx, tx)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("finish import %s: %w", job.ID, err)
	}
	p.Log.InfoContext(ctx, "import ended", "merchant", job.Merchant, "import", job.ID, "kind", job.Kind, "failed", failure != nil, "rows", claim.RowsRead.Load())
	return p.Files.Delete(ctx, p.Files.UploadKey(job.Merchant, job.Upload))
}
