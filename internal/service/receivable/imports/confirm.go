package imports

import (
	"cmp"
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// needsRehearsal reports whether a file must be gone through before any of it is stored.
func (r *run) needsRehearsal(f *file) bool {
	o := r.job.Options
	return o.DryRun || !o.Confirm && (o.Snapshot || f.differences != nil)
}

// rehearse counts what a file would do. It reports that for a dry run, and otherwise refuses a file that needs confirming.
func (r *run) rehearse(ctx context.Context, f *file) error {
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
	var unsafe []*problem.Problem
	if err == nil && r.job.Options.Snapshot {
		unsafe, err = r.judgeSnapshot(ctx, &counts, found)
	}
	if err != nil {
		return err
	}
	if !r.job.Options.Confirm {
		for _, reason := range slices.Concat(unsafe, f.differences) {
			counts.AddUnsafe(reason.WithHint("confirm=true goes ahead"))
		}
	}
	switch {
	case r.job.Options.DryRun:
		return r.report(ctx, counts, found.rejects)
	case counts.Unsafe != nil:
		return cmp.Or[error](r.report(ctx, unstored(counts), found.rejects), counts.Unsafe)
	}
	return nil
}

// unstored keeps what a rehearsal has learnt of a file, and none of what it would have stored.
func unstored(counts store.ImportProgress) store.ImportProgress {
	counts.Created, counts.Updated, counts.Duplicates, counts.NotOwed, counts.Closed, counts.ClosedNumbers = 0, 0, 0, 0, 0, nil
	return counts
}
