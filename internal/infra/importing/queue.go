// Package importing is what all imports of files share: workers that hold stored jobs by lease, the uploads that wait
// for them, a sorter for more rows than fit in memory, and the rejected rows. Each service keeps its jobs in its own tables.
package importing

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
)

const (
	// LeaseTTL is how long a job stays with a worker that has fallen silent.
	LeaseTTL = 6 * time.Second
	// MaxErrors is how many internal errors end a job.
	MaxErrors = 5

	// A node has this many workers for any file, and as many that keep themselves free for small ones.
	workersPerLane = 2
	smallFileBytes = 4 << 20

	renewEvery = time.Second
	pollEvery  = time.Second
	sweepEvery = time.Hour
)

// ErrTooManyErrors ends a job that has had too many setbacks.
var ErrTooManyErrors = problem.Define(problem.Internal, "import_failed",
	"the import kept failing on the server, whose log has the cause; the rows counted so far are stored",
	"导入多次因服务器内部错误中断，原因见日志；已计数的行已保存")

// Task is a job that a worker has claimed. Its writes fail with ErrLost once the claim is not the latest.
type Task interface {
	// Perform does the job. A problem is the file's fault, and any other error a setback.
	Perform(ctx context.Context) error
	// Claimed returns the job as it stood at the claim.
	Claimed() Job
	// Done is a count that rises with whatever the job had stored by then.
	Done() int64
	BeginAttempt(ctx context.Context, attempts Attempts) error
	// EndAttempt takes one from Attempts.Unended, even if the claim is no longer the latest.
	EndAttempt(ctx context.Context) error
	Renew(ctx context.Context, until time.Time) error
	// Release leaves the job to whoever comes after a time.
	Release(ctx context.Context, after time.Time, setbacks int) error
	End(ctx context.Context, failure *problem.Problem) error
}

// Claim takes the next job whose file is no larger than a size, or returns db.ErrNoRows.
type Claim[T Task] func(ctx context.Context, largest int64, now time.Time) (T, error)

// Queue runs one service's jobs.
type Queue[T Task] struct {
	claim  Claim[T]
	budget *memory.Budget
	log    *slog.Logger

	anySize, smallOnly loop.Signal
	stopped            chan struct{}
}

// NewQueue returns a queue whose workers start with Run.
func NewQueue[T Task](claim Claim[T], budget *memory.Budget, log *slog.Logger) *Queue[T] {
	return &Queue[T]{
		claim: claim, budget: budget, log: log,
		anySize: loop.NewSignal(), smallOnly: loop.NewSignal(), stopped: make(chan struct{}),
	}
}

// Run works on jobs until ctx ends, and then leaves them to be taken up at once. Now and then it sweeps.
func (q *Queue[T]) Run(ctx context.Context, sweep func(context.Context, time.Time) error) {
	defer close(q.stopped)
	var workers sync.WaitGroup
	for range workersPerLane {
		workers.Go(func() { loop.Run(ctx, q.log, "imports", pollEvery, q.anySize, q.workOnFilesUpTo(sheet.MaxFileBytes)) })
		workers.Go(func() { loop.Run(ctx, q.log, "imports", pollEvery, q.smallOnly, q.workOnFilesUpTo(smallFileBytes)) })
	}
	loop.Run(ctx, q.log, "import files", sweepEvery, nil, func(ctx context.Context) (bool, error) { return false, sweep(ctx, time.Now()) })
	workers.Wait()
}

// Wake has the workers look for a job.
func (q *Queue[T]) Wake() {
	q.smallOnly.Notify()
	q.anySize.Notify()
}

// Await returns once a job has ended, on whichever node, or when this node stops.
func (q *Queue[T]) Await(ctx context.Context, running func() (bool, error)) error {
	const shortestPause, longestPause = 2 * time.Millisecond, 100 * time.Millisecond
	for pause := shortestPause; ; pause = min(pause*3/2, longestPause) {
		if still, err := running(); err != nil || !still {
			return err
		}
		select {
		case <-time.After(pause):
		case <-q.stopped:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (q *Queue[T]) workOnFilesUpTo(largest int64) loop.Step {
	return func(ctx context.Context) (bool, error) {
		task, err := q.claim(ctx, largest, time.Now())
		if errors.Is(err, db.ErrNoRows) {
			return false, nil
		}
		if err == nil {
			q.Wake() // Rings count as one, so another job may be waiting.
			err = trace.Follow(ctx, task.Claimed().TraceID, "import", func(ctx context.Context) error { return q.Work(ctx, task) })
			q.Wake() // The merchant's next job may be one for the other lane.
		}
		if errors.Is(err, ErrLost) {
			return true, nil
		}
		return true, err
	}
}

// Work does a job and ends it, or gives it back if the file is not at fault.
func (q *Queue[T]) Work(ctx context.Context, task T) error {
	job, outcome := task.Claimed(), q.underLease(ctx, task)
	stopping, failure := ctx.Err() != nil, problem.From(outcome)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), LeaseTTL)
	defer cancel()
	switch setbacks := job.Setbacks + 1; {
	case outcome == nil || failure != nil:
		return task.End(ctx, failure)
	case errors.Is(outcome, ErrLost):
		return outcome
	case errors.Is(outcome, errNoRoomNow):
		return task.Release(ctx, time.Now().Add(memory.Patience), job.Setbacks)
	case stopping:
		return task.Release(ctx, time.Now(), job.Setbacks)
	case setbacks < MaxErrors:
		return errors.Join(fmt.Errorf("import %s: %w", job.ID, outcome), task.Release(ctx, time.Now().Add(time.Second<<setbacks), setbacks))
	default:
		return errors.Join(fmt.Errorf("give up import %s: %w", job.ID, outcome), task.End(ctx, ErrTooManyErrors.New()))
	}
}

// underLease attempts the job while renewing its lease.
func (q *Queue[T]) underLease(ctx context.Context, task T) error {
	leased, stop := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() { stop(q.renew(leased, task)) })
	began, err := q.attempt(leased, task)
	if err != nil && leased.Err() != nil {
		err = context.Cause(leased)
	}
	if began {
		endAttempt(ctx, task)
	}
	stop(nil)
	renewing.Wait()
	return err
}

// renew returns when the job is lost or ctx ends. It outlasts other errors, because a lapsed lease can only cost time.
func (q *Queue[T]) renew(ctx context.Context, task T) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(renewEvery):
		}
		if err := task.Renew(ctx, time.Now().Add(LeaseTTL)); errors.Is(err, ErrLost) {
			return err
		}
	}
}
