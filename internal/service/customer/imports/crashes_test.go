package imports

import (
	"context"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// scripted is a task whose work the test supplies.
type scripted struct {
	*run
	work func(context.Context, *run) error
}

func (s scripted) Run(ctx context.Context) error { return s.work(ctx, s.run) }

func (s fixture) workAs(ctx context.Context, r *run, work func(context.Context, *run) error) error {
	r.claim.Task = scripted{r, work}
	return s.pipeline.Work(ctx, r.claim)
}

// crash has a worker take the next job and vanish after storing some rows, as if its process were killed.
func (s fixture) crash(rows int) {
	ctx, stopRenewing := context.WithCancel(s.t.Context())
	defer stopRenewing()
	r := s.claimExpired()
	var worker sync.WaitGroup
	worker.Go(func() {
		_ = s.workAs(ctx, r, func(context.Context, *run) error {
			if rows > 0 {
				s.storePart(r, rows)
			}
			runtime.Goexit()
			return nil
		})
	})
	worker.Wait()
}

// claimExpired claims a job whose lease has just expired, and makes the new lease expire too.
func (s fixture) claimExpired() *run {
	r := s.claimJob(sheet.MaxFileBytes, importing.LeaseTTL)
	require.NoError(s.t, r.claim.Update(s.t.Context(), s.db, "lease_until = 0"))
	return r
}

const fourRows = "phone\n13800138000\n13800138001\n13800138002\n13800138003\n"

func TestAJobThatCrashesTwiceFailsWithItsCounts(t *testing.T) {
	s := newFixture(t)
	s.start(s.addMerchant(), fourRows)
	s.crash(2)
	s.crash(0)
	job := s.finish(s.claimExpired())
	require.ErrorIs(t, job.Failure, importing.ErrCrashed)
	require.Equal(t, []any{importing.Failed, 2, int64(4)}, []any{job.State, job.Progress.Created, job.RowsRead})
}

func TestAJobThatProgressesBetweenCrashesEnds(t *testing.T) {
	s := newFixture(t)
	s.start(s.addMerchant(), fourRows)
	for rows := range 4 {
		s.crash(rows)
	}
	job := s.finish(s.claimExpired())
	require.Equal(t, []any{importing.Done, 4}, []any{job.State, job.Progress.Created})
}

func TestAShutdownOrAStallIsNotACrash(t *testing.T) {
	s := newFixture(t)
	s.start(s.addMerchant(), fourRows)
	for range importing.MaxCrashes {
		ctx, stop := context.WithCancel(t.Context())
		require.NoError(t, s.workAs(ctx, s.claimExpired(), func(ctx context.Context, _ *run) error {
			stop()
			return ctx.Err()
		}))
	}
	successor := s.claimExpired()
	for range importing.MaxCrashes {
		require.ErrorIs(t, s.workAs(t.Context(), successor, func(ctx context.Context, r *run) error {
			s.claimExpired()
			return r.Run(ctx)
		}), lease.ErrLost)
		successor = s.claimExpired()
	}
	require.Equal(t, importing.Done, s.finish(successor).State)
}

func TestAJobThatHasCrashedWaitsToRunAlone(t *testing.T) {
	s := newFixture(t)
	s.pipeline.Budget = memory.Fixed(1 << 30)
	s.start(s.addMerchant(), fourRows)
	s.crash(0)
	other, err := s.pipeline.Budget.Await(t.Context(), memory.Need{Bytes: 1, Lane: memory.ShortJob})
	require.NoError(t, err)
	r, ended := s.claimExpired(), make(chan error)
	go func() {
		ended <- s.workAs(t.Context(), r, func(ctx context.Context, r *run) error { return r.Run(ctx) })
	}()
	require.Eventually(t, func() bool { return s.pipeline.Budget.Usage().Waiting == 1 }, time.Minute, time.Millisecond)
	waiting, err := s.Get(t.Context(), r.job.Merchant, r.job.ID)
	require.NoError(t, err)
	require.Equal(t, 1, waiting.Attempts.Unended, "a crash now would not be held against it")
	other.Release()
	require.NoError(t, <-ended)
}

func TestAJobThatOutgrowsTheBudgetIsRefused(t *testing.T) {
	s := newFixture(t)
	job := s.start(s.addMerchant(), fourRows)
	require.NoError(t, s.workAs(t.Context(), s.claimExpired(), func(ctx context.Context, _ *run) error {
		before := s.pipeline.Budget.Usage().Working
		require.NoError(t, importing.ReserveExtra(ctx, 8<<20))
		require.Equal(t, before+8<<20, s.pipeline.Budget.Usage().Working)
		return importing.ReserveExtra(ctx, memory.MinSize)
	}))
	job, err := s.Get(t.Context(), job.Merchant, job.ID)
	require.NoError(t, err)
	require.Equal(t, "file_needs_memory", job.Failure.Code)
	require.Zero(t, s.pipeline.Budget.Usage().Working)
}
