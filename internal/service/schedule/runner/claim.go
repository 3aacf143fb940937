package runner

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
)

// claimDue fills the free workers of the kinds that have jobs due, or of which a page has just ended.
func (r *round) claimDue(ctx context.Context, touched []ident.ID) error {
	kinds, freed := maps.Clone(r.due), map[ident.ID]bool{}
	for _, id := range touched {
		if _, kept := r.kept[id]; !kept && r.held[id].outcome != nil {
			kinds[r.held[id].job.Kind], freed[id] = true, true
		}
	}
	if len(kinds) == 0 {
		return nil
	}
	heldSince, err := store.HeldSince(ctx, r.tx)
	if err != nil {
		return err
	}
	for name := range kinds {
		if r.more[name] = false; !heldSince.IsZero() {
			continue
		}
		due, err := r.lockDue(ctx, r.Kinds[name], freed)
		if err != nil {
			return err
		}
		if err := r.claimAll(ctx, due); err != nil {
			return err
		}
	}
	return nil
}

// share is how many of a kind's workers one merchant may have. The rest are kept for the others.
func share(kind job.Kind) int {
	if kind.Platform {
		return kind.Workers
	}
	return max(1, kind.Workers-max(1, kind.Workers/4))
}

func (r *round) lockDue(ctx context.Context, kind job.Kind, freed map[ident.ID]bool) ([]store.Job, error) {
	var (
		running []ident.ID
		full    []ident.Merchant
	)
	busy := map[ident.Merchant]int{}
	for id, run := range r.held {
		if run.job.Kind != kind.Name || freed[id] {
			continue
		}
		running = append(running, id)
		if busy[run.job.Merchant]++; busy[run.job.Merchant] == share(kind) {
			full = append(full, run.job.Merchant)
		}
	}
	free := kind.Workers - len(running)
	if free == 0 {
		r.more[kind.Name] = true
		return nil, nil
	}
	due, err := store.LockDue(ctx, r.tx, kind.Name, r.now, running, full, free)
	r.more[kind.Name] = len(due) == free || len(full) > 0
	return slices.DeleteFunc(due, func(j store.Job) bool {
		busy[j.Merchant]++
		over := busy[j.Merchant] > share(kind)
		r.again = r.again || over && r.more[kind.Name]
		return over
	}), err
}

func (r *round) claimAll(ctx context.Context, due []store.Job) error {
	unfinished, err := store.LastRuns(ctx, r.tx, slices.DeleteFunc(slices.Clone(due), func(j store.Job) bool { return j.Run == 0 })...)
	if err != nil {
		return err
	}
	var (
		claims         []claim
		fresh, resumed []store.Run
	)
	for _, j := range due {
		c := claim{j, unfinished[j.ID]}
		switch {
		case j.Removed: // Its node died before it could delete it.
			if err := store.DeleteJob(ctx, r.tx, j); err != nil {
				return err
			}
			r.again = true
			continue
		case j.Run != 0:
			r.resume(&c)
			resumed = append(resumed, c.run)
		default:
			if err := r.fire(ctx, &c); err != nil {
				return err
			}
			fresh = append(fresh, c.run)
		}
		claims = append(claims, c)
	}
	added, err := store.AddRuns(ctx, r.tx, r.Index, fresh...)
	if err != nil {
		return err
	}
	jobs := make([]store.Job, len(claims))
	for i, c := range claims {
		if slices.Contains(added, c.run.ID) {
			c.job.LastRun = c.run.ID
		}
		if c.job.LastRun != c.run.ID { // This firing has had its run.
			c.end(store.Skipped, r.now)
		} else if c.job.Run == 0 {
			r.over = append(r.over, c)
		}
		if jobs[i] = c.job; c.job.Lease != 0 {
			r.claimed[c.job.ID] = c
		} else {
			r.again, r.more[c.job.Kind] = true, true
		}
	}
	return errors.Join(store.SaveJobs(ctx, r.tx, jobs...), store.SaveRuns(ctx, r.tx, r.Index, resumed...))
}
