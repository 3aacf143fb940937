// Package store holds the SQL for the tables of import jobs and of remembered answers. Each service creates its own
// tables in its own migrations, and passes their names.
package store

import (
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// The states of a job.
const (
	Running   = "running"
	Done      = "done"
	Failed    = "failed"
	Cancelled = "cancelled"
)

// Job is the part of an import job that all kinds share.
type Job struct {
	Merchant              ident.Merchant
	ID, Upload            ident.ID
	Kind, State, Filename string
	Size, RowsRead        int64
	Failure               *problem.Problem
	// Errors counts the attempts that ended in an internal error.
	Errors                int
	Attempts              Attempts
	CreatedAt, FinishedAt time.Time
	TraceID               string
}

// Attempts is how crashes are counted. It is stored before each attempt, because a process that crashes records nothing.
type Attempts struct {
	// Unended counts the attempts that began and have not returned.
	Unended int
	// Stored is how much the job had stored when the last attempt began.
	Stored int64
}

// bindColumns pairs the columns that all kinds share with the job's fields.
func (j *Job) bindColumns(column db.Bind) {
	column("merchant_id", &j.Merchant)
	column("id", &j.ID)
	column("upload_id", &j.Upload)
	column("kind", &j.Kind)
	column("state", &j.State)
	column("filename", &j.Filename)
	column("size", &j.Size)
	column("rows_read", &j.RowsRead)
	column("failure", db.JSON(&j.Failure))
	column("setbacks", &j.Errors)
	column("unended_attempts", &j.Attempts.Unended)
	column("done_at_attempt", &j.Attempts.Stored)
	column("created_at", db.Time(&j.CreatedAt))
	column("finished_at", db.Time(&j.FinishedAt))
	column("trace_id", &j.TraceID)
}
