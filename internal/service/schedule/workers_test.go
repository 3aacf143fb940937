package schedule_test

import (
	"context"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
)

// blockUntil holds the shop's pages until proceed is closed or their context ends.
func blockUntil(proceed chan struct{}) handler {
	return func(ctx context.Context, firing job.Firing) (job.Step, error) {
		if firing.Merchant != shop {
			return job.Step{}, nil
		}
		select {
		case <-proceed:
		case <-ctx.Done():
		}
		return job.Step{}, ctx.Err()
	}
}

func TestAJobNeverOverlapsItself(t *testing.T) {
	f := newRig(t)
	proceed := make(chan struct{})
	f.start("a", f.kind(4, blockUntil(proceed)))
	f.start("b", f.kind(4, blockUntil(proceed)))
	j := f.put(spec(shop, "slow", now()))
	f.await(j, store.Running)

	_, err := f.idle.RunNow(t.Context(), shop, j.ID)
	require.NoError(t, err)
	f.tick()
	require.NoError(t, f.idle.Remove(t.Context(), j.Ref))
	f.put(spec(shop, "slow", job.Timing{At: time.Now().Add(-time.Millisecond)}))
	f.tick()
	f.tick()
	require.Len(t, f.pagesOf(j), 1)

	close(proceed)
	f.until("the second firing has run", func() bool { return len(f.runs(j)) == 2 })
	f.await(j, store.Succeeded)
	require.Len(t, f.pagesOf(j), 2)
}

func TestOneMerchantsSlowJobsStopNoOtherMerchantOrKind(t *testing.T) {
	f := newRig(t)
	for i := range 20 {
		f.put(spec(shop, strconv.Itoa(i), now()))
	}
	other := f.kind(1, done)
	other.Name = "other"
	f.start("a", f.kind(4, blockUntil(nil)), other)
	f.until("the shop has its share", func() bool { return len(f.startedPages()) >= 3 })
	f.await(f.put(spec(rival, "quick", now())), store.Succeeded)
	f.await(f.put(job.Spec{Ref: job.Ref{Merchant: shop, Kind: other.Name}, Timing: now()}), store.Succeeded)
	require.Len(t, f.startedPages(), 5)
}

func TestAnEndlessRunGivesOthersATurnBetweenItsPages(t *testing.T) {
	f := newRig(t)
	f.start("a", f.kind(1, func(_ context.Context, firing job.Firing) (job.Step, error) {
		if firing.Merchant == shop {
			return job.Step{Cursor: "more"}, nil
		}
		return job.Step{}, nil
	}))
	f.await(f.put(spec(shop, "endless", now())), store.Running)
	f.await(f.put(spec(rival, "quick", now())), store.Succeeded)
}

func TestAKindThatANodeLacksIsLeftToOthers(t *testing.T) {
	f := newRig(t)
	f.start("a", f.kind(1, done))
	j := f.put(job.Spec{Ref: job.Ref{Merchant: shop, Kind: "newer"}, Timing: now()})
	f.tick()
	require.Empty(t, f.runs(j))

	f.change(j, func(j *store.Job) { j.NextAt, j.TimedAt = j.NextAt.Add(-time.Hour), j.TimedAt.Add(-time.Hour) })
	require.Contains(t, f.conditions(f.idle)[alert.JobLate].Text.English, "has not run yet")
	newer := f.kind(1, done)
	newer.Name = "newer"
	f.start("b", newer)
	require.Equal(t, "b", f.await(j, store.Succeeded)[0].Node)
}

func TestACleanStopHandsItsRunsBackAtOnce(t *testing.T) {
	f := newRig(t)
	f.config.LeaseTTL = time.Hour
	stop := f.start("a", f.kind(1, func(ctx context.Context, firing job.Firing) (job.Step, error) {
		if firing.Cursor == "" {
			return job.Step{Cursor: "half"}, nil
		}
		return blockUntil(nil)(ctx, firing)
	}))
	j := f.put(spec(shop, "long", now()))
	f.until("its second page has started", func() bool { return len(f.startedPages()) == 2 })
	stop()

	f.start("b", f.kind(1, done))
	run := f.await(j, store.Succeeded)[0]
	require.Equal(t, "half", f.startedPages()[2].Cursor)
	require.Zero(t, run.Failures+run.Takeovers)
	require.Empty(t, f.conditions(f.idle))
}

