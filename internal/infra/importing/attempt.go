package importing

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// MaxCrashes is how often a job may die with its process. It may be what kills the process, and would at every start.
const MaxCrashes = 2

// ErrCrashed ends a job that has died that often.
var ErrCrashed = problem.Define(problem.Internal, "import_crashed",
	"the server stopped without warning twice during this import, so it is not tried again; the rows counted so far are stored, "+
		"and you may import the file again, or in parts",
	"此次导入期间服务器两次意外停止，因此不再重试；已计数的行已保存，可重新导入或拆分后导入")

// Attempts is stored with a job before each attempt, since a process that dies can record nothing.
type Attempts struct {
	// Unended counts the attempts that have not returned.
	Unended int
	// Done is how much the job had stored when the last began.
	Done int64
}

// deaths forgets all but the last if that one stored something. Such a job will end, however often it is interrupted.
func (a Attempts) deaths(done int64) int {
	if done != a.Done {
		return min(a.Unended, 1)
	}
	return a.Unended
}

// attempt does a job once there is memory for it. A job that has died runs with no other beside it, so that a second
// death is not blamed on one that only shared the process.
func (q *Queue[T]) attempt(ctx context.Context, task T) (began bool, err error) {
	job, done := task.Claimed(), task.Done()
	deaths := job.Attempts.deaths(done)
	if deaths >= MaxCrashes {
		q.log.ErrorContext(ctx, "an import has died with its process too often, and fails", "merchant", job.Merchant, "import", job.ID)
		return false, ErrCrashed.New()
	}
	grant, err := q.budget.Await(ctx, memory.Need{Merchant: job.Merchant, Bytes: jobMemory, Lane: LaneOf(job.Size), Alone: deaths > 0})
	if err != nil {
		return false, err
	}
	defer grant.Release()
	if err := task.BeginAttempt(ctx, Attempts{Unended: deaths + 1, Done: done}); err != nil {
		return false, err
	}
	return true, perform(context.WithValue(ctx, roomKey{}, &room{grant: grant}), task)
}

// perform makes a panic one more setback.
func perform(ctx context.Context, task Task) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return task.Perform(ctx)
}

// endAttempt records that the process has outlived an attempt. It keeps trying until the node stops, since otherwise a
// database that was away would look like a death.
func endAttempt(ctx context.Context, task Task) {
	for {
		brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), LeaseTTL)
		err := task.EndAttempt(brief)
		if cancel(); err == nil {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(renewEvery):
		}
	}
}
