package runner

import (
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
)

const maxRetries = 1

// record stores the outcomes of the pages that have ended, and renews the leases of the runs that continue.
func (r *round) record(ctx context.Context, ids []ident.ID) error {
	locked, err := store.LockJobs(ctx, r.tx, ids)
	if err != nil {
		return err
	}
	r.now, err = r.tx.Now(ctx)
	if err != nil {
		return err
	}
	var (
		jobs []store.Job
		runs []store.Run
	)
	for _, j := range locked {
		run := r.active[j.ID]
		// A stale holder writes nothing. An expired lease counts as lost, since the run has been cancelled by then.
		if !j.Lease.HeldBy(run.job.Lease.Token) || j.Lease.Expired(r.now) {
			continue
		}
		c := claim{j, run.run}
		c.job.Lease.Renew(r.now.Add(r.Config.LeaseTTL))
		if run.outcome != nil {
			if j.Removed {
				if err := store.DeleteJob(ctx, r.tx, j); err != nil {
					return err
				}
				continue
			}
			r.applyOutcome(&c, run)
			runs = append(runs, c.run)
			if c.job.Run == 0 {
				r.finished = append(r.finished, c)
			}
		}
		jobs = append(jobs, c.job)
		if c.job.Lease.Token != 0 {
			r.renewed[j.ID] = c
		}
	}
	return errors.Join(store.SaveJobs(ctx, r.tx, jobs...), store.SaveRuns(ctx, r.tx, r.Index, runs...))
}

// applyOutcome decides what follows a page: the next page, a wait, a retry or the end of the run.
func (r *round) applyOutcome(c *claim, run *activeRun) {
	result := run.outcome
	c.run.Duration += result.took
	switch {
	case result.interrupted:
		c.release(r.now)
	case result.outage:
		c.release(r.now.Add(r.Config.RetryDelay))
		if c.run.Cursor == "" { // The run has yet to begin, so the wait makes it late.
			c.run.StartedAt = c.job.Lease.ExpiresAt
		}
	case result.failure != nil:
		c.run.Problem = result.failure
		c.run.Failures++
		if c.run.Failures > maxRetries {
			c.end(store.Failed, r.now)
		} else {
			c.release(r.now.Add(r.Config.RetryDelay))
		}
	case result.step.Cursor == "":
		c.end(store.Succeeded, r.now)
	case result.step.Wait > 0:
		c.run.Cursor = result.step.Cursor
		c.release(r.now.Add(result.step.Wait))
	default:
		c.run.Cursor = result.step.Cursor
		// A long run goes to the back of the queue, from which it is claimed again at once if nothing else waits.
		if run.ctx.Err() != nil || r.due[c.job.Kind] && time.Since(run.claimedAt) > r.Config.TimeSlice {
			c.release(r.now)
		}
	}
}

// release leaves the run for any node to continue from the given time on.
func (c *claim) release(until time.Time) {
	c.run.State = store.Waiting
	c.job.Lease.Release(until)
}

func (c *claim) end(state store.RunState, now time.Time) {
	c.run.State, c.run.EndedAt = state, now
	c.run.Cursor = ""
	c.job.Run = 0
	c.job.Lease = lease.State{}
	switch state {
	case store.Failed:
		c.job.FailedAt, c.job.Failure = now, c.run.Problem
	case store.Succeeded:
		c.job.FailedAt, c.job.Failure = time.Time{}, nil
	}
}
