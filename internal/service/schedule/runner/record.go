package runner

import (
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
)

const retries = 1

// record commits the pages that have ended, and renews the leases of the runs that go on.
func (r *round) record(ctx context.Context, ids []ident.ID) error {
	locked, err := store.LockJobs(ctx, r.tx, ids)
	if err != nil {
		return err
	}
	if r.now, err = r.tx.Now(ctx); err != nil {
		return err
	}
	var (
		jobs []store.Job
		runs []store.Run
	)
	for _, j := range locked {
		run := r.held[j.ID]
		if j.Lease != run.job.Lease || !j.BusyUntil.After(r.now) { // The fence: whoever has lost a lease writes nothing.
			continue
		}
		c := claim{j, run.run}
		c.job.BusyUntil = r.now.Add(r.Pace.Lease)
		if run.outcome != nil {
			if j.Removed {
				if err := store.DeleteJob(ctx, r.tx, j); err != nil {
					return err
				}
				continue
			}
			r.settle(&c, run)
			if runs = append(runs, c.run); c.job.Run == 0 {
				r.over = append(r.over, c)
			}
		}
		if jobs = append(jobs, c.job); c.job.Lease != 0 {
			r.kept[j.ID] = c
		}
	}
	return errors.Join(store.SaveJobs(ctx, r.tx, jobs...), store.SaveRuns(ctx, r.tx, r.Index, runs...))
}

// settle decides what follows a page.
func (r *round) settle(c *claim, run *held) {
	ended := run.outcome
	c.run.Duration += ended.took
	switch {
	case ended.interrupted:
		c.putDown(r.now)
	case ended.unserved:
		c.putDown(r.now.Add(r.Pace.Retry))
		if c.run.Cursor == "" { // It has yet to begin, so the wait makes it late.
			c.run.StartedAt = c.job.BusyUntil
		}
	case ended.failure != nil:
		c.run.Problem = ended.failure
		if c.run.Failures++; c.run.Failures > retries {
			c.end(store.Failed, r.now)
		} else {
			c.putDown(r.now.Add(r.Pace.Retry))
		}
	case ended.step.Cursor == "":
		c.end(store.Succeeded, r.now)
	case ended.step.Wait > 0:
		c.run.Cursor = ended.step.Cursor
		c.putDown(r.now.Add(ended.step.Wait))
	default:
		c.run.Cursor = ended.step.Cursor
		// A long run goes to the back of the queue, from which it is claimed again at once if nothing else waits.
		if run.life.Err() != nil || r.due[c.job.Kind] && time.Since(run.since) > r.Pace.Turn {
			c.putDown(r.now)
		}
	}
}

// putDown leaves the run for any node to go on with.
func (c *claim) putDown(until time.Time) {
	c.run.State, c.job.Lease, c.job.BusyUntil = store.Waiting, 0, until
}

func (c *claim) end(state store.RunState, now time.Time) {
	c.run.State, c.run.EndedAt, c.run.Cursor = state, now, ""
	c.job.Run, c.job.Lease, c.job.BusyUntil = 0, 0, time.Time{}
	switch state {
	case store.Failed:
		c.job.FailedAt, c.job.Failure = now, c.run.Problem
	case store.Succeeded:
		c.job.FailedAt, c.job.Failure = time.Time{}, nil
	}
}
