package dispatch

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
)

const (
	// failureBackoff is the wait after a round that failed.
	failureBackoff = 500 * time.Millisecond
	// maxDrainFailures is how many of a shard's rounds may fail during a shutdown before its calls are left to recovery.
	maxDrainFailures = 10
)

// Deps is what a Dispatcher works with.
type Deps struct {
	Ledger *ledger.Ledger
	Sender route.Opener
	// RetryDelays returns the delays for channels that set none.
	RetryDelays func() []time.Duration
	// HasTicket, if set, reports whether this node may send from a campaign.
	HasTicket func(batch ident.ID) bool
	// OnCall, if set, is called for each call that has ended.
	OnCall func(kind, outcome string, took time.Duration)
	Log    *slog.Logger
}

// Dispatcher does one node's share of the sending. Run repeats its other methods, which a test can call one at a time
// instead.
type Dispatcher struct {
	Deps
	pool   *callPool
	poller poller
	// openClaims is the set of IDs of this node's claims that have unrecorded calls. Its own recovery skips them.
	openClaims sync.Map
	// changed is notified whenever another round may be able to start.
	changed loop.Signal

	// mutex guards the rest, and is never held while the database or a provider is called.
	mutex     sync.Mutex
	scheduler *scheduler
	shards    map[ident.Merchant]*shard
	breakers  map[ident.ID]*breaker
	// merchantCalls counts the unrecorded calls on each merchant's own channels.
	merchantCalls map[ident.Merchant]int
	// lastBulkProbeAt is the last turn that deferBulkProbe has given out.
	lastBulkProbeAt time.Time
}

// New returns a dispatcher that is not running yet.
func New(deps Deps) *Dispatcher {
	d := &Dispatcher{
		Deps: deps, changed: loop.NewSignal(), scheduler: newScheduler(),
		shards: map[ident.Merchant]*shard{}, breakers: map[ident.ID]*breaker{}, merchantCalls: map[ident.Merchant]int{},
	}
	d.pool = newCallPool(deps.Log, d.collectSoon)
	deps.Ledger.OnDue = d.addDue
	return d
}

// Run sends until ctx ends. It then waits for the calls in flight, and records their answers.
func (d *Dispatcher) Run(ctx context.Context) {
	var background sync.WaitGroup
	defer background.Wait()
	background.Go(func() { loop.Run(ctx, d.Log, "find due batches", pollInterval, nil, d.poll) })
	background.Go(func() { loop.Run(ctx, d.Log, "recover claims", recoveryInterval, nil, d.RecoverClaims) })
	background.Go(func() { d.runLookups(ctx) })
	background.Go(func() { loop.Run(ctx, d.Log, "overdue receipts", receiptPollInterval, nil, d.PollReceipts) })

	var rounds sync.WaitGroup
	defer d.pool.close()
	defer rounds.Wait()
	uncancelled := context.WithoutCancel(ctx) // A shutdown must not interrupt a round.
	for ctx.Err() == nil {
		d.wait(ctx, d.startRounds(uncancelled, &rounds, true))
	}

	d.mutex.Lock()
	for _, s := range d.shards {
		s.failures = 0
	}
	d.mutex.Unlock()
	if d.mustDrain() {
		d.Log.InfoContext(ctx, "waiting for the calls in flight")
	}
	for d.mustDrain() {
		d.wait(uncancelled, d.startRounds(uncancelled, &rounds, false))
	}
}

// mustDrain reports whether a shard whose rounds do not keep failing has a round running, or unrecorded calls.
func (d *Dispatcher) mustDrain() bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, s := range d.shards {
		if s.failures < maxDrainFailures && (!s.runningSince.IsZero() || s.inFlight+len(s.ended) > 0) {
			return true
		}
	}
	return false
}

func (d *Dispatcher) wait(ctx context.Context, timeout time.Duration) {
	select {
	case <-ctx.Done():
	case <-d.changed:
	case <-time.After(timeout):
	}
}

// startRounds starts the rounds that can start, and returns how long the next can wait unless something changes.
func (d *Dispatcher) startRounds(ctx context.Context, rounds *sync.WaitGroup, claiming bool) time.Duration {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	now, wall := d.Ledger.Now(), time.Now()
	idle := recheckInterval
	limit := max(d.Ledger.DB.MaxWriters()*3/4, 1) // The other writers are for single messages and receipts.
	for merchant, s := range d.shards {
		switch {
		case !s.runningSince.IsZero():
			limit--
			idle = min(idle, pollInterval) // It may turn out to be stuck.
		case s.retryAt.After(wall):
			idle = min(idle, s.retryAt.Sub(wall))
		case len(s.ended) > 0 && s.recordAt.After(wall):
			idle = min(idle, s.recordAt.Sub(wall))
		case s.inFlight+len(s.ended) == 0 && !s.rereadUntil.After(wall):
			delete(d.shards, merchant)
		}
	}
	if limit <= 0 {
		return pollInterval
	}
	for _, a := range d.assign(now, wall, claiming, limit) {
		rounds.Go(func() {
			calls, err := d.run(ctx, a, failureBackoff)
			if err != nil {
				d.Log.ErrorContext(ctx, "a round of sending failed", "error", err)
			}
			d.changed.Notify()
			d.pool.start(calls)
		})
	}
	return d.scheduler.nextWakeup(now, now.Add(idle)).Sub(now)
}

// Round looks for work, commits one round for each shard that has some, and returns the calls that they have marked. The
// caller must make them, and pass them to Collect. If claiming is false, the rounds only record the calls that have
// ended.
func (d *Dispatcher) Round(ctx context.Context, claiming bool) (all []*Call, err error) {
	if err := d.findWork(ctx, true); err != nil {
		return nil, err
	}
	d.mutex.Lock()
	assignments := d.assign(d.Ledger.Now(), time.Now(), claiming, math.MaxInt)
	d.mutex.Unlock()
	for _, a := range assignments {
		calls, failure := d.run(ctx, a, 0)
		all = append(all, calls...)
		err = errors.Join(err, failure)
	}
	return all, err
}
