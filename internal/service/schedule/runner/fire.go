package runner

import (
	"cmp"
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/timing"
)

// A job that keeps killing its node must not go round the cluster for ever.
const mostTakeovers = 10

var (
	errSkipped = problem.Define(problem.Conflict, "firing_skipped",
		"it was %s late, and the job skips late firings", "已延误 %s，按此任务的设置跳过")
	errAbandoned = problem.Define(problem.Unavailable, "run_abandoned",
		"its node died or stalled more than %d times", "执行它的节点宕机或卡住超过 %d 次")
)

// fire makes the run of a job that is due, and moves the job on to its next firing.
func (r *round) fire(ctx context.Context, c *claim) (err error) {
	j, first := &c.job, c.job.NextAt
	c.run = store.Run{ID: ident.New(), Job: j.ID, FireAt: first, StartedAt: r.now, TraceID: trace.New()}
	r.lease(c)
	if first.IsZero() || first.After(r.now) {
		c.run.FireAt, c.run.ByHand, j.AskedAt = j.AskedAt, true, time.Time{}
		c.run.TraceID, j.AskedIn = cmp.Or(j.AskedIn, c.run.TraceID), ""
		return nil
	}
	if j.WorkingDays && r.calendar == nil {
		if r.calendar, err = store.Calendar(ctx, r.tx); err != nil {
			return err
		}
	}
	plan, err := timing.Read(j.Timing, j.TimedAt, 0, r.calendar)
	if err != nil { // It was checked when it was stored, but perhaps by a node that knows more zones.
		j.NextAt, c.run.Problem = time.Time{}, problem.From(err)
		c.end(store.Failed, r.now)
		return nil
	}
	late := r.now.Sub(first)
	if late > r.Pace.Grace && j.Misfire == job.Skip {
		j.NextAt, j.LateAt, j.LateCause = plan.Next(r.now.Add(-r.Pace.Grace)), r.now, store.WasSkipped
		c.run.Problem = errSkipped.New(late.Round(time.Second))
		c.end(store.Skipped, r.now)
		return nil
	}
	if min(late, r.now.Sub(j.TimedAt)) > r.Pace.Grace { // A job that was given a time in the past has not been kept waiting.
		j.LateAt, j.LateCause = r.now, store.RanLate
	}
	c.run.FireAt, j.NextAt = plan.Latest(first, r.now), plan.Next(r.now)
	return nil
}

// resume goes on with a run that was put down, or whose lease has run out.
func (r *round) resume(c *claim) {
	if c.job.Lease != 0 {
		c.job.LateAt, c.job.LateCause = r.now, store.Stalled
		c.run.Takeovers++
	}
	if c.run.Takeovers > mostTakeovers {
		c.run.Problem = errAbandoned.New(mostTakeovers)
		c.end(store.Failed, r.now)
		return
	}
	r.lease(c)
}

func (r *round) lease(c *claim) {
	c.run.State, c.run.Node = store.Running, r.Node
	c.job.Run, c.job.Lease, c.job.BusyUntil = c.run.ID, ident.New(), r.now.Add(r.Pace.Lease)
}
