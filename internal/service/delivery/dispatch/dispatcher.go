package dispatch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// pollInterval is how often an idle node looks for work that another node has added, or that has become due.
	pollInterval = 100 * time.Millisecond
	// linger is how long the next round waits for more calls to end, so that one commit records many.
	linger = 4 * time.Millisecond
	// failureBackoff is the wait after a round that failed.
	failureBackoff = 500 * time.Millisecond
	// maxDrainFailures is how many rounds may fail during a shutdown before the last calls are left to recovery.
	maxDrainFailures = 10
)

// Deps is what a Dispatcher works with.
type Deps struct {
	Ledger *ledger.Ledger
	Sender route.Opener
	// RetryDelays returns the delays for channels that set none.
	RetryDelays func() []time.Duration
	// Admit, if set, picks this node's share of the batches that are due.
	Admit func([]store.BatchRef) []store.BatchRef
	// OnCall, if set, is called for each call that has ended.
	OnCall func(kind, outcome string, took time.Duration)
	Log    *slog.Logger
}

// Dispatcher does one node's share of the sending. Run repeats its other methods, which a test can call one at a time
// instead.
type Dispatcher struct {
	Deps
	pool *callPool
	// openClaims is the set of IDs of this node's claims that have unrecorded calls. Its own recovery skips them.
	openClaims sync.Map

	// Only the goroutine that runs the rounds uses these.
	scheduler *scheduler
	breakers  map[ident.ID]*breaker
	// ended is the calls whose answers no commit has recorded yet.
	ended []*Call
}

// New returns a dispatcher that is not running yet.
func New(deps Deps) *Dispatcher {
	return &Dispatcher{Deps: deps, pool: newCallPool(deps.Log), scheduler: &scheduler{}, breakers: map[ident.ID]*breaker{}}
}

// Run sends until ctx ends. It then waits for the calls in flight, and records their answers.
func (d *Dispatcher) Run(ctx context.Context) {
	var background sync.WaitGroup
	defer background.Wait()
	background.Go(func() { loop.Run(ctx, d.Log, "recover claims", recoveryInterval, nil, d.RecoverClaims) })
	background.Go(func() { d.runLookups(ctx) })
	background.Go(func() { loop.Run(ctx, d.Log, "overdue receipts", receiptPollInterval, nil, d.PollReceipts) })

	defer d.pool.close()
	uncancelled := context.WithoutCancel(ctx) // A shutdown must not interrupt a round.
	for ctx.Err() == nil {
		idle, err := d.step(uncancelled, true)
		if err != nil {
			d.Log.ErrorContext(ctx, "a round of sending failed", "error", err)
			time.Sleep(failureBackoff)
			continue
		}
		d.pool.wait(ctx, d.Ledger.Work, idle)
	}
	d.drain(uncancelled)
}

// drain runs rounds that mark nothing, until every call has ended and is recorded.
func (d *Dispatcher) drain(ctx context.Context) {
	if d.pool.busy() {
		d.Log.InfoContext(ctx, "waiting for the calls in flight")
	}
	failures := 0
	for d.pool.busy() || len(d.ended) > 0 {
		if _, err := d.step(ctx, false); err != nil {
			d.Log.ErrorContext(ctx, "recording the last calls failed", "error", err)
			failures++
			if failures == maxDrainFailures {
				return
			}
			time.Sleep(failureBackoff)
		}
		d.pool.wait(ctx, nil, linger)
	}
}

// step runs one round, starts its calls, and returns how long the next round can wait.
func (d *Dispatcher) step(ctx context.Context, claiming bool) (time.Duration, error) {
	d.Collect(d.pool.takeEnded())
	calls, err := d.Round(ctx, claiming)
	d.pool.start(calls)
	return d.scheduler.idleFor(d.Ledger.Now()), err
}

// Collect gives calls that have ended to their breakers, and keeps them until a round has recorded them.
func (d *Dispatcher) Collect(calls []*Call) {
	now := d.Ledger.Now()
	for _, c := range calls {
		first := c.Answer.Results[0]
		if pause := c.claim.breaker.record(c, now); pause > 0 {
			d.Log.WarnContext(c.traceContext(), "a channel is failing, and rests", "channel", c.claim.Channel,
				"outcome", first.Outcome, "code", first.Code, "pause", pause.String())
		}
		if d.OnCall != nil {
			d.OnCall(c.claim.route.Kind, string(first.Outcome), c.Took)
		}
		d.scheduler.callEnded(c.claim.Channel)
	}
	d.ended = append(d.ended, calls...)
}

// Round commits one round, and returns the calls that it has marked. The caller must make them, and pass them to
// Collect. If claiming is false, the round only records the calls that have ended.
func (d *Dispatcher) Round(ctx context.Context, claiming bool) ([]*Call, error) {
	var due []store.BatchRef
	if claiming {
		all, err := store.DueBatches(ctx, d.Ledger.DB, d.Ledger.Now())
		if err != nil {
			return nil, fmt.Errorf("list due batches: %w", err)
		}
		if d.Admit != nil {
			all = d.Admit(all)
		}
		due = d.scheduler.pick(all, d.Ledger.Now())
	}
	if len(due) == 0 && len(d.ended) == 0 {
		return nil, nil
	}
	r, err := d.runRound(ctx, due, false)
	if errors.Is(err, db.ErrStale) { // A receipt or another node has changed a message of an ended call.
		r, err = d.runRound(ctx, due, true)
	}
	if err != nil {
		d.scheduler.backOff(due, d.Ledger.Now())
		return nil, err
	}
	d.afterCommit(r)
	return r.calls, nil
}

// afterCommit updates the dispatcher's memory to match a round that has committed.
func (d *Dispatcher) afterCommit(r *round) {
	for _, c := range d.ended {
		c.claim.openCalls--
		if c.claim.openCalls == 0 {
			d.openClaims.Delete(c.claim.ID)
		}
	}
	d.ended = nil
	for _, b := range d.breakers {
		b.healthUnsaved = false
	}
	for _, c := range r.calls {
		c.claim.openCalls++
		if c.claim.openCalls == 1 {
			d.openClaims.Store(c.claim.ID, true)
		}
		if c.claim.probe {
			c.claim.breaker.probing = true
		}
	}
	for _, t := range r.turns {
		d.scheduler.record(t)
	}
}
