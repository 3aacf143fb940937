package importing

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
)

// The states of a job.
const (
	Running   = "running"
	Done      = "done"
	Failed    = "failed"
	Cancelled = "cancelled"
)

// ErrLost says that a job has ended, or that another worker has it or its merchant's turn.
var ErrLost = errors.New("another worker has the import")

// Job is what every service stores of an uploaded file, beside its own options and progress.
type Job struct {
	Merchant              ident.Merchant
	ID, Upload            ident.ID
	Kind, State, Filename string
	Size, RowsRead        int64
	Failure               *problem.Problem
	// Claims counts the workers that took the job, and Setbacks those that met an internal error.
	Claims, Setbacks      int
	Attempts              Attempts
	CreatedAt, FinishedAt time.Time
	TraceID               string
}

// NewJob returns a running job that has no upload and no ID yet.
func NewJob(ctx context.Context, merchant ident.Merchant, kind, filename string) Job {
	return Job{Merchant: merchant, Kind: kind, State: Running, Filename: storableName(filename), TraceID: trace.ID(ctx)}
}

func storableName(given string) string {
	const maxLength = 255
	characters := []rune(strings.ToValidUTF8(given, "?"))
	return string(characters[:min(len(characters), maxLength)])
}

// EndState is the state in which a worker leaves a job that it has ended.
func EndState(failure *problem.Problem) string {
	if failure != nil {
		return Failed
	}
	return Done
}

// UnlessLost takes the result of an update that only the job's worker may make, and returns ErrLost if it matched no row.
func UnlessLost(matched int64, err error) error {
	if err == nil && matched == 0 {
		return ErrLost
	}
	return err
}
