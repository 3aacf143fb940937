package schedule

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
)

const jobsPerCommit = 200

// Pause stops a job from firing. A run that has started continues to its end.
func (s *Service) Pause(ctx context.Context, merchant ident.Merchant, id ident.ID) (Job, error) {
	return s.update(ctx, merchant, id, func(_ *db.Tx, j *store.Job, _ time.Time) error {
		j.Paused = true
		j.NextAt, j.AskedAt = time.Time{}, time.Time{}
		return nil
	})
}

// Resume lets a paused job fire again. The firings that fell in the pause are dropped.
func (s *Service) Resume(ctx context.Context, merchant ident.Merchant, id ident.ID) (Job, error) {
	return s.update(ctx, merchant, id, func(tx *db.Tx, j *store.Job, now time.Time) error {
		if !j.Paused {
			return nil
		}
		j.Paused = false
		j.TimedAt = now
		plan, err := planOf(ctx, tx, *j, 0)
		if err != nil {
			return err
		}
		j.NextAt = plan.Next(now)
		return nil
	})
}

// RunNow requests an extra run, even of a paused job. The run starts after any run in progress, and repeating the request
// before then adds no other.
func (s *Service) RunNow(ctx context.Context, merchant ident.Merchant, id ident.ID) (Job, error) {
	return s.update(ctx, merchant, id, func(tx *db.Tx, j *store.Job, now time.Time) error {
		held, err := store.HeldSince(ctx, tx)
		if err != nil {
			return err
		}
		if !held.IsZero() {
			return errHeld.New()
		}
		if j.AskedAt.IsZero() {
			j.AskedAt, j.AskedIn = now, trace.ID(ctx)
		}
		return nil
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

// update applies a person's change to a job under its row's lock. It refuses a fixed job.
func (s *Service) update(ctx context.Context, merchant ident.Merchant, id ident.ID, change func(*db.Tx, *store.Job, time.Time) error) (Job, error) {
	var j store.Job
	err := s.write(ctx, func(tx *db.Tx, now time.Time) (err error) {
		j, err = store.LockJob(ctx, tx, merchant, id)
		if err != nil {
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
	return s.present(ctx, j)
}

// eachJob calls visit for every job of every merchant, under the row's lock.
func (s *Service) eachJob(ctx context.Context, visit func(tx *db.Tx, j store.Job, now time.Time) error) error {
	for after := ident.ID(0); ; {
		ids, err := store.JobIDs(ctx, s.deps.DB, after, jobsPerCommit)
		if err != nil || len(ids) == 0 {
			return err
		}
		after = ids[len(ids)-1]
		err = s.write(ctx, func(tx *db.Tx, now time.Time) error {
			jobs, err := store.LockJobs(ctx, tx, ids)
			if err != nil {
				return err
			}
			for _, j := range jobs {
				if err := visit(tx, j, now); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
}
