package schedule_test

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/lock"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
)

// countingLocks counts the calls of Take, which fail if fault is set.
type countingLocks struct {
	lock.Memory
	tries atomic.Int64
	fault error
}

func (w *countingLocks) Take(ctx context.Context, name, holder string, life time.Duration) error {
	if w.tries.Add(1); w.fault != nil {
		return w.fault
	}
	return w.Memory.Take(ctx, name, holder, life)
}

func (f *fixture) startWith(locks lock.Locker, kind job.Kind) {
	f.run(schedule.New(schedule.Deps{DB: f.db, Log: slog.New(slog.DiscardHandler), Kinds: []job.Kind{kind}, Config: f.config, Locks: locks}))
}

func TestATakeoverWaitsForAPageThatIsSlowToStop(t *testing.T) {
	f, locks, proceed := newRig(t), new(countingLocks), make(chan struct{})
	f.startWith(locks, f.kind(1, func(context.Context, job.Firing) (job.Step, error) {
		<-proceed
		return job.Step{}, nil
	}))
	j := f.put(spec(shop, "slow", now()))
	f.until("the first page is at work", func() bool { return len(f.startedPages()) == 1 })
	f.change(j, func(j *store.Job) { j.Lease.ExpiresAt = time.Now().Add(-time.Second) })
	f.startWith(locks, f.kind(1, done))
	f.until("the other node has met the lock", func() bool { return locks.tries.Load() > 3 })
	pages := len(f.startedPages())
	close(proceed)
	require.Equal(t, 1, pages)
	require.Equal(t, 1, f.await(j, store.Succeeded)[0].Takeovers)
}

func TestAnUnavailableLockStopsNoJob(t *testing.T) {
	for _, fault := range []error{errors.New("down"), lock.ErrTaken} {
		t.Run(fault.Error(), func(t *testing.T) {
			f := newRig(t)
			f.config.LeaseTTL = 3 * time.Second
			f.startWith(&countingLocks{fault: fault}, f.kind(1, done))
			f.await(f.put(spec(shop, "job", now())), store.Succeeded)
		})
	}
}
