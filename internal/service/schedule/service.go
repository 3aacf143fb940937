// Package schedule is the service that runs jobs when they are due. It knows nothing of what a job does: other services
// declare the kinds of job and supply their code. Package runner explains firings, runs and pages.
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

// DefaultConfig holds the values that the manual documents.
var DefaultConfig = runner.Config{
	LeaseTTL: 15 * time.Second, PollInterval: time.Second, GracePeriod: time.Minute, RetryDelay: 10 * time.Second, TimeSlice: 2 * time.Second,
	HeartbeatTimeout: time.Minute, LateAlertTTL: time.Hour,
}

const (
	defaultPageLimit     = 10 * time.Minute
	heartbeatsPerTimeout = 6
)

// Deps is the service's dependencies.
type Deps struct {
	DB    *db.DB
	Log   *slog.Logger
	Kinds []job.Kind
	// Node names this process in the history of runs.
	Node string
	// Config is DefaultConfig if it is zero.
	Config runner.Config
	// Locks is a second guard, behind the lease, against overlapping pages of a job. If it is nil, locks are local to the process.
	Locks lock.Locker
	// Index is the search indexer for History, and may be nil. If it is set, runs are saved to Files before they are pruned.
	Index *indexer.Indexer
	Files blob.Store
}

// Service is the schedule service.
type Service struct {
	deps       Deps
	kinds      map[string]job.Kind
	wake       loop.Signal
	startedAt  time.Time
	onRunEnded func(kind, state string, took time.Duration)
}

// New returns the service.
func New(deps Deps) *Service {
	deps.Config = cmp.Or(deps.Config, DefaultConfig)
	deps.Locks = cmp.Or[lock.Locker](deps.Locks, new(lock.Memory))
	s := &Service{deps: deps, kinds: map[string]job.Kind{}, wake: loop.NewSignal(), startedAt: time.Now()}
	for _, kind := range deps.Kinds {
		kind.Workers = max(kind.Workers, 1)
		kind.PageLimit = cmp.Or(kind.PageLimit, defaultPageLimit)
		s.kinds[kind.Name] = kind
	}
	return s
}

// KindNames returns the name of every kind of job.
func (s *Service) KindNames() []string { return slices.Sorted(maps.Keys(s.kinds)) }

// OnRunEnded sets a function to call for each run that this node ends. Call it before Run.
func (s *Service) OnRunEnded(ended func(kind, state string, took time.Duration)) {
	s.onRunEnded = ended
}

// Run fires jobs until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var heartbeats sync.WaitGroup
	heartbeats.Go(func() {
		loop.Run(ctx, s.deps.Log, "scheduler heartbeat", s.deps.Config.HeartbeatTimeout/heartbeatsPerTimeout, nil, s.recordHeartbeat)
	})
	runner.Run(ctx, runner.Deps{
		DB: s.deps.DB, Index: s.deps.Index, Log: s.deps.Log, Kinds: s.kinds, Node: s.deps.Node, Config: s.deps.Config, Locks: s.deps.Locks,
		Wake: s.wake, OnRunEnded: s.onRunEnded,
	})
	heartbeats.Wait()
}

func (s *Service) recordHeartbeat(ctx context.Context) (more bool, err error) {
	return false, s.write(ctx, func(tx *db.Tx, now time.Time) error { return store.RecordHeartbeat(ctx, tx, s.deps.Node, now) })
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
