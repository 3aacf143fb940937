package schedule_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
)

func (f *fixture) pagesOf(j store.Job) []job.Firing {
	return slices.DeleteFunc(f.startedPages(), func(firing job.Firing) bool { return firing.Ref != j.Ref })
}

func TestASendDueInAMinuteFiresOnceHoweverOftenTheSchedulerTicks(t *testing.T) {
	f := newRig(t)
	f.start("a", f.kind(4, done))
	f.start("b", f.kind(4, done))
	send := spec(shop, "send", job.Timing{At: time.Now().Add(time.Minute)})
	send.Argument = json.RawMessage(`{"campaign_id": "x"}`)
	j := f.put(send)
	for range 5 {
		f.tick()
	}
	require.Empty(t, f.pagesOf(j))

	send.At = time.Now().Add(50 * time.Millisecond)
	f.put(send)
	run := f.await(j, store.Succeeded)[0]
	for range 5 {
		f.put(spec(shop, "send", job.Timing{At: time.Now().Add(time.Hour)}))
		f.put(send)
		f.tick()
	}
	require.Len(t, f.runs(j), 1)
	require.Len(t, f.pagesOf(j), 1)
	require.JSONEq(t, string(send.Argument), string(f.pagesOf(j)[0].Argument))
	require.Contains(t, []string{"a", "b"}, run.Node)
	require.False(t, run.StartedAt.Before(run.FireAt))
	require.Empty(t, f.conditions(f.idle))
}

func TestAPutWakesItsNode(t *testing.T) {
	f := newRig(t)
	f.config.PollInterval, f.config.HeartbeatTimeout = time.Hour, time.Hour
	node := f.node("a", f.kind(1, done))
	f.run(node)
	for i := range 3 {
		require.NoError(t, node.Put(t.Context(), spec(shop, strconv.Itoa(i), job.Timing{At: time.Now().Add(30 * time.Millisecond)})))
		f.until("it has run", func() bool { return len(f.startedPages()) == i+1 })
	}
}

func TestEnsureKeepsWhatIsThere(t *testing.T) {
	f := newRig(t)
	j := f.put(spec(shop, "daily", job.Timing{Cron: "0 9 * * *"}))
	require.NoError(t, f.idle.Ensure(t.Context(), spec(shop, "daily", job.Timing{Every: time.Hour})))
	found, err := store.FindRef(t.Context(), f.db, j.Ref)
	require.NoError(t, err)
	require.Equal(t, j, found)
}

func TestPagesGoOnFromTheLastCursorAndAFailureIsRetriedOnce(t *testing.T) {
	f := newRig(t)
	var failed atomic.Bool
	f.start("a", f.kind(1, func(_ context.Context, firing job.Firing) (job.Step, error) {
		if firing.Cursor == "2" && !failed.Swap(true) {
			return job.Step{Cursor: "lost"}, errors.New("a hiccup")
		}
		return job.Step{Cursor: map[string]string{"": "1", "1": "2"}[firing.Cursor]}, nil
	}))
	run := f.await(f.put(spec(shop, "long", now())), store.Succeeded)[0]
	var cursors []string
	for _, page := range f.startedPages() {
		cursors = append(cursors, page.Cursor)
		require.Equal(t, run.ID, page.Run)
	}
	require.Equal(t, []string{"", "1", "2", "2"}, cursors)
	require.Equal(t, 1, run.Failures)
	require.Positive(t, run.Duration)
	require.Empty(t, f.conditions(f.idle))
}

func TestAMissingServiceUsesUpNoRetryAndMakesTheRunLate(t *testing.T) {
	f := newRig(t)
	f.start("a", f.kind(1, func(context.Context, job.Firing) (job.Step, error) {
		if len(f.startedPages()) <= 3 {
			return job.Step{}, &problem.Outage{Service: "campaign"}
		}
		return job.Step{}, nil
	}))
	require.Zero(t, f.await(f.put(spec(shop, "send", now())), store.Succeeded)[0].Failures)
	require.Greater(t, f.startedPages()[3].Late, f.startedPages()[0].Late)
}

