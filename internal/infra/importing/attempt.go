package importing

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/importing/store"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// MaxCrashes is how often the process may crash during a job before the job fails. The job may be the cause, and would
// otherwise crash the process at every start.
const MaxCrashes = 2

// ErrCrashed is the failure of a job that has reached MaxCrashes.
var ErrCrashed = problem.Define(problem.Internal, "import_crashed",
	"the server stopped without warning twice during this import, so it is not tried again; the rows counted so far are stored, "+
		"and you may import the file again, or in parts",
	"此次导入期间服务器两次意外停止，因此不再重试；已计数的行已保存，可重新导入或拆分后导入")

// countCrashes returns the crashes that count against a job. If the last attempt stored something, the crashes before it
// are forgotten, because a job that makes progress ends however often it is interrupted.
func countCrashes(attempts store.Attempts, stored int64) int {
	if stored != attempts.Stored {
		return min(attempts.Unended, 1)
	}
	return attempts.Unended
}

// attemptUnderLease makes one attempt at a job, and renews the job's lease meanwhile.
func (p *Pipeline) attemptUnderLease(ctx context.Context, claim *Claim) error {
	renew := func(ctx context.Context) error {
		return claim.lease.Renew(ctx, p.DB, time.Now().Add(LeaseTTL), claim.maxRowsRead())
	}
	return lease.Keep(ctx, renewInterval, renew, func(leased context.Context) error {
		began, err := p.attempt(leased, claim)
		if err != nil && leased.Err() != nil {
			err = context.Cause(leased) // An interrupted read can look like a damaged file, and must not fail the job.
		}
		if began {
			p.endAttempt(ctx, claim.job)
		}
		return err
	})
}

// attempt runs a job's task once there is memory for it. A job that has crashed runs with no other job on the node, so
// that a second crash is not blamed on a job that only shared the process.
func (p *Pipeline) attempt(ctx context.Context, claim *Claim) (began bool, err error) {
	job := claim.job
	stored := claim.Task.Stored()
	crashes := countCrashes(job.Attempts, stored)
	if crashes >= MaxCrashes {
		p.Log.ErrorContext(ctx, "an import has died with its process too often, and fails", "merchant", job.Merchant, "import", job.ID)
		return false, ErrCrashed.New()
	}
	grant, err := p.Budget.Await(ctx, memory.Need{Merchant: job.Merchant, Bytes: jobMemory, Lane: LaneOf(job.Size), Alone: crashes > 0})
	if err != nil {
		return false, fmt.Errorf("wait for memory: %w", err)
	}
	defer grant.Release()
	if err := claim.lease.BeginAttempt(ctx, p.DB, store.Attempts{Unended: crashes + 1, Stored: stored}); err != nil {
		return false, fmt.Errorf("record the attempt: %w", err)
	}
	return true, runTask(context.WithValue(ctx, reservationKey{}, &reservation{grant: grant}), claim.Task)
}

// runTask turns a panic into an internal error.
func runTask(ctx context.Context, task Task) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return task.Run(ctx)
}

// endAttempt records that an attempt has returned. It retries until the node stops, because an outage of the database
// would otherwise be counted as a crash.
func (p *Pipeline) endAttempt(ctx context.Context, job Job) {
	for {
		writeCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), LeaseTTL)
		err := p.Table.EndAttempt(writeCtx, p.DB, job.Merchant, job.ID)
		cancel()
		if err == nil {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(renewInterval):
		}
	}
}
