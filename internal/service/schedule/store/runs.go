package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
)

// RunState is the state of a run.
type RunState string

// The states. A run that is waiting has started, and waits for its retry or for a node to continue it.
const (
	Running   RunState = "running"
	Waiting   RunState = "waiting"
	Succeeded RunState = "succeeded"
	Failed    RunState = "failed"
	Skipped   RunState = "skipped"
)

// Run is the execution of one firing of a job.
type Run struct {
	ID, Job ident.ID
	FireAt  time.Time
	ByHand  bool
	State   RunState
	// Node is the last node that ran it.
	Node                string
	Failures, Takeovers int
	Cursor              string
	StartedAt, EndedAt  time.Time
	// Duration is the time spent in its pages.
	Duration time.Duration
	// Problem is its last failure, or why it was skipped.
	Problem *problem.Problem
	TraceID string
}

var runTable = db.NewMapping("job_runs", []string{"id", "job_id", "fire_at", "by_hand"}, func(r *Run, column db.Bind) {
	column("id", &r.ID)
	column("job_id", &r.Job)
	column("fire_at", db.Time(&r.FireAt))
	column("by_hand", &r.ByHand)
	column("state", &r.State)
	column("node", &r.Node)
	column("failures", &r.Failures)
	column("takeovers", &r.Takeovers)
	column("page_cursor", &r.Cursor)
	column("started_at", db.Time(&r.StartedAt))
	column("ended_at", db.Time(&r.EndedAt))
	column("duration_ns", &r.Duration)
	column("problem", db.JSON(&r.Problem))
	column("trace_id", &r.TraceID)
})

// AddRuns stores runs, and returns the IDs of those that it added. It skips a run if its job already has one with the
// same fire time, which is what makes each firing run once.
func AddRuns(ctx context.Context, tx *db.Tx, index *indexer.Indexer, runs ...Run) ([]ident.ID, error) {
	if len(runs) == 0 {
		return nil, nil
	}
	if err := runTable.Add(ctx, tx, runs...); err != nil {
		return nil, err
	}
	if err := index.Mark(ctx, tx, indexer.SettleDelay, xslices.Map(runs, rangeOf)...); err != nil {
		return nil, err
	}
	list, args := db.In(xslices.Map(runs, func(run Run) ident.ID { return run.ID }))
	return db.All(ctx, tx, db.Column[ident.ID], "SELECT id FROM job_runs WHERE id IN "+list, args...)
}

// SaveRuns writes runs whose jobs the transaction has locked.
func SaveRuns(ctx context.Context, tx *db.Tx, index *indexer.Indexer, runs ...Run) error {
	if err := index.Mark(ctx, tx, indexer.SettleDelay, xslices.Map(runs, rangeOf)...); err != nil {
		return err
	}
	return runTable.Save(ctx, tx, runs...)
}

// LastRuns returns the latest run of each given job that has one, by the job's ID.
func LastRuns(ctx context.Context, q db.Querier, jobs ...Job) (map[ident.ID]Run, error) {
	var ids []ident.ID
	for _, j := range jobs {
		if j.LastRun != 0 {
			ids = append(ids, j.LastRun)
		}
	}
	found := map[ident.ID]Run{}
	if len(ids) == 0 {
		return found, nil
	}
	list, args := db.In(ids)
	runs, err := runTable.All(ctx, q, "WHERE id IN "+list, args...)
	for _, run := range runs {
		found[run.Job] = run
	}
	return found, err
}

// ListRuns returns a job's runs, the latest firing first.
func ListRuns(ctx context.Context, q db.Querier, of Job, beforeMillis int64, limit int) ([]Run, error) {
	return runTable.All(ctx, q, "WHERE job_id = ? AND fire_at < ? ORDER BY fire_at DESC LIMIT ?", of.ID, beforeMillis, limit)
}

// OldRuns returns the oldest runs that ended before a time, but never a job's latest.
func OldRuns(ctx context.Context, q db.Querier, before time.Time, limit int) ([]Run, error) {
	return runTable.All(ctx, q, `WHERE ended_at BETWEEN 1 AND ?
		AND id <> (SELECT j.last_run_id FROM jobs j WHERE j.id = job_runs.job_id) ORDER BY id LIMIT ?`, db.Millis(before), limit)
}

// DeleteRuns deletes runs that have ended.
func DeleteRuns(ctx context.Context, database *db.DB, runs []Run) error {
	list, args := db.In(xslices.Map(runs, func(run Run) ident.ID { return run.ID }))
	_, err := database.Exec(ctx, "DELETE FROM job_runs WHERE id IN "+list, args...)
	return err
}
