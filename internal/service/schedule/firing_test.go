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

func (r *rig) pagesOf(j store.Job) []job.Firing {
	return slices.DeleteFunc(r.seen(), func(firing job.Firing) bool { return firing.Ref != j.Ref })
}

func TestASendDueInAMinuteFiresOnceHoweverOftenTheSchedulerTicks(t *testing.T) {
	r := newRig(t)
	r.start("a", r.kind(4, done))
	r.start("b", r.kind(4, done))
	send := spec(shop, "send", job.Timing{At: time.Now().Add(time.Minute)})
	send.Argument = json.RawMessage(`{"campaign_id": "x"}`)
	j := r.put(send)
	for range 5 {
		r.tick()
	}
	require.Empty(t, r.pagesOf(j))

	send.At = time.Now().Add(50 * time.Millisecond)
	r.put(send)
	run := r.await(j, store.Succeeded)[0]
	for range 5 {
		r.put(spec(shop, "send", job.Timing{At: time.Now().Add(time.Hour)}))
		r.put(send)
		r.tick()
	}
	require.Len(t, r.runs(j), 1)
	require.Len(t, r.pagesOf(j), 1)
	require.JSONEq(t, string(send.Argument), string(r.pagesOf(j)[0].Argument))
	require.Contains(t, []string{"a", "b"}, run.Node)
	require.False(t, run.StartedAt.Before(run.FireAt))
	require.Empty(t, r.troubles(r.idle))
}

func TestAPutWakesItsNode(t *testing.T) {
	r := newRig(t)
	r.pace.Poll, r.pace.Silence = time.Hour, time.Hour
	node := r.node("a", r.kind(1, done))
	r.run(node)
	for i := range 3 {
		require.NoError(t, node.Put(t.Context(), spec(shop, strconv.Itoa(i), job.Timing{At: time.Now().Add(30 * time.Millisecond)})))
		r.until("it has run", func() bool { return len(r.seen()) == i+1 })
	}
}

func TestEnsureKeepsWhatIsThere(t *testing.T) {
	r := newRig(t)
	j := r.put(spec(shop, "daily", job.Timing{Cron: "0 9 * * *"}))
	require.NoError(t, r.idle.Ensure(t.Context(), spec(shop, "daily", job.Timing{Every: time.Hour})))
	found, err := store.FindRef(t.Context(), r.db, j.Ref)
	require.NoError(t, err)
	require.Equal(t, j, found)
}

func TestPagesGoOnFromTheLastCursorAndAFailureIsRetriedOnce(t *testing.T) {
	r := newRig(t)
	var failed atomic.Bool
	r.start("a", r.kind(1, func(_ context.Context, firing job.Firing) (job.Step, error) {
		if firing.Cursor == "2" && !failed.Swap(true) {
			return job.Step{Cursor: "lost"}, errors.New("a hiccup")
		}
		return job.Step{Cursor: map[string]string{"": "1", "1": "2"}[firing.Cursor]}, nil
	}))
	run := r.await(r.put(spec(shop, "long", now())), store.Succeeded)[0]
	var cursors []string
	for _, page := range r.seen() {
		cursors = append(cursors, page.Cursor)
		require.Equal(t, run.ID, page.Run)
	}
	require.Equal(t, []string{"", "1", "2", "2"}, cursors)
	require.Equal(t, 1, run.Failures)
	require.Positive(t, run.Duration)
	require.Empty(t, r.troubles(r.idle))
}

func TestAMissingServiceUsesUpNoRetryAndMakesTheRunLate(t *testing.T) {
	r := newRig(t)
	r.start("a", r.kind(1, func(context.Context, job.Firing) (job.Step, error) {
		if len(r.seen()) <= 3 {
			return job.Step{}, &problem.Outage{Service: "campaign"}
		}
		return job.Step{}, nil
	}))
	require.Zero(t, r.await(r.put(spec(shop, "send", now())), store.Succeeded)[0].Failures)
	require.Greater(t, r.seen()[3].Late, r.seen()[0].Late)
}

