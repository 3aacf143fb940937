// Package schedule is the service that runs jobs when they are due. It decides only when a job runs. The service that
// declares the job's kind does the work.
package schedule

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/infra/lock"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/runner"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
)

// Schema is the service's tables.
var Schema = store.Schema

// StandardPace has the timings that the manual documents.
var StandardPace = runner.Pace{
	Lease: 15 * time.Second, Poll: time.Second, Grace: time.Minute, Retry: 10 * time.Second, Turn: 2 * time.Second,
	Silence: time.Minute, Memory: time.Hour,
}

const (
	standardPageLimit = 10 * time.Minute
	beatsPerSilence   = 6
)

// Deps is what the service works with.
type Deps struct {
	DB    *db.DB
	Log   *slog.Logger
	Kinds []job.Kind
	// Node names this process in the history of runs.
	Node string
	// Pace is StandardPace if it is zero.
	Pace runner.Pace
	// Locks guards each run in addition to its lease. If it is nil, the locks are local to the process.
	Locks lock.Locker
	// Index copies History to the search server, and may be nil. If it is set, runs are saved to Files before they are pruned.
	Index *indexer.Indexer
	Files blob.Store
}

// Service is the schedule service.
type Service struct {
	deps  Deps
	kinds map[string]job.Kind
	wake  loop.Signal
	born  time.Time
	ended func(kind, state string, took time.Duration)
}

// New returns the service.
func New(deps Deps) *Service {
	deps.Pace = cmp.Or(deps.Pace, StandardPace)
	deps.Locks = cmp.Or[lock.Locker](deps.Locks, new(lock.Memory))
	s := &Service{deps: deps, kinds: map[string]job.Kind{}, wake: loop.NewSignal(), born: time.Now()}
	for _, kind := range deps.Kinds {
		kind.Workers = max(kind.Workers, 1)
		kind.PageLimit = cmp.Or(kind.PageLimit, standardPageLimit)
		s.kinds[kind.Name] = kind
	}
	return s
}

// KindNames returns the name of every kind of job.
func (s *Service) KindNames() []string { return slices.Sorted(maps.Keys(s.kinds)) }

// Measure sets a function that is called for each run that ends on this node. Call it before Run.
func (s *Service) Measure(ended func(kind, state string, took time.Duration)) { s.ended = ended }

// Run fires jobs until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var beating sync.WaitGroup
	beating.Go(func() {
		loop.Run(ctx, s.deps.Log, "scheduler heartbeat", s.deps.Pace.Silence/beatsPerSilence, nil, s.beat)
	})
	runner.Run(ctx, runner.Deps{
		DB: s.deps.DB, Index: s.deps.Index, Log: s.deps.Log, Kinds: s.kinds, Node: s.deps.Node, Pace: s.deps.Pace, Locks: s.deps.Locks,
		Bell: s.wake, Ended: s.ended,
	})
	beating.Wait()
}

func (s *Service) beat(ctx context.Context) (more bool, err error) {
	return false, s.write(ctx, func(tx *db.Tx, now time.Time) error { return store.Beat(ctx, tx, s.deps.Node, now) })
}

// write runs work in a transaction with the database's time, and then wakes the runner.
func (s *Service) write(ctx context.Context, work func(tx *db.Tx, now time.Time) error) error {
	defer s.wake.Notify()
	return s.deps.DB.Write(ctx, func(tx *db.Tx) error {
		now, err := tx.Now(ctx)
		if err != nil {
			return err
		}
		return work(tx, now)
	})
}
