package store

import (
	"encoding/json"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// LateCause is why a firing was not run on time.
type LateCause string

// The causes.
const (
	RanLate    LateCause = "late"
	WasSkipped LateCause = "skipped"
	Stalled    LateCause = "stalled"
)

// Job is a row of the jobs table: what was asked for, and its current state.
type Job struct {
	ID ident.ID
	job.Spec
	// TimedAt is when its timing was set or it was resumed. An interval counts from then.
	TimedAt time.Time
	Paused  bool
	// Removed marks a job that was deleted during a page. The row stays until the page ends, so that a new job with the
	// same Ref cannot overlap it.
	Removed bool
	// NextAt is its next firing, and AskedAt when a person asked for a run that has not started. Either may be zero.
	NextAt, AskedAt time.Time
	// AskedIn is the trace of that request.
	AskedIn string
	// Run is the run that has not ended, or 0. LastRun is the latest run, ended or not.
	Run, LastRun ident.ID
	// Lease is held by the node that is running Run. While no node is, its token is 0, and it expires when the run may continue.
	Lease lease.State
	// FailedAt and Failure are zero unless its last run failed for good.
	FailedAt  time.Time
	Failure   *problem.Problem
	LateAt    time.Time
	LateCause LateCause
	CreatedAt time.Time
}

// never is the due time of a job that will not fire.
const never = math.MaxInt64

// dueAt returns when a node must next look at the job, in milliseconds.
func (j *Job) dueAt() int64 {
	if j.Run != 0 {
		return db.Millis(j.Lease.ExpiresAt)
	}
	due := int64(never)
	for _, at := range []time.Time{j.NextAt, j.AskedAt} {
		if !at.IsZero() {
			due = min(due, at.UnixMilli())
		}
	}
	return due
}

var jobTable = db.NewMapping("jobs", []string{"id", "merchant_id", "kind", "job_key"}, func(j *Job, column db.Bind) {
	if j.Argument == nil {
		j.Argument = json.RawMessage("{}")
	}
	column("id", &j.ID)
	column("merchant_id", &j.Merchant)
	column("kind", &j.Kind)
	column("job_key", &j.Key)
	column("name", &j.Name)
	column("argument", db.JSON(&j.Argument))
	column("once_at", db.Time(&j.At))
	column("every_ns", &j.Every)
	column("cron", &j.Cron)
	column("zone", &j.Zone)
	column("working_days", &j.WorkingDays)
	column("misfire", &j.Misfire)
	column("timed_at", db.Time(&j.TimedAt))
	column("paused", &j.Paused)
	column("removed", &j.Removed)
	column("next_at", db.Time(&j.NextAt))
	column("asked_at", db.Time(&j.AskedAt))
	column("asked_in", &j.AskedIn)
	column("run_id", &j.Run)
	column("last_run_id", &j.LastRun)
	column("lease", &j.Lease.Token)
	column("busy_until", db.Time(&j.Lease.ExpiresAt))
	column("failed_at", db.Time(&j.FailedAt))
	column("failure", db.JSON(&j.Failure))
	column("late_at", db.Time(&j.LateAt))
	column("late_cause", &j.LateCause)
	column("created_at", db.Time(&j.CreatedAt))
	column("due_at", new(j.dueAt())) // It is derived from the other columns, so the value read is dropped.
})