func TestASecondFailureIsATroubleUntilARunSucceeds(t *testing.T) {
	refusal := problem.Define(problem.Conflict, "no_funds", "no funds", "余额不足")
	for code, fail := range map[string]func(context.Context) error{
		"no_funds":       func(context.Context) error { return refusal.New() },
		"internal_error": func(context.Context) error { panic("password=secret") },
		"job_timed_out":  func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
	} {
		t.Run(code, func(t *testing.T) {
			r := newRig(t)
			kind := r.kind(2, func(ctx context.Context, firing job.Firing) (job.Step, error) {
				if firing.Merchant == shop && len(r.seen()) <= 2 {
					return job.Step{}, fail(ctx)
				}
				return job.Step{}, nil
			})
			if code == "job_timed_out" {
				kind.PageLimit = 300 * time.Millisecond
			}
			r.start("a", kind)
			j := r.put(spec(shop, "bad", now()))
			require.Equal(t, code, r.await(j, store.Failed)[0].Problem.Code)
			r.tick()
			require.Len(t, r.pagesOf(j), 2)
			condition := r.troubles(r.idle)[alert.JobFailed]
			require.Equal(t, shop, condition.Merchant)
			require.Contains(t, condition.Text.Chinese, r.runs(j)[0].Problem.Chinese)
			require.NotContains(t, condition.Text.English, "secret")

			r.put(spec(shop, "bad", now()))
			r.await(j, store.Succeeded)
			require.Empty(t, r.troubles(r.idle))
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
		trouble  bool
	}{
		"under a minute is just run":       {job.Skip, 20 * time.Second, []store.RunState{store.Succeeded}, 20 * time.Second, false},
		"many are run as one":              {job.RunOnce, 5*time.Hour + 10*time.Minute, []store.RunState{store.Succeeded}, 10 * time.Minute, true},
		"many are skipped as one":          {job.Skip, 310 * time.Minute, []store.RunState{store.Skipped}, 310 * time.Minute, true},
		"a skip spares one that's on time": {job.Skip, 5*time.Hour + time.Second, []store.RunState{store.Succeeded, store.Skipped}, time.Second, true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			j, then := r.put(spec(shop, "hourly", job.Timing{Every: time.Hour, Misfire: c.misfire})), time.Now().Truncate(time.Millisecond)
			r.change(j, func(j *store.Job) { j.NextAt, j.TimedAt = then.Add(-c.late), then.Add(-c.late-time.Hour) })
			kind := r.kind(1, done)
			kind.Missed = alert.ScanMissed
			r.start("a", kind)
			r.await(j, c.states[0])
			r.tick()
			var states []store.RunState
			for _, run := range r.runs(j) {
				states = append(states, run.State)
			}
			require.Equal(t, c.states, states)
			require.Equal(t, c.lastLate, then.Sub(r.runs(j)[0].FireAt))
			_, raised := r.troubles(r.node("watch", kind))[alert.ScanMissed]
			require.Equal(t, c.trouble, raised)

			r.change(j, func(j *store.Job) { j.LateAt = j.LateAt.Add(-time.Hour) })
			require.Empty(t, r.troubles(r.idle))
		})
	}
}

func TestAJobMayRemoveItself(t *testing.T) {
	r := newRig(t)
	proceed, after := make(chan struct{}), make(chan error, 1)
	r.start("a", r.kind(1, func(ctx context.Context, firing job.Firing) (job.Step, error) {
		<-proceed
		after <- errors.Join(r.idle.Remove(ctx, firing.Ref), r.idle.Remove(ctx, firing.Ref), ctx.Err())
		return job.Step{Cursor: "more"}, nil
	}))
	j := r.put(spec(shop, "once", now()))
	close(proceed)
	require.NoError(t, <-after)
	r.until("it is gone", func() bool {
		_, err := store.FindRef(t.Context(), r.db, j.Ref)
		return errors.Is(err, db.ErrNoRows)
	})
	require.Empty(t, r.runs(j))
	require.Len(t, r.seen(), 1)
}
