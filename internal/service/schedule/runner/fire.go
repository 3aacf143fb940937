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

// A job that keeps killing its node must not be taken over for ever.
const maxTakeovers = 10

var (
	errSkipped = problem.Define(problem.Conflict, "firing_skipped",
		"it was %s late, and the job skips late firings", "已延误 %s，按此任务的设置跳过")
	errAbandoned = problem.Define(problem.Unavailable, "run_abandoned",
		"its node died or stalled more than %d times", "执行它的节点宕机或卡住超过 %d 次")
)

// fire creates the run of a job that is due, and moves the job on to its next firing.
func (r *round) fire(ctx context.Context, c *claim) (err error) {
	j := &c.job
	first := j.NextAt
	c.run = store.Run{ID: ident.New(), Job: j.ID, FireAt: first, StartedAt: r.now, TraceID: trace.New()}
	r.acquire(c)
	if first.IsZero() || first.After(r.now) { // The job is due only because a person asked for a run.
		c.run.ByHand = true
		c.run.FireAt = j.AskedAt
		c.run.TraceID = cmp.Or(j.AskedIn, c.run.TraceID)
		j.AskedAt, j.AskedIn = time.Time{}, ""
		return nil
	}
	if j.WorkingDays && r.calendar == nil {
		r.calendar, err = store.Calendar(ctx, r.tx)
		if err != nil {
			return err
		}
	}
	plan, err := timing.Parse(j.Timing, j.TimedAt, 0, r.calendar)
	if err != nil { // The timing was checked when it was stored, but perhaps by a node that knows more zones.
		j.NextAt = time.Time{}
		c.run.Problem = problem.From(err)
		c.end(store.Failed, r.now)
		return nil
	}
	late := r.now.Sub(first)
	if late > r.Config.GracePeriod && j.Misfire == job.Skip {
		j.NextAt = plan.Next(r.now.Add(-r.Config.GracePeriod))
		j.LateAt, j.LateCause = r.now, store.WasSkipped
		c.run.Problem = errSkipped.New(late.Round(time.Second))
		c.end(store.Skipped, r.now)
		return nil
	}
	if min(late, r.now.Sub(j.TimedAt)) > r.Config.GracePeriod { // A job that was given a time in the past has not been kept waiting.
		j.LateAt, j.LateCause = r.now, store.RanLate
	}
	c.run.FireAt = plan.Latest(first, r.now)
	j.NextAt = plan.Next(r.now)
	return nil
}

// resume continues a run that was released, or whose lease has expired.
func (r *round) resume(c *claim) {
	if c.job.Lease.Token != 0 { // The last holder did not release it.
		c.job.LateAt, c.job.LateCause = r.now, store.Stalled
		c.run.Takeovers++
	}
	if c.run.Takeovers > maxTakeovers {
		c.run.Problem = errAbandoned.New(maxTakeovers)
		c.end(store.Failed, r.now)
		return
	}
	r.acquire(c)
}

func (r *round) acquire(c *claim) {
	c.run.State, c.run.Node = store.Running, r.Node
	c.job.Run = c.run.ID
	c.job.Lease.Acquire(r.now.Add(r.Config.LeaseTTL))
}
