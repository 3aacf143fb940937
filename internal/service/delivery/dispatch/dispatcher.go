// Package dispatch sends the ledger's pending messages.
//
// It works in rounds of one transaction each. A round records the calls that have ended, runs the checks on what is next
// in line, and marks it as sending. Only after that commit do the calls go out, and only as many as their channel has
// room for. So a crash leaves at most one window of calls in doubt, and those become unknown, never pending.
package dispatch

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// How often an idle node looks for work that another node, or the passing of time, has made.
	pollInterval = 100 * time.Millisecond
	// How long a round waits for more calls to end, so that one commit records many.
	linger       = 4 * time.Millisecond
	afterFailure = 500 * time.Millisecond
	// How many failed rounds a node that is stopping sits through before it leaves its last calls to recovery.
	lastTries = 10
)

// Deps is what a Dispatcher works with.
type Deps struct {
	Ledger *ledger.Ledger
	Sender route.Opener
	// RetryDelays is for channels that set none.
	RetryDelays func() []time.Duration
	// Admit, if there is one, picks this node's share of the batches that have work.
	Admit func([]store.BatchRef) []store.BatchRef
	// OnCall, if there is one, is told of each call that has ended.
	OnCall func(kind, outcome string, took time.Duration)
	Log    *slog.Logger
}

// Dispatcher is one node's share of the sending. Any number may work on one database.
// Run repeats its other methods, which a test can call one at a time instead.
type Dispatcher struct {
	Deps
	wire *wire
	// live holds the IDs of this node's open claims, which recovery must leave to it.
	live sync.Map

	// Only the goroutine that runs the rounds uses these.
	turns    *turns
	breakers map[ident.ID]*breaker
	ended    []*Call
}

// New returns a dispatcher that has yet to run.
func New(deps Deps) *Dispatcher {
	return &Dispatcher{Deps: deps, wire: newWire(deps.Log), turns: newTurns(), breakers: map[ident.ID]*breaker{}}
}

// Run sends until ctx ends. It then waits for the calls in flight, and records their answers.
func (d *Dispatcher) Run(ctx context.Context) {
	var background sync.WaitGroup
	defer background.Wait()
	background.Go(func() { loop.Run(ctx, d.Log, "recover claims", recoverEvery, nil, d.RecoverClaims) })
	background.Go(func() { d.runLookups(ctx) })
	background.Go(func() { loop.Run(ctx, d.Log, "overdue receipts", pollReceiptsEvery, nil, d.PollReceipts) })

	defer d.wire.close()
	work := context.WithoutCancel(ctx)
	for ctx.Err() == nil {
		next, err := d.step(work, true)
		if err != nil {
			d.Log.ErrorContext(ctx, "a round of sending failed", "error", err)
			time.Sleep(afterFailure)
			continue
		}
		d.wire.await(ctx, d.Ledger.Work, next)
	}
	if d.wire.busy() {
		d.Log.InfoContext(ctx, "waiting for the calls in flight")
	}
	for failures := 0; d.wire.busy() || len(d.ended) > 0; d.wire.await(work, nil, linger) {
		if _, err := d.step(work, false); err != nil {
			d.Log.ErrorContext(ctx, "recording the last calls failed", "error", err)
			if failures++; failures == lastTries {
				return
			}
			time.Sleep(afterFailure)
		}
	}
}

// step runs one round, starts its calls, and returns how long the next round can wait.
func (d *Dispatcher) step(ctx context.Context, claiming bool) (time.Duration, error) {
	d.Collect(d.wire.take())
	calls, err := d.Round(ctx, claiming)
	d.wire.start(calls)
	return d.turns.idleFor(d.Ledger.Now()), err
}

// Collect takes in calls that have ended. They stay in d.ended until a commit has recorded them.
func (d *Dispatcher) Collect(calls []*Call) {
	now := d.Ledger.Now()
	for _, c := range calls {
		if pause := c.claim.breaker.record(c, now); pause > 0 {
			d.Log.WarnContext(c.context(), "a channel is failing, and rests", "channel", c.claim.Channel,
				"outcome", c.Answer.Results[0].Outcome, "code", c.Answer.Results[0].Code, "pause", pause.String())
		}
		if d.OnCall != nil {
			d.OnCall(c.claim.way.Kind, string(c.Answer.Results[0].Outcome), c.Took)
		}
		d.turns.freed(c.claim.Channel)
	}
	d.ended = append(d.ended, calls...)
}

// Round commits one transaction, and returns the calls that it has marked, which the caller must make and Collect.
// Unless claiming, it only records the calls that have ended.
func (d *Dispatcher) Round(ctx context.Context, claiming bool) ([]*Call, error) {
	var due []store.BatchRef
	if claiming {
		all, err := store.DueBatches(ctx, d.Ledger.DB, d.Ledger.Now())
		if err != nil {
			return nil, err
		}
		if d.Admit != nil {
			all = d.Admit(all)
		}
		due = d.turns.next(all, d.Ledger.Now())
	}
	if len(due) == 0 && len(d.ended) == 0 {
		return nil, nil
	}
	r, err := d.transact(ctx, due, false)
	if errors.Is(err, store.ErrStale) { // A receipt or another node got to a message first.
		r, err = d.transact(ctx, due, true)
	}
	if err != nil {
		d.turns.scatter(due, d.Ledger.Now())
		return nil, err
	}
	d.remember(r)
	return r.calls, nil
}

// remember brings the node's memory up to a round that has committed.
func (d *Dispatcher) remember(r *round) {
	for _, c := range d.ended {
		if c.claim.open--; c.claim.open == 0 {
			d.live.Delete(c.claim.ID)
		}
	}
	d.ended = nil
	for _, b := range d.breakers {
		b.unreported = false
	}
	for _, c := range r.calls {
		if c.claim.open++; c.claim.open == 1 {
			d.live.Store(c.claim.ID, true)
		}
		if c.claim.probe {
			c.claim.breaker.probing = true
		}
	}
	for _, visit := range r.visits {
		d.turns.visited(visit)
	}
}
