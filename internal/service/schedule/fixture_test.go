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
	waitTimeout                = 30 * time.Second
)

type handler = func(context.Context, job.Firing) (job.Step, error)

// fixture is a database, on which a test starts nodes.
type fixture struct {
	*testing.T
	db     *db.DB
	config runner.Config
	// idle is a node that fires nothing.
	idle *schedule.Service

	mutex sync.Mutex
	pages []job.Firing
}

func newRig(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{T: t, db: dbtest.Open(t, schedule.Schema), config: schedule.DefaultConfig}
	f.config.PollInterval, f.config.RetryDelay, f.config.TimeSlice = 20*time.Millisecond, 20*time.Millisecond, 0
	f.idle = f.node("idle", f.kind(1, done))
	return f
}

func done(context.Context, job.Firing) (job.Step, error) { return job.Step{}, nil }

func (f *fixture) kind(workers int, run handler) job.Kind {
	return job.Kind{Name: work, Addable: true, Workers: workers, Run: func(ctx context.Context, firing job.Firing) (job.Step, error) {
		f.mutex.Lock()
		f.pages = append(f.pages, firing)
		f.mutex.Unlock()
		return run(ctx, firing)
	}}
}

func (f *fixture) startedPages() []job.Firing {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return append([]job.Firing{}, f.pages...)
}

func (f *fixture) node(name string, kinds ...job.Kind) *schedule.Service {
	return schedule.New(schedule.Deps{DB: f.db, Log: slog.New(slog.DiscardHandler), Kinds: kinds, Node: name, Config: f.config})
}

func (f *fixture) start(name string, kinds ...job.Kind) (stop func()) {
	return f.run(f.node(name, kinds...))
}

func (f *fixture) run(node *schedule.Service) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { node.Run(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	f.Cleanup(stop)
	return stop
}

func spec(merchant ident.Merchant, key string, timing job.Timing) job.Spec {
	return job.Spec{Ref: job.Ref{Merchant: merchant, Kind: work, Key: key}, Name: key, Timing: timing}
}

func now() job.Timing { return job.Timing{At: time.Now()} }

func (f *fixture) put(spec job.Spec) store.Job {
	require.NoError(f, f.idle.Put(f.Context(), spec))
	j, err := store.FindRef(f.Context(), f.db, spec.Ref)
	require.NoError(f, err)
	return j
}

// change edits a job's row, to simulate the passing of time.
func (f *fixture) change(j store.Job, edit func(*store.Job)) {
	require.NoError(f, f.db.Write(f.Context(), func(tx *db.Tx) error {
		j, err := store.LockRef(f.Context(), tx, j.Ref)
		if err != nil {
			return err
		}
		edit(&j)
		return store.SaveJobs(f.Context(), tx, j)
	}))
}

func (f *fixture) runs(j store.Job) []store.Run {
	runs, err := store.ListRuns(f.Context(), f.db, j, 1<<62, 100)
	require.NoError(f, err)
	return runs
}

func (f *fixture) until(what string, reached func() bool) {
	f.Helper()
	for deadline := time.Now().Add(waitTimeout); !reached(); time.Sleep(5 * time.Millisecond) {
		require.True(f, time.Now().Before(deadline), "waiting until %s", what)
	}
}

// await returns the job's runs once the latest is in a state.
func (f *fixture) await(j store.Job, state store.RunState) (runs []store.Run) {
	f.Helper()
	f.until(j.Key+" is "+string(state), func() bool {
		runs = f.runs(j)
		return len(runs) > 0 && runs[0].State == state
	})
	return runs
}

// tick returns once a running node has been through several rounds.
func (f *fixture) tick() {
	f.Helper()
	marker := f.put(spec(ident.Merchant(ident.New()), "tick", now()))
	f.await(marker, store.Succeeded)
}

func (f *fixture) conditions(node *schedule.Service) map[alert.Kind]alert.Condition {
	conditions, err := node.Conditions(f.Context())
	require.NoError(f, err)
	byKind := map[alert.Kind]alert.Condition{}
	for _, condition := range conditions {
		byKind[condition.Kind] = condition
	}
	return byKind
}
