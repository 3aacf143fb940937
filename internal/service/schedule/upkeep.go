package schedule

import (
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
)

const (
	jobsPerCommit = 200
	runsPerCommit = 1000
)

var errRestored = problem.Define(problem.Conflict, "firing_skipped",
	"it may have run after the backup or the copy that is now in use was made", "它可能已在当前所用的备份或副本生成之后执行过")

// Restored holds every job until Release. What was running or has come due since the backup may have run, so it is
// skipped. A fixed job is left alone, since the thing that it follows has its own part in a restore.
func (s *Service) Restored(ctx context.Context) error {
	if err := s.write(ctx, func(tx *db.Tx, now time.Time) error { return store.Hold(ctx, tx, now) }); err != nil {
		return err
	}
	return s.eachJob(ctx, func(tx *db.Tx, j store.Job, now time.Time) error {
		if s.kinds[j.Kind].Fixed {
			return nil
		}
		if j.Removed {
			return store.DeleteJob(ctx, tx, j)
		}
		last, err := store.LastRuns(ctx, tx, j)
		if err != nil {
			return err
		}
		if run := last[j.ID]; j.Run != 0 {
			run.State, run.EndedAt, run.Problem = store.Skipped, now, errRestored.New()
			if err := store.SaveRuns(ctx, tx, s.deps.Index, run); err != nil {
				return err
			}
		}
		j.Run = 0
		j.Lease = lease.State{}
		j.AskedAt = time.Time{}
		if !j.NextAt.IsZero() && j.NextAt.Before(now) {
			if err := s.skipRestored(ctx, tx, &j, now); err != nil {
				return err
			}
		}
		return store.SaveJobs(ctx, tx, j)
	})
}

// SkipMissed skips the firings that have come due of an old copy's jobs: those that repeat a campaign, made before an ID was.
func (s *Service) SkipMissed(ctx context.Context, before ident.ID) error {
	return s.eachJob(ctx, func(tx *db.Tx, j store.Job, now time.Time) error {
		if kind := s.kinds[j.Kind]; !sendsCampaigns(kind) || kind.Fixed {
			return nil
		}
		if j.ID > before || j.Removed || j.Run != 0 || j.NextAt.IsZero() || j.NextAt.After(now) {
			return nil
		}
		if err := s.skipRestored(ctx, tx, &j, now); err != nil {
			return err
		}
		return store.SaveJobs(ctx, tx, j)
	})
}

func (s *Service) skipRestored(ctx context.Context, tx *db.Tx, j *store.Job, now time.Time) error {
	plan, err := planOf(ctx, tx, *j, 0)
	if err != nil {
		return err
	}
	added, err := store.AddRuns(ctx, tx, s.deps.Index, store.Run{
		ID: ident.New(), Job: j.ID, FireAt: j.NextAt, State: store.Skipped, Node: s.deps.Node, StartedAt: now, EndedAt: now,
		Problem: errRestored.New(),
	})
	if j.NextAt = plan.Next(now); len(added) > 0 {
		j.LastRun = added[0]
	}
	return err
}

// HeldSince is zero unless jobs are held after a restore.
func (s *Service) HeldSince(ctx context.Context) (time.Time, error) {
	return store.HeldSince(ctx, s.deps.DB)
}

// Release lets jobs fire again.
func (s *Service) Release(ctx context.Context) error {
	defer s.wake.Notify()
	return store.Release(ctx, s.deps.DB)
}

// Prune deletes some of the runs that are older than age, and reports whether there are more. A job keeps its latest.
func (s *Service) Prune(ctx context.Context, age time.Duration) (more bool, err error) {
	now, err := s.deps.DB.Now(ctx)
	if err != nil {
		return false, err
	}
	old, err := store.OldRuns(ctx, s.deps.DB, now.Add(-age), runsPerCommit)
	if err == nil {
		err = s.archiveRuns(ctx, old)
	}
	if err != nil {
		return false, err
	}
	return len(old) == runsPerCommit, errors.Join(store.DeleteRuns(ctx, s.deps.DB, old), store.DeleteOldHeartbeats(ctx, s.deps.DB, now.Add(-age-s.deps.Config.HeartbeatTimeout)))
}

// eachJob visits every job of every merchant, locked.
func (s *Service) eachJob(ctx context.Context, visit func(tx *db.Tx, j store.Job, now time.Time) error) error {
	for after := ident.ID(0); ; {
		ids, err := store.JobIDs(ctx, s.deps.DB, after, jobsPerCommit)
		if err != nil || len(ids) == 0 {
			return err
		}
		after = ids[len(ids)-1]
		err = s.write(ctx, func(tx *db.Tx, now time.Time) error {
			jobs, err := store.LockJobs(ctx, tx, ids)
			for i := 0; i < len(jobs) && err == nil; i++ {
				err = visit(tx, jobs[i], now)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
}
