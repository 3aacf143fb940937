// Package runner fires due jobs on one node.
//
// A firing is one due time of a job, and a run is its execution. A run consists of pages: calls of the kind's Run function,
// each of which returns the cursor for the next. A node claims a run by acquiring its job's lease.
//
// A single goroutine makes every decision, in rounds. Each round is one transaction, which records the pages that have
// ended, renews the leases, and claims due jobs for the free workers. Pages run in goroutines of their own.
//
// If a node dies or stalls, another node takes its runs over when their leases expire, and continues each from its last
// committed cursor. A page may therefore run twice, but only the lease's holder can record its outcome.
package runner

import (
	"context"
	"log/slog"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/infra/lock"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
)

// Config holds the scheduler's intervals and timeouts.
type Config struct {
	// LeaseTTL is how long a node may be silent before another takes over its runs.
	LeaseTTL time.Duration
	// PollInterval is how often a node looks for the jobs that other nodes have added.
	PollInterval time.Duration
	// GracePeriod is how late a firing may be and still count as on time.
	GracePeriod time.Duration
	// RetryDelay is the wait before a failed run's retry.
	RetryDelay time.Duration
	// TimeSlice is how long a run keeps its worker, between pages, while its kind has none to spare.
	TimeSlice time.Duration
	// HeartbeatTimeout is how long there may be no heartbeat from any node before an alert is raised.
	HeartbeatTimeout time.Duration
	// LateAlertTTL is how long the alert about a late firing stays open.
	LateAlertTTL time.Duration
}

// Deps is the runner's dependencies.
type Deps struct {
	DB     *db.DB
	Index  *indexer.Indexer
	Log    *slog.Logger
	Kinds  map[string]job.Kind
	Node   string
	Config Config
	Locks  lock.Locker
	// Wake is notified when a job is changed on this node.
	Wake loop.Signal
	// OnRunEnded, if set, is called for each run that this node has ended.
	OnRunEnded func(kind, state string, took time.Duration)
}

const (
	renewalsPerLease = 5
	// stopTimeout is how long a stopping node waits for the database before it leaves its leases to expire.
	stopTimeout = 10 * time.Second
)

type runner struct {
	Deps
	// active holds the runs that have a worker here, by their job's ID.
	active   map[ident.ID]*activeRun
	outcomes chan outcome
	// due holds the kinds that may have a job to claim.
	due map[string]bool
	// pollAt and renewAt are when to next look for due jobs, and to next renew the leases.
	pollAt, renewAt time.Time
}

// Run fires jobs until ctx ends. It then cancels the pages in progress, and releases their runs to other nodes.
func Run(ctx context.Context, deps Deps) {
	r := &runner{Deps: deps, active: map[ident.ID]*activeRun{}, outcomes: make(chan outcome), due: map[string]bool{}}
	dbCtx, cancelDB := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelDB()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stopTimeout, cancelDB) })()
	for ctx.Err() == nil || len(r.active) > 0 {
		again, err := r.runRound(ctx, dbCtx)
		wake := r.pollAt
		switch {
		case err != nil:
			r.Log.ErrorContext(ctx, "background work failed", "work", "fire jobs", "error", err)
			wake = time.Now().Add(r.Config.PollInterval)
		case again:
			wake = time.Now()
		case ctx.Err() != nil, len(r.active) > 0 && r.renewAt.Before(wake):
			wake = r.renewAt
		}
		if ctx.Err() != nil && err != nil {
			r.abandon()
		}
		r.wait(ctx, wake)
	}
}

// wait returns at the given time, or sooner if there is something to do. It collects the outcomes of the pages that have ended.
func (r *runner) wait(ctx context.Context, until time.Time) {
	stop := ctx.Done()
	if ctx.Err() != nil && len(r.active) > 0 {
		stop = nil
	}
	select {
	case <-stop:
	case <-time.After(time.Until(until)):
	case <-r.Wake:
		r.pollAt = time.Time{}
	case result := <-r.outcomes:
		r.active[result.job].outcome = &result
	}
	for {
		select {
		case result := <-r.outcomes:
			r.active[result.job].outcome = &result
		default:
			return
		}
	}
}

// abandon waits for the pages in progress, and records nothing.
func (r *runner) abandon() {
	for _, run := range r.active {
		if run.outcome == nil {
			<-r.outcomes
		}
		r.drop(run)
	}
}

// poll reads which kinds have jobs due, and when to look again. It is all that an idle node does.
func (r *runner) poll(ctx context.Context) error {
	now, err := r.DB.Now(ctx)
	if err != nil {
		return err
	}
	polledAt := time.Now()
	wait := r.Config.PollInterval
	kinds, err := store.DueTimesByKind(ctx, r.DB, now, now.Add(wait))
	if err != nil {
		return err
	}
	for _, times := range kinds {
		if _, known := r.Kinds[times.Kind]; !known {
			continue
		}
		if !times.First.After(now) {
			r.due[times.Kind] = true
		}
		if !times.Next.IsZero() {
			wait = min(wait, times.Next.Sub(now))
		}
	}
	r.pollAt = polledAt.Add(wait)
	return nil
}
