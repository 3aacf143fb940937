package store

import (
	"context"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
)

// RunState is how a run stands.
type RunState string

// The states. A run that is waiting has started, and waits for its retry or for a node to go on with it.
const (
	Running   RunState = "running"
	Waiting   RunState = "waiting"
	Succeeded RunState = "succeeded"
	Failed    RunState = "failed"
	Skipped   RunState = "skipped"
)

// Run is what became of one firing.
type Run struct {
	ID, Job ident.ID
	FireAt  time.Time
	ByHand  bool
	State   RunState
	// Node is the last that held it.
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

var (
	runColumns = []string{
		"id", "job_id", "fire_at", "by_hand", "state", "node", "failures", "takeovers", "page_cursor", "started_at", "ended_at", "duration_ns", "problem",
		"trace_id",
	}
	selectRuns = "SELECT " + strings.Join(runColumns, ", ") + " FROM job_runs WHERE "
)

func runFields(r *Run) []any {
	return []any{
		&r.ID, &r.Job, db.Time(&r.FireAt), &r.ByHand, &r.State, &r.Node, &r.Failures, &r.Takeovers, &r.Cursor,
		db.Time(&r.StartedAt), db.Time(&r.EndedAt), &r.Duration, db.JSON(&r.Problem), &r.TraceID,
	}
}

// AddRuns leaves out a run whose job has one for the same fire time, and returns the IDs of those that it added.
func AddRuns(ctx context.Context, tx *db.Tx, index *indexer.Indexer, runs ...Run) ([]ident.ID, error) {
	if len(runs) == 0 {
		return nil, nil
	}
	if err := tx.Insert(ctx, db.Insert{Table: "job_runs", Columns: runColumns, Keep: true}, values(runs, runFields)...); err != nil {
		return nil, err
	}
	if err := index.Mark(ctx, tx, indexer.Settle, xslices.Map(runs, rangeOf)...); err != nil {
		return nil, err
	}
	ids := make([]ident.ID, len(runs))
	for i, run := range runs {
		ids[i] = run.ID
	}
	list, args := db.In(ids)
	return db.All(ctx, tx, db.Column[ident.ID], "SELECT id FROM job_runs WHERE id IN "+list, args...)
}

// SaveRuns writes runs whose jobs the transaction has locked.
func SaveRuns(ctx context.Context, tx *db.Tx, index *indexer.Indexer, runs ...Run) error {
	if err := index.Mark(ctx, tx, indexer.Settle, xslices.Map(runs, rangeOf)...); err != nil {
		return err
	}
	return tx.Insert(ctx, db.Insert{Table: "job_runs", Columns: runColumns, Replace: runColumns[4:]}, values(runs, runFields)...)
}

// LastRuns returns the latest run of each of some jobs that has one, by the job's ID.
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
	runs, err := db.All(ctx, q, runFields, selectRuns+"id IN "+list, args...)
	for _, run := range runs {
		found[run.Job] = run
	}
	return found, err
}

// ListRuns returns a job's runs, the latest firing first.
func ListRuns(ctx context.Context, q db.Querier, of Job, beforeMillis int64, limit int) ([]Run, error) {
	return db.All(ctx, q, runFields, selectRuns+"job_id = ? AND fire_at < ? ORDER BY fire_at DESC LIMIT ?", of.ID, beforeMillis, limit)
}

// OldRuns returns the first runs that ended before a time, but never a job's latest.
func OldRuns(ctx context.Context, q db.Querier, before time.Time, limit int) ([]Run, error) {
	return db.All(ctx, q, runFields, selectRuns+`ended_at BETWEEN 1 AND ?
		AND id <> (SELECT j.last_run_id FROM jobs j WHERE j.id = job_runs.job_id) ORDER BY id LIMIT ?`, db.Millis(before), limit)
}

// DeleteRuns deletes runs that have ended.
func DeleteRuns(ctx context.Context, database *db.DB, runs []Run) error {
	list, args := db.In(xslices.Map(runs, func(run Run) ident.ID { return run.ID }))
	_, err := database.Exec(ctx, "DELETE FROM job_runs WHERE id IN "+list, args...)
	return err
}
