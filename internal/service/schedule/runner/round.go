package runner

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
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
	calendar timing.Calendar
	// renewed holds the runs whose leases were renewed, and claimed the newly claimed runs. Both are keyed by job ID.
	renewed, claimed map[ident.ID]claim
	// finished holds the runs that the round has ended.
	finished []claim
	// more records, for each kind that the round looked at, whether it may have more jobs due.
	more map[string]bool
	// again is set if another round could claim some of those jobs at once.
	again bool
}

// runRound runs one round, and reports whether another should follow at once. Pages run under ctx, and the transaction
// under dbCtx, which outlives ctx so that a stopping node can release its runs.
func (r *runner) runRound(ctx, dbCtx context.Context) (again bool, err error) {
	began := time.Now()
	stopping := ctx.Err() != nil
	if !stopping && !began.Before(r.pollAt) {
		if err := r.poll(dbCtx); err != nil {
			return false, err
		}
	}
	renewing := !began.Before(r.renewAt)
	var touched []ident.ID // The jobs whose rows the round must write.
	for id, run := range r.active {
		if renewing || run.outcome != nil {
			touched = append(touched, id)
		}
	}
	var done round
	if len(touched) > 0 || !stopping && r.mayClaim() {
		err = r.DB.Write(dbCtx, func(tx *db.Tx) error {
			done = round{
				runner: r, tx: tx,
				renewed: map[ident.ID]claim{}, claimed: map[ident.ID]claim{}, more: map[string]bool{},
			}
			if err := done.record(dbCtx, touched); err != nil {
				return fmt.Errorf("record pages: %w", err)
			}
			if stopping {
				return nil
			}
			return done.claimDue(dbCtx, touched)
		})
		if err != nil {
			return false, err
		}
	}
	if renewing {
		r.renewAt = began.Add(r.Config.LeaseTTL / renewalsPerLease)
	}
	r.apply(ctx, done, touched, began.Add(r.Config.LeaseTTL))
	return done.again, nil
}

func (r *runner) mayClaim() bool {
	for kind := range r.due {
		if r.busyWorkers(kind) < r.Kinds[kind].Workers {
			return true
		}
	}
	return false
}

func (r *runner) busyWorkers(kind string) (workers int) {
	for _, run := range r.active {
		if run.job.Kind == kind {
			workers++
		}
	}
	return workers
}

// apply acts on a committed round. leasedUntil counts from before the round began, so that a lease expires on this node no
// later than in the database.
func (r *runner) apply(ctx context.Context, done round, touched []ident.ID, leasedUntil time.Time) {
	for _, id := range touched {
		run := r.active[id]
		renewed, held := done.renewed[id]
		switch {
		case held:
			run.expiry.Reset(time.Until(leasedUntil))
			if run.outcome != nil {
				run.claim = renewed
				run.outcome = nil
				r.startPage(run)
			}
		case run.outcome != nil:
			r.drop(run)
		default: // The lease is lost. The run keeps its worker until its page returns.
			run.cancel(lease.ErrLost)
		}
	}
	for id, claimed := range done.claimed {
		r.active[id] = newActiveRun(ctx, claimed, leasedUntil)
		r.startPage(r.active[id])
	}
	for _, c := range done.finished {
		r.reportEnd(ctx, c)
	}
	for kind, more := range done.more {
		if more {
			r.due[kind] = true
		} else {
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
	if r.OnRunEnded != nil {
		r.OnRunEnded(c.job.Kind, string(c.run.State), c.run.Duration)
	}
}

func (r *runner) drop(run *activeRun) {
	run.expiry.Stop()
	run.cancel(nil)
	delete(r.active, run.job.ID)
}
