package runner

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
)

const maxCursorBytes = 16 << 10

var (
	errInternal = problem.Define(problem.Internal, "internal_error",
		"something went wrong on the platform; its log has the cause under trace %s", "平台内部出错，原因见日志中的跟踪号 %s")
	errPageTimeout = problem.Define(problem.Unavailable, "job_timed_out", "a step took longer than %s", "某一步的用时超过了 %s")
)

// activeRun is a run that has one of this node's workers.
type activeRun struct {
	claim
	claimedAt time.Time
	// ctx ends when the lease is lost or the node stops.
	ctx    context.Context //nolint:containedctx // It spans the run's pages.
	cancel context.CancelCauseFunc
	// expiry cancels ctx unless a renewal resets it in time.
	expiry *time.Timer
	// outcome is set while a page has ended and is not yet committed.
	outcome *outcome
}

// outcome is how a page result.
type outcome struct {
	job     ident.ID
	step    job.Step
	took    time.Duration
	failure *problem.Problem
	// interrupted is set if the page was cancelled because the lease was lost or the node is stopping.
	interrupted bool
	// outage is set if the page could not reach a service. Like an interruption, it does not count as a failure.
	outage bool
}

func newActiveRun(ctx context.Context, claimed claim, leasedUntil time.Time) *activeRun {
	runCtx, cancel := context.WithCancelCause(trace.With(ctx, claimed.run.TraceID))
	return &activeRun{
		claim: claimed, claimedAt: time.Now(), ctx: runCtx, cancel: cancel,
		expiry: time.AfterFunc(time.Until(leasedUntil), func() { cancel(lease.ErrLost) }),
	}
}

func (r *runner) startPage(run *activeRun) {
	firing := job.Firing{
		Ref: run.job.Ref, Run: run.run.ID, Argument: run.job.Argument,
		At: run.run.FireAt, Late: run.run.StartedAt.Sub(run.run.FireAt), Cursor: run.run.Cursor,
	}
	id, runCtx := run.job.ID, run.ctx
	go func() { r.outcomes <- r.runPage(runCtx, id, firing) }()
}

func (r *runner) runPage(runCtx context.Context, id ident.ID, firing job.Firing) outcome {
	defer r.lockJob(runCtx, id)()
	kind := r.Kinds[firing.Kind]
	began := time.Now()
	ctx, cancel := context.WithTimeout(runCtx, kind.PageLimit)
	defer cancel()
	ctx, end := trace.Start(ctx, "job "+kind.Name)
	step, err := callKind(ctx, kind, firing)
	end(err)
	result := outcome{job: id, step: step, took: time.Since(began), failure: problem.From(err)}
	switch {
	case err == nil:
	case runCtx.Err() != nil:
		result.interrupted = true
	case problem.OutageIn(err) != nil:
		r.Log.WarnContext(ctx, "a job waits for a service", "kind", kind.Name, "job", id, "error", err)
		result.outage = true
	case ctx.Err() != nil:
		result.failure = errPageTimeout.New(kind.PageLimit)
	case result.failure == nil:
		r.Log.ErrorContext(ctx, "a job failed", "kind", kind.Name, "job", id, "merchant", firing.Merchant, "error", err)
		result.failure = errInternal.New(trace.ID(ctx))
	}
	return result
}

// callKind is the only place where a kind's code runs. It turns a panic into an error.
func callKind(ctx context.Context, kind job.Kind, firing job.Firing) (step job.Step, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if err := ctx.Err(); err != nil {
		return step, err
	}
	step, err = kind.Run(ctx, firing)
	if len(step.Cursor) > maxCursorBytes {
		return job.Step{}, fmt.Errorf("a cursor of %d bytes is too long to store", len(step.Cursor))
	}
	return step, err
}
