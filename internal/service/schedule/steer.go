package schedule

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
)

// Pause stops a job from firing. A run that has started goes on to its end.
func (s *Service) Pause(ctx context.Context, merchant ident.Merchant, id ident.ID) (Job, error) {
	return s.steer(ctx, merchant, id, func(_ *db.Tx, j *store.Job, _ time.Time) error {
		j.Paused, j.NextAt, j.AskedAt = true, time.Time{}, time.Time{}
		return nil
	})
}

// Resume goes on from now: what would have fired during the pause is not made up for.
func (s *Service) Resume(ctx context.Context, merchant ident.Merchant, id ident.ID) (Job, error) {
	return s.steer(ctx, merchant, id, func(tx *db.Tx, j *store.Job, now time.Time) error {
		if !j.Paused {
			return nil
		}
		j.Paused, j.TimedAt = false, now
		plan, err := planOf(ctx, tx, *j, 0)
		if err == nil {
			j.NextAt = plan.Next(now)
		}
		return err
	})
}

// RunNow asks for one more run, also of a paused job. It follows a run in progress, and asking again before it starts adds none.
func (s *Service) RunNow(ctx context.Context, merchant ident.Merchant, id ident.ID) (Job, error) {
	return s.steer(ctx, merchant, id, func(tx *db.Tx, j *store.Job, now time.Time) error {
		held, err := store.HeldSince(ctx, tx)
		if !held.IsZero() {
			return errHeld.New()
		}
		if j.AskedAt.IsZero() {
			j.AskedAt, j.AskedIn = now, trace.ID(ctx)
		}
		return err
	})
}

// Delete deletes a job that a person added, with its history, and returns it as it was.
func (s *Service) Delete(ctx context.Context, merchant ident.Merchant, id ident.ID) (Job, error) {
	j, err := s.Get(ctx, merchant, id)
	switch kind := s.kinds[j.Kind]; {
	case err != nil:
		return Job{}, err
	case kind.Fixed:
		return Job{}, errFixed.New()
	case !kind.Addable:
		return Job{}, errStanding.New()
	}
	return j, s.Remove(ctx, j.Ref)
}

func (s *Service) steer(ctx context.Context, merchant ident.Merchant, id ident.ID, change func(*db.Tx, *store.Job, time.Time) error) (Job, error) {
	var j store.Job
	err := s.write(ctx, func(tx *db.Tx, now time.Time) (err error) {
		if j, err = store.LockJob(ctx, tx, merchant, id); err != nil {
			return db.OrElse(err, errNotFound.New())
		}
		if s.kinds[j.Kind].Fixed {
			return errFixed.New()
		}
		if err := change(tx, &j, now); err != nil {
			return err
		}
		return store.SaveJobs(ctx, tx, j)
	})
	if err != nil {
		return Job{}, err
	}
	return s.showOne(ctx, j)
}
