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

// stuck holds the shop's pages until proceed is closed or their context ends.
func stuck(proceed chan struct{}) handler {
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
	r := newRig(t)
	proceed := make(chan struct{})
	r.start("a", r.kind(4, stuck(proceed)))
	r.start("b", r.kind(4, stuck(proceed)))
	j := r.put(spec(shop, "slow", now()))
	r.await(j, store.Running)

	_, err := r.idle.RunNow(t.Context(), shop, j.ID)
	require.NoError(t, err)
	r.tick()
	require.NoError(t, r.idle.Remove(t.Context(), j.Ref))
	r.put(spec(shop, "slow", job.Timing{At: time.Now().Add(-time.Millisecond)}))
	r.tick()
	r.tick()
	require.Len(t, r.pagesOf(j), 1)

	close(proceed)
	r.until("the second firing has run", func() bool { return len(r.runs(j)) == 2 })
	r.await(j, store.Succeeded)
	require.Len(t, r.pagesOf(j), 2)
}

func TestOneMerchantsSlowJobsStopNoOtherMerchantOrKind(t *testing.T) {
	r := newRig(t)
	for i := range 20 {
		r.put(spec(shop, strconv.Itoa(i), now()))
	}
	other := r.kind(1, done)
	other.Name = "other"
	r.start("a", r.kind(4, stuck(nil)), other)
	r.until("the shop has its share", func() bool { return len(r.seen()) >= 3 })
	r.await(r.put(spec(rival, "quick", now())), store.Succeeded)
	r.await(r.put(job.Spec{Ref: job.Ref{Merchant: shop, Kind: other.Name}, Timing: now()}), store.Succeeded)
	require.Len(t, r.seen(), 5)
}

func TestAnEndlessRunGivesOthersATurnBetweenItsPages(t *testing.T) {
	r := newRig(t)
	r.start("a", r.kind(1, func(_ context.Context, firing job.Firing) (job.Step, error) {
		if firing.Merchant == shop {
			return job.Step{Cursor: "more"}, nil
		}
		return job.Step{}, nil
	}))
	r.await(r.put(spec(shop, "endless", now())), store.Running)
	r.await(r.put(spec(rival, "quick", now())), store.Succeeded)
}

func TestAKindThatANodeLacksIsLeftToOthers(t *testing.T) {
	r := newRig(t)
	r.start("a", r.kind(1, done))
	j := r.put(job.Spec{Ref: job.Ref{Merchant: shop, Kind: "newer"}, Timing: now()})
	r.tick()
	require.Empty(t, r.runs(j))

	r.change(j, func(j *store.Job) { j.NextAt, j.TimedAt = j.NextAt.Add(-time.Hour), j.TimedAt.Add(-time.Hour) })
	require.Contains(t, r.troubles(r.idle)[alert.JobLate].Text.English, "has not run yet")
	newer := r.kind(1, done)
	newer.Name = "newer"
	r.start("b", newer)
	require.Equal(t, "b", r.await(j, store.Succeeded)[0].Node)
}

func TestACleanStopHandsItsRunsBackAtOnce(t *testing.T) {
	r := newRig(t)
	r.pace.Lease = time.Hour
	stop := r.start("a", r.kind(1, func(ctx context.Context, firing job.Firing) (job.Step, error) {
		if firing.Cursor == "" {
			return job.Step{Cursor: "half"}, nil
		}
		return stuck(nil)(ctx, firing)
	}))
	j := r.put(spec(shop, "long", now()))
	r.until("its second page has started", func() bool { return len(r.seen()) == 2 })
	stop()

	r.start("b", r.kind(1, done))
	run := r.await(j, store.Succeeded)[0]
	require.Equal(t, "half", r.seen()[2].Cursor)
	require.Zero(t, run.Failures+run.Takeovers)
	require.Empty(t, r.troubles(r.idle))
}

