package schedule

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/timing"
)

const (
	// A service may ask for a shorter interval than a person.
	minServiceInterval = time.Second
	maxArgumentBytes   = 4096
	maxNameLength      = 200
)

var (
	errArgument = problem.Define(problem.Invalid, "invalid_argument",
		"what the job works on cannot be read, or is longer than %d bytes", "任务的参数无法解析，或超过了 %d 字节")
	errNever = problem.Define(problem.Invalid, "never_fires", "with this timing the job would never run", "按此时间设置，任务永远不会执行")
)

// Put implements job.Scheduler.Put. A time in the past is a late firing, and a time that has fired does not fire again.
func (s *Service) Put(ctx context.Context, spec job.Spec) error { return s.put(ctx, spec, true) }

// Ensure implements job.Scheduler.Ensure.
func (s *Service) Ensure(ctx context.Context, spec job.Spec) error { return s.put(ctx, spec, false) }

func (s *Service) put(ctx context.Context, spec job.Spec, replace bool) (err error) {
	spec, err = normalize(spec)
	if err != nil {
		return err
	}
	spec.Name = fmt.Sprintf("%.*s", maxNameLength, spec.Name)
	found, err := store.FindRef(ctx, s.deps.DB, spec.Ref)
	if err == nil && !found.Removed && (!replace || sameSpec(found.Spec, spec)) {
		return nil // A repeat costs no commit.
	}
	return s.write(ctx, func(tx *db.Tx, now time.Time) error {
		created := store.Job{ID: ident.New(), Spec: spec, Paused: spec.StartsPaused, CreatedAt: now}
		if err := applyTiming(ctx, tx, &created, now, minServiceInterval); err != nil {
			return err
		}
		if err := store.AddJob(ctx, tx, created); err != nil {
			return err
		}
		j, err := store.LockRef(ctx, tx, spec.Ref)
		if err != nil {
			return err
		}
		if j.ID == created.ID || !replace && !j.Removed { // The job is new, or is to be kept as it is.
			return nil
		}
		if j.Removed {
			j.Paused = created.Paused
		}
		changed := j.Removed || j.Timing != spec.Timing
		j.Spec = spec
		j.Removed = false
		if changed {
			if err := applyTiming(ctx, tx, &j, now, minServiceInterval); err != nil {
				return err
			}
		}
		return store.SaveJobs(ctx, tx, j)
	})
}

// Remove implements job.Scheduler.Remove. A page in progress is left to end, and no other follows it.
func (s *Service) Remove(ctx context.Context, ref job.Ref) error {
	if _, err := store.FindRef(ctx, s.deps.DB, ref); err != nil { // A repeat costs no commit.
		return db.OrElse(err, nil)
	}
	return s.deps.DB.Write(ctx, func(tx *db.Tx) error {
		j, err := store.LockRef(ctx, tx, ref)
		if err != nil {
			return db.OrElse(err, nil)
		}
		if j.Lease.Token == 0 {
			return store.DeleteJob(ctx, tx, j)
		}
		j.Removed = true // The runner deletes the row when the page ends.
		j.AskedAt = time.Time{}
		return store.SaveJobs(ctx, tx, j)
	})
}

// ListByKind implements job.Scheduler.List.
func (s *Service) ListByKind(ctx context.Context, merchant ident.Merchant, kind string) ([]job.Listed, error) {
	jobs, err := store.ListJobs(ctx, s.deps.DB, merchant, kind, math.MaxInt64, math.MaxInt32)
	return xslices.Map(jobs, func(j store.Job) job.Listed { return job.Listed{ID: j.ID, Name: j.Name, Argument: j.Argument} }), err
}

func normalize(spec job.Spec) (job.Spec, error) {
	spec.Timing = timing.Normalize(spec.Timing)
	if len(spec.Argument) == 0 || string(spec.Argument) == "null" {
		spec.Argument = json.RawMessage("{}")
	}
	stored, err := json.Marshal(spec.Argument)
	if err != nil || len(stored) > maxArgumentBytes || stored[0] != '{' {
		return spec, errArgument.New(maxArgumentBytes).At("argument").WithHint("give a JSON object")
	}
	spec.Argument = stored
	return spec, nil
}

func sameSpec(a, b job.Spec) bool {
	return a.Name == b.Name && a.Timing == b.Timing && bytes.Equal(a.Argument, b.Argument)
}

// applyTiming validates a job's timing, and sets its next firing, counting from now.
func applyTiming(ctx context.Context, q db.Querier, j *store.Job, now time.Time, minInterval time.Duration) error {
	j.TimedAt = now
	plan, err := planOf(ctx, q, *j, minInterval)
	if err != nil {
		return err
	}
	j.NextAt = j.At
	if j.At.IsZero() {
		j.NextAt = plan.Next(now)
	}
	if j.NextAt.IsZero() {
		return errNever.New().At("timing")
	}
	if j.Paused {
		j.NextAt = time.Time{}
	}
	return nil
}

func planOf(ctx context.Context, q db.Querier, j store.Job, minInterval time.Duration) (_ timing.Plan, err error) {
	var calendar timing.Calendar
	if j.WorkingDays {
		calendar, err = store.Calendar(ctx, q)
		if err != nil {
			return timing.Plan{}, err
		}
	}
	return timing.Parse(j.Timing, j.TimedAt, minInterval, calendar)
}
