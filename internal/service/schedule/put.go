package schedule

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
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
	leastServiceInterval = time.Second
	longestArgument      = 4096
	longestName          = 200
)

var (
	errArgument = problem.Define(problem.Invalid, "invalid_argument",
		"what the job works on cannot be read, or is longer than %d bytes", "任务的参数无法解析，或超过了 %d 字节")
	errNever = problem.Define(problem.Invalid, "never_fires", "with this timing the job would never run", "按此时间设置，任务永远不会执行")
)

// Put is job.Scheduler's. A time in the past is a late firing, and a time that has fired does not fire again.
func (s *Service) Put(ctx context.Context, spec job.Spec) error { return s.put(ctx, spec, true) }

// Ensure is job.Scheduler's.
func (s *Service) Ensure(ctx context.Context, spec job.Spec) error { return s.put(ctx, spec, false) }

func (s *Service) put(ctx context.Context, spec job.Spec, replace bool) (err error) {
	if spec, err = tidy(spec); err != nil {
		return err
	}
	spec.Name = fmt.Sprintf("%.*s", longestName, spec.Name)
	if found, err := store.FindRef(ctx, s.deps.DB, spec.Ref); err == nil && !found.Removed && (!replace || same(found.Spec, spec)) {
		return nil // A repeat costs no commit.
	}
	return s.write(ctx, func(tx *db.Tx, now time.Time) error {
		made := store.Job{ID: ident.New(), Spec: spec, Paused: spec.StartsPaused, CreatedAt: now}
		if err := retime(ctx, tx, &made, now, leastServiceInterval); err != nil {
			return err
		}
		if err := store.AddJob(ctx, tx, made); err != nil {
			return err
		}
		j, err := store.LockRef(ctx, tx, spec.Ref)
		if err != nil || j.ID == made.ID || !replace && !j.Removed {
			return err
		}
		if j.Removed {
			j.Paused = made.Paused
		}
		changed := j.Removed || j.Timing != spec.Timing
		if j.Spec, j.Removed = spec, false; changed {
			if err := retime(ctx, tx, &j, now, leastServiceInterval); err != nil {
				return err
			}
		}
		return store.SaveJobs(ctx, tx, j)
	})
}

// Remove is job.Scheduler's. A page in progress is left to end, and no other follows it.
func (s *Service) Remove(ctx context.Context, ref job.Ref) error {
	_, err := store.FindRef(ctx, s.deps.DB, ref)
	if err == nil {
		err = s.deps.DB.Write(ctx, func(tx *db.Tx) error {
			j, err := store.LockRef(ctx, tx, ref)
			if err != nil {
				return err
			}
			return remove(ctx, tx, j)
		})
	}
	if errors.Is(err, db.ErrNoRows) {
		return nil
	}
	return err
}

// Listed is job.Scheduler's List.
func (s *Service) Listed(ctx context.Context, merchant ident.Merchant, kind string) ([]job.Listed, error) {
	jobs, err := store.ListJobs(ctx, s.deps.DB, merchant, kind, math.MaxInt64, math.MaxInt32)
	return xslices.Map(jobs, func(j store.Job) job.Listed { return job.Listed{ID: j.ID, Name: j.Name, Argument: j.Argument} }), err
}

func remove(ctx context.Context, tx *db.Tx, j store.Job) error {
	if j.Lease == 0 {
		return store.DeleteJob(ctx, tx, j)
	}
	j.Removed, j.AskedAt = true, time.Time{}
	return store.SaveJobs(ctx, tx, j)
}

func tidy(spec job.Spec) (job.Spec, error) {
	spec.Timing = timing.Tidy(spec.Timing)
	if len(spec.Argument) == 0 || string(spec.Argument) == "null" {
		spec.Argument = json.RawMessage("{}")
	}
	stored, err := json.Marshal(spec.Argument)
	if err != nil || len(stored) > longestArgument || stored[0] != '{' {
		return spec, errArgument.New(longestArgument).At("argument").WithHint("give a JSON object")
	}
	spec.Argument = stored
	return spec, nil
}

func same(a, b job.Spec) bool {
	return a.Name == b.Name && a.Timing == b.Timing && bytes.Equal(a.Argument, b.Argument)
}

// retime checks a job's timing, and starts it from now.
func retime(ctx context.Context, q db.Querier, j *store.Job, now time.Time, least time.Duration) error {
	j.TimedAt = now
	plan, err := planOf(ctx, q, *j, least)
	if err != nil {
		return err
	}
	if j.NextAt = j.At; j.At.IsZero() {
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

func planOf(ctx context.Context, q db.Querier, j store.Job, least time.Duration) (_ timing.Plan, err error) {
	var calendar timing.Calendar
	if j.WorkingDays {
		if calendar, err = store.Calendar(ctx, q); err != nil {
			return timing.Plan{}, err
		}
	}
	return timing.Read(j.Timing, j.TimedAt, least, calendar)
}
