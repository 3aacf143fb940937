// Package runner is one node's part in firing jobs. A single goroutine decides everything: in each round, one
// transaction records the pages that have ended, renews the leases, and claims due jobs for the workers that are free.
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

// Pace is the scheduler's waits.
type Pace struct {
	// Lease is how long a node may be silent before another takes over its runs.
	Lease time.Duration
	// Poll is how often a node looks for the jobs that other nodes have added.
	Poll time.Duration
	// Grace is how late a firing may be and still count as on time.
	Grace time.Duration
	// Retry is the wait before a failed run's retry.
	Retry time.Duration
	// Turn is how long a run keeps its worker, between pages, while its kind has none to spare.
	Turn time.Duration
	// Silence is how long no node may have scheduled before that is a trouble.
	Silence time.Duration
	// Memory is how long a late firing stays a trouble.
	Memory time.Duration
}

// Deps is what a runner works with.
type Deps struct {
	DB    *db.DB
	Index *indexer.Indexer
	Log   *slog.Logger
	Kinds map[string]job.Kind
	Node  string
	Pace  Pace
	Locks lock.Locker
	// Bell rings when a job was changed on this node.
	Bell loop.Signal
	// Ended, if there is one, is told of each run that this node has ended.
	Ended func(kind, state string, took time.Duration)
}

const (
	renewalsPerLease = 5
	// How long a stop waits for the database before it leaves its runs to their leases.
	stopGrace = 10 * time.Second
)

type runner struct {
	Deps
	// held is the runs that have a worker here, by their job's ID.
	held  map[ident.ID]*held
	ended chan outcome
	// due is the kinds that may have a job to claim.
	due               map[string]bool
	surveyAt, renewAt time.Time
}

// Run fires jobs until ctx ends. It then ends the pages in progress, and hands their runs back.
func Run(ctx context.Context, deps Deps) {
	r := &runner{Deps: deps, held: map[ident.ID]*held{}, ended: make(chan outcome), due: map[string]bool{}}
	lasting, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, giveUp) })()
	for ctx.Err() == nil || len(r.held) > 0 {
		again, err := r.round(ctx, lasting)
		wake := r.surveyAt
		switch {
		case err != nil:
			r.Log.ErrorContext(ctx, "background work failed", "work", "fire jobs", "error", err)
			wake = time.Now().Add(r.Pace.Poll)
		case again:
			wake = time.Now()
		case ctx.Err() != nil, len(r.held) > 0 && r.renewAt.Before(wake):
			wake = r.renewAt
		}
		if ctx.Err() != nil && err != nil {
			r.abandon()
		}
		r.wait(ctx, wake)
	}
}

// wait returns at a time, or sooner if there is something to do.
func (r *runner) wait(ctx context.Context, until time.Time) {
	stop := ctx.Done()
	if ctx.Err() != nil && len(r.held) > 0 {
		stop = nil
	}
	select {
	case <-stop:
	case <-time.After(time.Until(until)):
	case <-r.Bell:
		r.surveyAt = time.Time{}
	case ended := <-r.ended:
		r.held[ended.job].outcome = &ended
	}
	for {
		select {
		case ended := <-r.ended:
			r.held[ended.job].outcome = &ended
		default:
			return
		}
	}
}

// abandon waits for the pages in progress, and records nothing.
func (r *runner) abandon() {
	for _, run := range r.held {
		if run.outcome == nil {
			<-r.ended
		}
		r.drop(run)
	}
}

// survey reads which kinds have jobs due, and when to look again. It is all that an idle node does.
func (r *runner) survey(ctx context.Context) error {
	now, err := r.DB.Now(ctx)
	if err != nil {
		return err
	}
	asked, wait := time.Now(), r.Pace.Poll
	outlooks, err := store.Survey(ctx, r.DB, now, now.Add(wait))
	if err != nil {
		return err
	}
	for _, outlook := range outlooks {
		if _, known := r.Kinds[outlook.Kind]; !known {
			continue
		}
		if !outlook.First.After(now) {
			r.due[outlook.Kind] = true
		}
		if !outlook.Coming.IsZero() {
			wait = min(wait, outlook.Coming.Sub(now))
		}
	}
	r.surveyAt = asked.Add(wait)
	return nil
}
