package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// DayMillis is the length of a block of runs in the search index.
const DayMillis = int64(24 * time.Hour / time.Millisecond)

// rangeOf returns a run's position in the search index. The index tracks each job's runs separately.
func rangeOf(run Run) indexer.Range {
	at := db.Millis(run.FireAt)
	return indexer.Range{Key: indexer.Key{Group: run.Job, Block: at / DayMillis}, Owner: run.Job, First: at, Last: at}
}

// RunsBetween returns the runs of a job that fired between two times, both included.
func RunsBetween(ctx context.Context, q db.Querier, job ident.ID, firstMillis, lastMillis int64) ([]Run, error) {
	return runTable.All(ctx, q, "WHERE job_id = ? AND fire_at BETWEEN ? AND ?", job, firstMillis, lastMillis)
}

// RunsOf returns a job's runs with the given IDs, the latest firing first.
func RunsOf(ctx context.Context, q db.Querier, of Job, ids []ident.ID) ([]Run, error) {
	list, args := db.In(ids, of.ID)
	return runTable.All(ctx, q, "WHERE job_id = ? AND id IN "+list+" ORDER BY fire_at DESC", args...)
}

// FirstFiring returns when a job's oldest run fired, in milliseconds, or 0.
func FirstFiring(ctx context.Context, q db.Querier, of Job) (int64, error) {
	return db.Get[int64](ctx, q, "SELECT COALESCE(MIN(fire_at), 0) FROM job_runs WHERE job_id = ?", of.ID)
}

// RunRanges returns a range for each day since a time on which one of the given jobs has a run.
func RunRanges(ctx context.Context, q db.Querier, jobs []ident.ID, since time.Time) ([]indexer.Range, error) {
	list, args := db.In(jobs, DayMillis, db.Millis(since))
	ranges, err := db.All(ctx, q, func(r *indexer.Range) []any { return []any{&r.Group, &r.First} },
		"SELECT DISTINCT job_id, fire_at - fire_at % ? FROM job_runs WHERE fire_at >= ? AND job_id IN "+list, args...)
	for i, r := range ranges {
		ranges[i].Owner = r.Group
		ranges[i].Block = r.First / DayMillis
		ranges[i].Last = r.First + DayMillis - 1
	}
	return ranges, err
}