func TestARunOutlastsItsLeaseByRenewingIt(t *testing.T) {
	r := newRig(t)
	r.pace.Lease = 3 * time.Second
	proceed := make(chan struct{})
	r.start("a", r.kind(2, stuck(proceed)))
	r.start("b", r.kind(2, stuck(proceed)))
	j := r.put(spec(shop, "slow", now()))
	r.await(j, store.Running)
	r.await(r.put(spec(rival, "later", job.Timing{At: time.Now().Add(r.pace.Lease + time.Second)})), store.Succeeded)
	close(proceed)
	require.Zero(t, r.await(j, store.Succeeded)[0].Takeovers)
	require.Len(t, r.pagesOf(j), 1)
}

func TestAStalledNodesJobIsRunByAnotherAndItsLatenessIsATrouble(t *testing.T) {
	r := newRig(t)
	r.pace.Lease = 5 * time.Second
	cancelled, woken := make(chan struct{}), make(chan struct{})
	stop := r.start("stalled", r.kind(1, func(ctx context.Context, _ job.Firing) (job.Step, error) {
		<-ctx.Done()
		close(cancelled)
		<-woken
		return job.Step{Cursor: "stale"}, nil
	}))
	j := r.put(spec(shop, "held", now()))
	r.until("it has started", func() bool { return len(r.seen()) == 1 })
	r.change(j, func(j *store.Job) { j.BusyUntil = j.CreatedAt })

	proceed := make(chan struct{})
	r.start("sound", r.kind(1, stuck(proceed)))
	r.until("it is taken over", func() bool { return len(r.seen()) == 2 })
	<-cancelled
	close(woken)
	stop()
	run := r.runs(j)[0]
	require.Equal(t, []any{store.Running, "sound", "", 1}, []any{run.State, run.Node, run.Cursor, run.Takeovers})

	close(proceed)
	require.Len(t, r.await(j, store.Succeeded), 1)
	require.Equal(t, r.seen()[0], r.seen()[1])
	require.Contains(t, r.troubles(r.idle)[alert.JobLate].Text.English, "stalled")
}

func TestSilenceIsATroubleUntilANodeSchedules(t *testing.T) {
	r := newRig(t)
	r.pace.Silence = 600 * time.Millisecond
	watch := r.node("watch")
	silent := func() bool { return r.troubles(watch)[alert.SchedulerSilent].Text != nil }
	r.until("silence is noticed", silent)
	stop := r.start("a")
	r.until("the heartbeat is heard", func() bool { return !silent() })
	stop()
	r.until("silence is noticed again", silent)
}

func TestARestoreHoldsJobsAndSkipsWhatMayHaveRun(t *testing.T) {
	r := newRig(t)
	missed := r.put(spec(shop, "missed", job.Timing{At: time.Now().Add(-time.Second)}))
	require.NoError(t, r.idle.Restored(t.Context()))
	later := r.put(spec(shop, "later", now()))
	node := r.node("a", r.kind(1, done))
	stop := r.run(node)
	node.AwaitRounds(3)
	require.Empty(t, r.runs(later))
	require.Len(t, r.troubles(r.idle), 1)
	require.Contains(t, r.troubles(r.idle)[alert.SchedulerSilent].Text.English, "hongyan release")

	require.NoError(t, r.idle.Release(t.Context()))
	r.await(later, store.Succeeded)
	stop()
	require.Equal(t, store.Skipped, r.runs(missed)[0].State)
	require.Len(t, r.seen(), 1)
	require.Empty(t, r.troubles(r.idle))
}

func TestPruningKeepsAJobsLatestRun(t *testing.T) {
	r := newRig(t)
	r.start("a", r.kind(1, done))
	var j store.Job
	for i := range 3 {
		j = r.put(spec(shop, "often", job.Timing{At: time.Now().Add(time.Duration(i) * time.Millisecond)}))
		r.until("it has run", func() bool { return len(r.runs(j)) == i+1 })
	}
	runs := r.await(j, store.Succeeded)
	for age, left := range []int{3, 1} {
		more, err := r.idle.Prune(t.Context(), time.Duration(1-age)*time.Hour)
		require.NoError(t, err)
		require.False(t, more)
		require.Equal(t, runs[:left], r.runs(j))
	}
}
