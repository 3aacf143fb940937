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

// watchedLocks counts the tries at a lock, which fail if it has a fault.
type watchedLocks struct {
	lock.Memory
	tries atomic.Int64
	fault error
}

func (w *watchedLocks) Take(ctx context.Context, name, holder string, life time.Duration) error {
	if w.tries.Add(1); w.fault != nil {
		return w.fault
	}
	return w.Memory.Take(ctx, name, holder, life)
}

func (r *rig) startWith(locks lock.Locker, kind job.Kind) {
	r.run(schedule.New(schedule.Deps{DB: r.db, Log: slog.New(slog.DiscardHandler), Kinds: []job.Kind{kind}, Pace: r.pace, Locks: locks}))
}

func TestATakeoverWaitsForAPageThatIsSlowToStop(t *testing.T) {
	r, locks, proceed := newRig(t), new(watchedLocks), make(chan struct{})
	r.startWith(locks, r.kind(1, func(context.Context, job.Firing) (job.Step, error) {
		<-proceed
		return job.Step{}, nil
	}))
	j := r.put(spec(shop, "slow", now()))
	r.until("the first page is at work", func() bool { return len(r.seen()) == 1 })
	r.change(j, func(j *store.Job) { j.BusyUntil = time.Now().Add(-time.Second) })
	r.startWith(locks, r.kind(1, done))
	r.until("the other node has met the lock", func() bool { return locks.tries.Load() > 3 })
	pages := len(r.seen())
	close(proceed)
	require.Equal(t, 1, pages)
	require.Equal(t, 1, r.await(j, store.Succeeded)[0].Takeovers)
}

func TestALockThatCannotBeHadStopsNoJob(t *testing.T) {
	for _, fault := range []error{errors.New("down"), lock.ErrTaken} {
		t.Run(fault.Error(), func(t *testing.T) {
			r := newRig(t)
			r.pace.Lease = 3 * time.Second
			r.startWith(&watchedLocks{fault: fault}, r.kind(1, done))
			r.await(r.put(spec(shop, "job", now())), store.Succeeded)
		})
	}
}
