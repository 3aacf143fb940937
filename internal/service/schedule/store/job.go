package store

import (
	"encoding/json"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// Lateness is why a firing was not run on time.
type Lateness string

// The causes.
const (
	RanLate    Lateness = "late"
	WasSkipped Lateness = "skipped"
	Stalled    Lateness = "stalled"
)

// Job is a job and how it stands.
type Job struct {
	ID ident.ID
	job.Spec
	// TimedAt is when its timing was set or it was resumed. An interval counts from then.
	TimedAt time.Time
	Paused  bool
	// Removed marks one that was deleted during a page. It stays until that ends, so that its successor cannot overlap it.
	Removed bool
	// NextAt is its next firing, and AskedAt when a person asked for a run that has not started. Either may be zero.
	NextAt, AskedAt time.Time
	// AskedIn is the trace of that request.
	AskedIn string
	// Run is the run that has not ended, if there is one.
	Run, LastRun ident.ID
	// Lease is new for each claim, and 0 while no node holds the run.
	Lease ident.ID
	// BusyUntil is when the lease ends or, with no lease, when the run may go on.
	BusyUntil time.Time
	// FailedAt and Failure are zero unless its last run failed for good.
	FailedAt  time.Time
	Failure   *problem.Problem
	LateAt    time.Time
	LateCause Lateness
	CreatedAt time.Time
}

const never = math.MaxInt64

func (j *Job) dueAt() int64 {
	if j.Run != 0 {
		return db.Millis(j.BusyUntil)
	}
	due := int64(never)
	for _, at := range []time.Time{j.NextAt, j.AskedAt} {
		if !at.IsZero() {
			due = min(due, at.UnixMilli())
		}
	}
	return due
}

var jobColumns = []string{
	"id", "merchant_id", "kind", "job_key", "name", "argument", "once_at", "every_ns", "cron", "zone", "working_days", "misfire",
	"timed_at", "paused", "removed", "next_at", "asked_at", "asked_in", "run_id", "last_run_id", "lease", "busy_until",
	"failed_at", "failure", "late_at", "late_cause", "created_at", "due_at",
}

func jobFields(j *Job) []any {
	if j.Argument == nil {
		j.Argument = json.RawMessage("{}")
	}
	due := j.dueAt()
	return []any{
		&j.ID, &j.Merchant, &j.Kind, &j.Key, &j.Name, db.JSON(&j.Argument), db.Time(&j.At), &j.Every, &j.Cron, &j.Zone, &j.WorkingDays, &j.Misfire,
		db.Time(&j.TimedAt), &j.Paused, &j.Removed, db.Time(&j.NextAt), db.Time(&j.AskedAt), &j.AskedIn, &j.Run, &j.LastRun, &j.Lease, db.Time(&j.BusyUntil),
		db.Time(&j.FailedAt), db.JSON(&j.Failure), db.Time(&j.LateAt), &j.LateCause, db.Time(&j.CreatedAt), &due,
	}
}
