package runner

import (
	"context"
	"log/slog"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/timing"
)

// claim is a job and its run, as they were last committed.
type claim struct {
	job store.Job
	run store.Run
}

// round is one transaction. It changes nothing in the runner, since it may be rolled back or run again.
type round struct {
	*runner
	tx       *db.Tx
	now      time.Time
	stopping bool
	calendar timing.Calendar
	// kept is the runs whose leases were renewed, and claimed the new ones. Both are by the job's ID.
	kept, claimed map[ident.ID]claim
	// over is the runs that it has ended.
	over []claim
	// more says, of each kind that was looked at, whether it may have more jobs due.
	more map[string]bool
	// again is set if some of those could be claimed at once.
	again bool
}

// round commits under lasting, which outlives ctx. Pages run under ctx.
func (r *runner) round(ctx, lasting context.Context) (again bool, err error) {
	began, stopping := time.Now(), ctx.Err() != nil
	if !stopping && !began.Before(r.surveyAt) {
		if err := r.survey(lasting); err != nil {
			return false, err
		}
	}
	renewing := !began.Before(r.renewAt)
	var touched []ident.ID
	for id, run := range r.held {
		if renewing || run.outcome != nil {
			touched = append(touched, id)
		}
	}
	var done round
	if len(touched) > 0 || !stopping && r.mayClaim() {
		err = r.DB.Write(lasting, func(tx *db.Tx) error {
			done = round{
				runner: r, tx: tx, stopping: stopping,
				kept: map[ident.ID]claim{}, claimed: map[ident.ID]claim{}, more: map[string]bool{},
			}
			if err := done.record(lasting, touched); err != nil || stopping {
				return err
			}
			return done.claimDue(lasting, touched)
		})
	}
	if err != nil {
		return false, err
	}
	if renewing {
		r.renewAt = began.Add(r.Pace.Lease / renewalsPerLease)
	}
	r.apply(ctx, done, touched, began.Add(r.Pace.Lease))
	return done.again, nil
}

func (r *runner) mayClaim() bool {
	for kind := range r.due {
		if r.busy(kind) < r.Kinds[kind].Workers {
			return true
		}
	}
	return false
}

func (r *runner) busy(kind string) (workers int) {
	for _, run := range r.held {
		if run.job.Kind == kind {
			workers++
		}
	}
	return workers
}

// apply acts on a committed round. The leases are counted from before it began, so they end here no later than in the database.
func (r *runner) apply(ctx context.Context, done round, touched []ident.ID, leasedUntil time.Time) {
	for _, id := range touched {
		run := r.held[id]
		kept, ours := done.kept[id]
		switch {
		case ours:
			run.expiry.Reset(time.Until(leasedUntil))
			if run.outcome != nil {
				run.claim, run.outcome = kept, nil
				r.startPage(run)
			}
		case run.outcome != nil:
			r.drop(run)
		default: // It keeps its worker until its page ends.
			run.cancel(errLeaseLost)
		}
	}
	for id, claimed := range done.claimed {
		r.held[id] = hold(ctx, claimed, leasedUntil)
		r.startPage(r.held[id])
	}
	for _, c := range done.over {
		r.reportEnd(ctx, c)
	}
	for kind, more := range done.more {
		if r.due[kind] = more; !more {
			delete(r.due, kind)
		}
	}
}

func (r *runner) reportEnd(ctx context.Context, c claim) {
	level := slog.LevelInfo
	if c.run.State == store.Succeeded && !c.run.ByHand {
		level = slog.LevelDebug // There may be thousands a minute.
	}
	r.Log.Log(trace.With(ctx, c.run.TraceID), level, "run ended", "kind", c.job.Kind, "job", c.job.ID, "merchant", c.job.Merchant, "state", c.run.State)
	if r.Ended != nil {
		r.Ended(c.job.Kind, string(c.run.State), c.run.Duration)
	}
}

func (r *runner) drop(run *held) {
	run.expiry.Stop()
	run.cancel(nil)
	delete(r.held, run.job.ID)
}