func TestASecondFailureRaisesAnAlertUntilARunSucceeds(t *testing.T) {
	refusal := problem.Define(problem.Conflict, "no_funds", "no funds", "余额不足")
	for code, fail := range map[string]func(context.Context) error{
		"no_funds":       func(context.Context) error { return refusal.New() },
		"internal_error": func(context.Context) error { panic("password=secret") },
		"job_timed_out":  func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
	} {
		t.Run(code, func(t *testing.T) {
			f := newRig(t)
			kind := f.kind(2, func(ctx context.Context, firing job.Firing) (job.Step, error) {
				if firing.Merchant == shop && len(f.startedPages()) <= 2 {
					return job.Step{}, fail(ctx)
				}
				return job.Step{}, nil
			})
			if code == "job_timed_out" {
				kind.PageLimit = 300 * time.Millisecond
			}
			f.start("a", kind)
			j := f.put(spec(shop, "bad", now()))
			require.Equal(t, code, f.await(j, store.Failed)[0].Problem.Code)
			f.tick()
			require.Len(t, f.pagesOf(j), 2)
			condition := f.conditions(f.idle)[alert.JobFailed]
			require.Equal(t, shop, condition.Merchant)
			require.Contains(t, condition.Text.Chinese, f.runs(j)[0].Problem.Chinese)
			require.NotContains(t, condition.Text.English, "secret")

			f.put(spec(shop, "bad", now()))
			f.await(j, store.Succeeded)
			require.Empty(t, f.conditions(f.idle))
		})
	}
}

func TestLateFirings(t *testing.T) {
	for name, c := range map[string]struct {
		misfire job.Misfire
		late    time.Duration
		states  []store.RunState
		// lastLate is how late the latest run's firing was.
		lastLate time.Duration
		alerts   bool
	}{
		"under a minute is just run":       {job.Skip, 20 * time.Second, []store.RunState{store.Succeeded}, 20 * time.Second, false},
		"many are run as one":              {job.RunOnce, 5*time.Hour + 10*time.Minute, []store.RunState{store.Succeeded}, 10 * time.Minute, true},
		"many are skipped as one":          {job.Skip, 310 * time.Minute, []store.RunState{store.Skipped}, 310 * time.Minute, true},
		"a skip spares one that's on time": {job.Skip, 5*time.Hour + time.Second, []store.RunState{store.Succeeded, store.Skipped}, time.Second, true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newRig(t)
			j, then := f.put(spec(shop, "hourly", job.Timing{Every: time.Hour, Misfire: c.misfire})), time.Now().Truncate(time.Millisecond)
			f.change(j, func(j *store.Job) { j.NextAt, j.TimedAt = then.Add(-c.late), then.Add(-c.late-time.Hour) })
			kind := f.kind(1, done)
			kind.Missed = alert.ScanMissed
			f.start("a", kind)
			f.await(j, c.states[0])
			f.tick()
			var states []store.RunState
			for _, run := range f.runs(j) {
				states = append(states, run.State)
			}
			require.Equal(t, c.states, states)
			require.Equal(t, c.lastLate, then.Sub(f.runs(j)[0].FireAt))
			_, raised := f.conditions(f.node("watch", kind))[alert.ScanMissed]
			require.Equal(t, c.alerts, raised)

			f.change(j, func(j *store.Job) { j.LateAt = j.LateAt.Add(-time.Hour) })
			require.Empty(t, f.conditions(f.idle))
		})
	}
}

func TestAJobMayRemoveItself(t *testing.T) {
	f := newRig(t)
	proceed, after := make(chan struct{}), make(chan error, 1)
	f.start("a", f.kind(1, func(ctx context.Context, firing job.Firing) (job.Step, error) {
		<-proceed
		after <- errors.Join(f.idle.Remove(ctx, firing.Ref), f.idle.Remove(ctx, firing.Ref), ctx.Err())
		return job.Step{Cursor: "more"}, nil
	}))
	j := f.put(spec(shop, "once", now()))
	close(proceed)
	require.NoError(t, <-after)
	f.until("it is gone", func() bool {
		_, err := store.FindRef(t.Context(), f.db, j.Ref)
		return errors.Is(err, db.ErrNoRows)
	})
	require.Empty(t, f.runs(j))
	require.Len(t, f.startedPages(), 1)
}
