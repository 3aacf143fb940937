// Package job holds the values that pass between the scheduler and the services that declare and run jobs.
//
// A firing is one due time of a job, and a run is its execution. A run consists of pages: calls of Kind.Run, each of which
// does a short piece of the work and returns the cursor for the next.
package job

import (
	"context"
	"encoding/json"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Misfire says what becomes of a firing that is over a minute late.
type Misfire string

// The policies.
const (
	RunOnce Misfire = "run_once"
	Skip    Misfire = "skip"
)

// Timing is when a job fires. It has one of At, Every and Cron.
type Timing struct {
	At    time.Time
	Every time.Duration
	Cron  string
	// Zone is the time zone of Cron and WorkingDays. It is Asia/Shanghai if it is empty.
	Zone string
	// WorkingDays leaves out the days on which the mainland does not work.
	WorkingDays bool
	// Misfire is RunOnce if it is empty.
	Misfire Misfire
}

// Ref names a job by what it is for. The platform's own jobs have no merchant.
type Ref struct {
	Merchant ident.Merchant
	Kind     string
	Key      string
}

// Spec is a job that a service asks for.
type Spec struct {
	Ref
	Name     string
	Argument json.RawMessage
	Timing
	// StartsPaused makes a new job wait until a person resumes it.
	StartsPaused bool
}

// Scheduler is the scheduler's interface for other services. Each call is safe to repeat.
type Scheduler struct {
	// Put creates a job, or replaces its name, argument and timing.
	Put func(ctx context.Context, spec Spec) error `rpc:"Put"`
	// Ensure creates a job unless it exists, and so keeps what a person has changed.
	Ensure func(ctx context.Context, spec Spec) error `rpc:"Ensure"`
	// Remove deletes a job, if it exists.
	Remove func(ctx context.Context, ref Ref) error `rpc:"Remove"`
	// List returns a merchant's jobs of a kind, including paused ones.
	List func(ctx context.Context, merchant ident.Merchant, kind string) ([]Listed, error) `rpc:"List"`
}

// Listed is a job as Scheduler.List returns it.
type Listed struct {
	ID       ident.ID
	Name     string
	Argument json.RawMessage
}

// Firing is the input to one page of a run.
type Firing struct {
	Ref
	// Run is the same for every page, retry and takeover of a firing. Use it as the idempotency key of what the run creates.
	Run      ident.ID
	Argument json.RawMessage
	// At is when the firing was due, and Late is how long after that the run first started.
	At   time.Time
	Late time.Duration
	// Cursor is empty on the first page, and otherwise the last committed Step.Cursor.
	Cursor string
}

// Step is the result of a page.
type Step struct {
	// Cursor is empty when the run is done.
	Cursor string
	// Wait delays the next page, and frees the worker meanwhile.
	Wait time.Duration
}

// ContinueIf returns the step of a job that keeps its position in its own data, and so needs no real cursor.
func ContinueIf(more bool) Step {
	if more {
		return Step{Cursor: "more"}
	}
	return Step{}
}

// Output is what the jobs of a kind send to people.
type Output int

// The outputs.
const (
	Nothing Output = iota
	Campaigns
	Digests
)

// Kind is a kind of job, as a service declares it.
type Kind struct {
	Name                       string
	TitleEnglish, TitleChinese string
	// Platform is set if its jobs are the operator's and not a merchant's.
	Platform bool
	// Scope is what a merchant's user needs to add, change or run its jobs.
	Scope access.Scope
	// Addable is set if people may add and delete its jobs. Fixed is set if they may only look, since the job follows
	// something else, such as a campaign's send time.
	Addable, Fixed bool
	// Sends tells which jobs matter when the data may be an old copy, whose due jobs may have run already.
	Sends Output
	// Workers is how many of its jobs one node runs at once.
	Workers int
	// PageLimit is how long a page may take before it is cancelled and counts as failed. The default is 10 minutes.
	PageLimit time.Duration
	// Missed is raised, in place of alert.JobLate, when one of its firings is late or skipped.
	Missed alert.Kind
	// Check, if set, refuses a bad argument with a problem.
	Check CheckFunc
	// Run does one page, of a few seconds at most. It must be safe to repeat, even by two nodes at once.
	Run RunFunc
}

// CheckFunc is the type of Kind.Check.
type CheckFunc func(ctx context.Context, merchant ident.Merchant, argument json.RawMessage) error

// RunFunc is the type of Kind.Run.
type RunFunc func(ctx context.Context, firing Firing) (Step, error)
