package imports

import (
	"cmp"
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// needsSimulation reports whether the whole import must be simulated before any of it is stored.
func (r *run) needsSimulation(f *file) bool {
	o := r.job.Options
	return o.DryRun || !o.Confirm && (o.Snapshot || f.differences != nil)
}

// simulate counts what a file would do. It reports that for a dry run, and otherwise refuses a file that needs confirming.
func (r *run) simulate(ctx context.Context, f *file) error {
	counts, found := r.progress, outcome{rejects: importing.NewRejects()}
	defer found.rejects.Close()
	err := r.eachBatch(f, 0, func(b batch, _ int) error {
		p, err := r.plan(ctx, r.db, f, b)
		if err != nil {
			return err
		}
		p.addTo(&counts)
		return found.add(p)
	})
	if err != nil {
		return err
	}
	var unsafe []*problem.Problem
	if r.job.Options.Snapshot {
		unsafe, err = r.checkSnapshot(ctx, &counts, found)
		if err != nil {
			return err
		}
	}
	if !r.job.Options.Confirm {
		for _, reason := range slices.Concat(unsafe, f.differences) {
			counts.AddUnsafe(reason.WithHint("confirm=true goes ahead"))
		}
	}
	switch {
	case r.job.Options.DryRun:
		return r.saveReport(ctx, counts, found.rejects)
	case counts.Unsafe != nil:
		return cmp.Or[error](r.saveReport(ctx, withoutStoredCounts(counts), found.rejects), counts.Unsafe)
	}
	return nil
}

// withoutStoredCounts clears the counts of what a refused file would have stored, and keeps the findings about the file.
func withoutStoredCounts(counts store.ImportProgress) store.ImportProgress {
	counts.Created, counts.Updated, counts.Duplicates, counts.NotOwed = 0, 0, 0, 0
	counts.Closed, counts.ClosedNumbers = 0, nil
	return counts
}
