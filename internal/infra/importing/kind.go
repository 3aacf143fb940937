package importing

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing/store"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// The states of a job.
const (
	Running   = store.Running
	Done      = store.Done
	Failed    = store.Failed
	Cancelled = store.Cancelled
)

type (
	// Table is the name of a service's table of jobs.
	Table = store.JobsTable
	// Job is the part of a job that all kinds share. Each kind embeds it in its own job type.
	Job = store.Job
)

// Kind describes one kind of file. J is the kind's job type.
type Kind[J any] struct {
	// Name is stored with each job, and is the API's parameter kind.
	Name string
	// Shared returns the Job that J embeds.
	Shared func(job *J) *Job
	// BindColumns pairs the kind's own columns with fields of J. They are options, layout, progress, and any that the
	// service has added to its table.
	BindColumns func(job *J, column db.Bind)
	// NewTask prepares one attempt at a job that has just been claimed.
	NewTask func(claim *Claim, job J) Task
	// Rejects says what is known of a job's rejected rows.
	Rejects func(job J) RejectsInfo
	// Cleanup is optional. It deletes what only a running job needs, in the transaction that ends or cancels the job.
	Cleanup func(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID) error
	// Purge is optional. After an erasure, it removes personal data from the merchant's jobs that have IDs below before.
	Purge func(ctx context.Context, merchant ident.Merchant, before ident.ID) error
}

// Task is one attempt at one job.
type Task interface {
	// Run imports the file, resuming from the job's stored progress. A [problem.Problem] fails the job, and any other
	// error has it retried.
	Run(ctx context.Context) error
	// Stored is a count that rises whenever the job stores something, as of the claim. It shows whether an attempt that
	// crashed made progress.
	Stored() int64
	// Complete is called in the transaction that ends the job as done.
	Complete(ctx context.Context, tx *db.Tx) error
}

// RejectsInfo describes a job's rejected rows.
type RejectsInfo struct {
	// Available is set once the rows are final, and may be downloaded.
	Available bool
	Count     int
	// Headers are those of the imported file.
	Headers []string
}
