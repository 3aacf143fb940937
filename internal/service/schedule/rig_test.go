package schedule_test

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/runner"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

const (
	shop, rival ident.Merchant = 1, 2
	work                       = "work"
	patience                   = 30 * time.Second
)

type handler = func(context.Context, job.Firing) (job.Step, error)

// rig is a database, on which a test starts nodes.
type rig struct {
	*testing.T
	db   *db.DB
	pace runner.Pace
	// idle is a node that fires nothing.
	idle *schedule.Service

	mutex sync.Mutex
	pages []job.Firing
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{T: t, db: dbtest.Open(t, schedule.Schema), pace: schedule.StandardPace}
	r.pace.Poll, r.pace.Retry, r.pace.Turn = 20*time.Millisecond, 20*time.Millisecond, 0
	r.idle = r.node("idle", r.kind(1, done))
	return r
}

func done(context.Context, job.Firing) (job.Step, error) { return job.Step{}, nil }

func (r *rig) kind(workers int, run handler) job.Kind {
	return job.Kind{Name: work, Addable: true, Workers: workers, Run: func(ctx context.Context, firing job.Firing) (job.Step, error) {
		r.mutex.Lock()
		r.pages = append(r.pages, firing)
		r.mutex.Unlock()
		return run(ctx, firing)
	}}
}

func (r *rig) seen() []job.Firing {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return append([]job.Firing{}, r.pages...)
}

func (r *rig) node(name string, kinds ...job.Kind) *schedule.Service {
	return schedule.New(schedule.Deps{DB: r.db, Log: slog.New(slog.DiscardHandler), Kinds: kinds, Node: name, Pace: r.pace})
}

func (r *rig) start(name string, kinds ...job.Kind) (stop func()) {
	return r.run(r.node(name, kinds...))
}

func (r *rig) run(node *schedule.Service) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { node.Run(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	r.Cleanup(stop)
	return stop
}

func spec(merchant ident.Merchant, key string, timing job.Timing) job.Spec {
	return job.Spec{Ref: job.Ref{Merchant: merchant, Kind: work, Key: key}, Name: key, Timing: timing}
}

func now() job.Timing { return job.Timing{At: time.Now()} }

func (r *rig) put(spec job.Spec) store.Job {
	require.NoError(r, r.idle.Put(r.Context(), spec))
	j, err := store.FindRef(r.Context(), r.db, spec.Ref)
	require.NoError(r, err)
	return j
}

// change edits a job's row, to stand for time that has passed.
func (r *rig) change(j store.Job, edit func(*store.Job)) {
	require.NoError(r, r.db.Write(r.Context(), func(tx *db.Tx) error {
		j, err := store.LockRef(r.Context(), tx, j.Ref)
		if err != nil {
			return err
		}
		edit(&j)
		return store.SaveJobs(r.Context(), tx, j)
	}))
}

func (r *rig) runs(j store.Job) []store.Run {
	runs, err := store.ListRuns(r.Context(), r.db, j, 1<<62, 100)
	require.NoError(r, err)
	return runs
}

func (r *rig) until(what string, reached func() bool) {
	r.Helper()
	for deadline := time.Now().Add(patience); !reached(); time.Sleep(5 * time.Millisecond) {
		require.True(r, time.Now().Before(deadline), "waiting until %s", what)
	}
}

// await returns the job's runs once the latest is in a state.
func (r *rig) await(j store.Job, state store.RunState) (runs []store.Run) {
	r.Helper()
	r.until(j.Key+" is "+string(state), func() bool {
		runs = r.runs(j)
		return len(runs) > 0 && runs[0].State == state
	})
	return runs
}

// tick returns once a running node has been through several rounds.
func (r *rig) tick() {
	r.Helper()
	marker := r.put(spec(ident.Merchant(ident.New()), "tick", now()))
	r.await(marker, store.Succeeded)
}

func (r *rig) troubles(node *schedule.Service) map[alert.Kind]alert.Condition {
	conditions, err := node.Conditions(r.Context())
	require.NoError(r, err)
	byKind := map[alert.Kind]alert.Condition{}
	for _, condition := range conditions {
		byKind[condition.Kind] = condition
	}
	return byKind
}
