// Package imports imports receivables and staff from files.
//
// An import is a job in the service's [importing.Pipeline]. Its worker reads the whole file, and simulates a snapshot, before
// storing anything, so a file that is refused changes nothing. It then stores the rows in the order of their numbers, in
// short transactions that also save the counts. Last, it closes the receivables that a snapshot lacks. After a crash, any
// node reads the file again and resumes after the last number stored.
package imports

import (
	"context"
	"io"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// The kinds of import.
const (
	Receivables = "receivables"
	Staff       = "staff"
)

type (
	// Job is an import of either kind.
	Job = store.Import
	// Column is how one column of a file was imported.
	Column = store.ImportColumn
)

// Service imports files.
type Service struct {
	db        *db.DB
	importers map[string]*importing.Importer[Job]
	history   importing.History[savedOptions, rejectsContext]
	clock     func() time.Time
}

// New registers the kinds receivables and staff on a pipeline.
func New(pipeline *importing.Pipeline) *Service {
	s := &Service{
		db: pipeline.DB, importers: map[string]*importing.Importer[Job]{}, clock: pipeline.Clock,
		history: importing.NewHistory[savedOptions, rejectsContext](store.Schema.Service, pipeline.Files),
	}
	for _, kind := range []string{Receivables, Staff} {
		s.importers[kind] = importing.Register(pipeline, importing.Kind[Job]{
			Name:        kind,
			Shared:      func(job *Job) *importing.Job { return &job.Job },
			BindColumns: (*Job).BindColumns,
			NewTask:     s.newRun,
			Rejects:     rejectsInfo,
		})
	}
	return s
}

// Importer returns the importer for the kind Receivables or Staff.
func (s *Service) Importer(kind string) *importing.Importer[Job] { return s.importers[kind] }

// Start validates a request before reading any content, and then enqueues the import.
func (s *Service) Start(ctx context.Context, m store.Merchant, request Request, content io.Reader) (Job, error) {
	job, err := request.job(m, m.Today(s.clock()))
	if err != nil {
		return Job{}, err
	}
	job.Dated = job.Options.Dated()
	return s.Importer(request.Kind).Enqueue(ctx, m.ID, request.Filename, job, content)
}

// rejectsInfo also offers the rejects of a file that was refused as a whole, because they may be why it was refused.
func rejectsInfo(job Job) importing.RejectsInfo {
	return importing.RejectsInfo{
		Available: job.State == importing.Done || job.State == importing.Failed && !job.Writing,
		Count:     job.Progress.Rejected,
		Headers:   xslices.Map(job.Layout.Columns, func(c Column) string { return c.Header }),
	}
}