func TestARunOutlastsItsLeaseByRenewingIt(t *testing.T) {
	f := newRig(t)
	f.config.LeaseTTL = 3 * time.Second
	proceed := make(chan struct{})
	f.start("a", f.kind(2, blockUntil(proceed)))
	f.start("b", f.kind(2, blockUntil(proceed)))
	j := f.put(spec(shop, "slow", now()))
	f.await(j, store.Running)
	f.await(f.put(spec(rival, "later", job.Timing{At: time.Now().Add(f.config.LeaseTTL + time.Second)})), store.Succeeded)
	close(proceed)
	require.Zero(t, f.await(j, store.Succeeded)[0].Takeovers)
	require.Len(t, f.pagesOf(j), 1)
}

func TestAStalledNodesJobIsTakenOverAndRaisesAnAlert(t *testing.T) {
	f := newRig(t)
	f.config.LeaseTTL = 5 * time.Second
	cancelled, woken := make(chan struct{}), make(chan struct{})
	stop := f.start("stalled", f.kind(1, func(ctx context.Context, _ job.Firing) (job.Step, error) {
		<-ctx.Done()
		close(cancelled)
		<-woken
		return job.Step{Cursor: "stale"}, nil
	}))
	j := f.put(spec(shop, "held", now()))
	f.until("it has started", func() bool { return len(f.startedPages()) == 1 })
	f.change(j, func(j *store.Job) { j.Lease.ExpiresAt = j.CreatedAt })

	proceed := make(chan struct{})
	f.start("healthy", f.kind(1, blockUntil(proceed)))
	f.until("it is taken over", func() bool { return len(f.startedPages()) == 2 })
	<-cancelled
	close(woken)
	stop()
	run := f.runs(j)[0]
	require.Equal(t, []any{store.Running, "healthy", "", 1}, []any{run.State, run.Node, run.Cursor, run.Takeovers})

	close(proceed)
	require.Len(t, f.await(j, store.Succeeded), 1)
	require.Equal(t, f.startedPages()[0], f.startedPages()[1])
	require.Contains(t, f.conditions(f.idle)[alert.JobLate].Text.English, "stalled")
}

func TestAMissingHeartbeatRaisesAnAlertUntilANodeSchedules(t *testing.T) {
	f := newRig(t)
	f.config.HeartbeatTimeout = 600 * time.Millisecond
	watch := f.node("watch")
	silent := func() bool { return f.conditions(watch)[alert.SchedulerSilent].Text != nil }
	f.until("silence is noticed", silent)
	stop := f.start("a")
	f.until("the heartbeat is heard", func() bool { return !silent() })
	stop()
	f.until("silence is noticed again", silent)
}

func TestARestoreHoldsJobsAndSkipsWhatMayHaveRun(t *testing.T) {
	f := newRig(t)
	missed := f.put(spec(shop, "missed", job.Timing{At: time.Now().Add(-time.Second)}))
	require.NoError(t, f.idle.Restored(t.Context()))
	later := f.put(spec(shop, "later", now()))
	node := f.node("a", f.kind(1, done))
	stop := f.run(node)
	node.AwaitRounds(3)
	require.Empty(t, f.runs(later))
	require.Len(t, f.conditions(f.idle), 1)
	require.Contains(t, f.conditions(f.idle)[alert.SchedulerSilent].Text.English, "hongyan release")

	require.NoError(t, f.idle.Release(t.Context()))
	f.await(later, store.Succeeded)
	stop()
	require.Equal(t, store.Skipped, f.runs(missed)[0].State)
	require.Len(t, f.startedPages(), 1)
	require.Empty(t, f.conditions(f.idle))
}

func TestPruningKeepsAJobsLatestRun(t *testing.T) {
	f := newRig(t)
	f.start("a", f.kind(1, done))
	var j store.Job
	for i := range 3 {
		j = f.put(spec(shop, "often", job.Timing{At: time.Now().Add(time.Duration(i) * time.Millisecond)}))
		f.until("it has run", func() bool { return len(f.runs(j)) == i+1 })
	}
	runs := f.await(j, store.Succeeded)
	for age, left := range []int{3, 1} {
		more, err := f.idle.Prune(t.Context(), time.Duration(1-age)*time.Hour)
		require.NoError(t, err)
		require.False(t, more)
		require.Equal(t, runs[:left], f.runs(j))
	}
}
