package runner

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
)

const longestCursor = 16 << 10

var (
	errLeaseLost = errors.New("the run's lease is lost")

	errInternal = problem.Define(problem.Internal, "internal_error",
		"something went wrong on the platform; its log has the cause under trace %s", "平台内部出错，原因见日志中的跟踪号 %s")
	errTooSlow = problem.Define(problem.Unavailable, "job_timed_out", "a step took longer than %s", "某一步的用时超过了 %s")
)

// held is a run that has one of this node's workers.
type held struct {
	claim
	since time.Time
	// life ends when the lease is lost or the node stops.
	life   context.Context //nolint:containedctx // It spans the run's pages.
	cancel context.CancelCauseFunc
	expiry *time.Timer
	// outcome is that of a page that has ended and is not yet committed.
	outcome *outcome
}

// outcome is how a page ended.
type outcome struct {
	job     ident.ID
	step    job.Step
	took    time.Duration
	failure *problem.Problem
	// interrupted is set if it was cut short through no fault of the job.
	interrupted bool
	// unserved is set if a service that it needs could not be reached, which is no fault of the job either.
	unserved bool
}

func hold(ctx context.Context, claimed claim, leasedUntil time.Time) *held {
	life, cancel := context.WithCancelCause(trace.With(ctx, claimed.run.TraceID))
	return &held{
		claim: claimed, since: time.Now(), life: life, cancel: cancel,
		expiry: time.AfterFunc(time.Until(leasedUntil), func() { cancel(errLeaseLost) }),
	}
}

func (r *runner) startPage(run *held) {
	firing := job.Firing{
		Ref: run.job.Ref, Run: run.run.ID, Argument: run.job.Argument,
		At: run.run.FireAt, Late: run.run.StartedAt.Sub(run.run.FireAt), Cursor: run.run.Cursor,
	}
	id, life := run.job.ID, run.life
	go func() { r.ended <- r.page(life, id, firing) }()
}

func (r *runner) page(life context.Context, id ident.ID, firing job.Firing) outcome {
	defer r.guard(life, id)()
	kind, began := r.Kinds[firing.Kind], time.Now()
	ctx, cancel := context.WithTimeout(life, kind.PageLimit)
	defer cancel()
	ctx, end := trace.Start(ctx, "job "+kind.Name)
	step, err := call(ctx, kind, firing)
	end(err)
	ended := outcome{job: id, step: step, took: time.Since(began), failure: problem.From(err)}
	switch {
	case err == nil:
	case life.Err() != nil:
		ended.interrupted = true
	case problem.OutageIn(err) != nil:
		r.Log.WarnContext(ctx, "a job waits for a service", "kind", kind.Name, "job", id, "error", err)
		ended.unserved = true
	case ctx.Err() != nil:
		ended.failure = errTooSlow.New(kind.PageLimit)
	case ended.failure == nil:
		r.Log.ErrorContext(ctx, "a job failed", "kind", kind.Name, "job", id, "merchant", firing.Merchant, "error", err)
		ended.failure = errInternal.New(trace.ID(ctx))
	}
	return ended
}

// call is the only place where a kind's code runs.
func call(ctx context.Context, kind job.Kind, firing job.Firing) (step job.Step, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if err := ctx.Err(); err != nil {
		return step, err
	}
	if step, err = kind.Run(ctx, firing); len(step.Cursor) > longestCursor {
		return job.Step{}, fmt.Errorf("a cursor of %d bytes is too long to store", len(step.Cursor))
	}
	return step, err
}
