package schedule

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
)

var errRestored = problem.Define(problem.Conflict, "firing_skipped",
	"it may have run after the backup or the copy that is now in use was made", "它可能已在当前所用的备份或副本生成之后执行过")

// Restored holds every job until Release. A job that was running in the backup, or has come due since, may already have
// run, so that firing is skipped. A fixed job is left alone, because the service that owns it handles the restore.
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
			run.State, run.EndedAt = store.Skipped, now
			run.Problem = errRestored.New()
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

// SkipMissed skips the due firings of recurring campaigns when the data is an old copy, since the original may have sent
// them. It ignores jobs created after the given ID was made.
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
	j.NextAt = plan.Next(now)
	if len(added) > 0 {
		j.LastRun = added[0]
	}
	return err
}

// HeldSince returns when a restore put the jobs on hold, or zero if they are not held.
func (s *Service) HeldSince(ctx context.Context) (time.Time, error) {
	return store.HeldSince(ctx, s.deps.DB)
}

// Release lets jobs fire again.
func (s *Service) Release(ctx context.Context) error {
	defer s.wake.Notify()
	return store.Release(ctx, s.deps.DB)
}
