package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
)

// claimDue fills the free workers of the kinds that have jobs due, or of which a page has just ended.
func (r *round) claimDue(ctx context.Context, touched []ident.ID) error {
	kinds := maps.Clone(r.due)
	freed := map[ident.ID]bool{} // The jobs whose workers become free when this round commits.
	for _, id := range touched {
		if _, renewed := r.renewed[id]; !renewed && r.active[id].outcome != nil {
			kinds[r.active[id].job.Kind] = true
			freed[id] = true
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
		r.more[name] = false
		if !heldSince.IsZero() { // Nothing fires after a restore, until the operator releases the jobs.
			continue
		}
		due, err := r.lockDue(ctx, r.Kinds[name], freed)
		if err != nil {
			return fmt.Errorf("lock due jobs: %w", err)
		}
		if err := r.claimAll(ctx, due); err != nil {
			return fmt.Errorf("claim due jobs: %w", err)
		}
	}
	return nil
}

// maxWorkersPerMerchant is how many of a kind's workers one merchant may have. The rest are kept for other merchants.
func maxWorkersPerMerchant(kind job.Kind) int {
	if kind.Platform {
		return kind.Workers
	}
	return max(1, kind.Workers-max(1, kind.Workers/4))
}

// lockDue locks as many due jobs as the kind has free workers, within each merchant's limit.
func (r *round) lockDue(ctx context.Context, kind job.Kind, freed map[ident.ID]bool) ([]store.Job, error) {
	var (
		running []ident.ID
		full    []ident.Merchant // The merchants that are at their limit.
	)
	busy := map[ident.Merchant]int{}
	for id, run := range r.active {
		if run.job.Kind != kind.Name || freed[id] {
			continue
		}
		running = append(running, id)
		busy[run.job.Merchant]++
		if busy[run.job.Merchant] == maxWorkersPerMerchant(kind) {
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
		over := busy[j.Merchant] > maxWorkersPerMerchant(kind)
		if over && r.more[kind.Name] { // The next query excludes this merchant, and may find other merchants' jobs.
			r.again = true
		}
		return over
	}), err
}

// claimAll starts or resumes a run for each of the locked jobs.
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
		case j.Removed: // The node that was running the job died before it could delete the row.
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
		if c.job.LastRun != c.run.ID { // The job already has a run for this firing.
			c.end(store.Skipped, r.now)
		} else if c.job.Run == 0 {
			r.finished = append(r.finished, c)
		}
		jobs[i] = c.job
		if c.job.Lease.Token != 0 {
			r.claimed[c.job.ID] = c
		} else {
			// The run ended without using its worker, which can take another job.
			r.again = true
			r.more[c.job.Kind] = true
		}
	}
	return errors.Join(store.SaveJobs(ctx, r.tx, jobs...), store.SaveRuns(ctx, r.tx, r.Index, resumed...))
}
