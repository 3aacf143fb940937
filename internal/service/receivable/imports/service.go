// Package imports imports receivables and staff from files.
//
// An import is a stored job, and a merchant's run one at a time. Its worker reads the whole file, and rehearses a
// snapshot, before it stores anything, so a file that is refused changes nothing. It then stores the rows in the order of
// their numbers, in short transactions that also hold the counts, and closes what a snapshot lacks last. After a crash any
// node reads the file again and carries on from the last number stored.
package imports

import (
	"context"
	"io"
	"log/slog"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// What a file can hold.
const (
	Receivables = "receivables"
	Staff       = "staff"
)

type (
	// Job is an uploaded file, and what has become of it.
	Job = store.Import
	// Column is what became of one column of a file.
	Column = store.ImportColumn
)

// Service imports files.
type Service struct {
	db      *db.DB
	files   importing.Files
	queue   *importing.Queue[*run]
	budget  *memory.Budget
	history importing.History[said, origin]
	log     *slog.Logger
	clock   func() time.Time
}

// New returns the service. No job moves until Run.
func New(database *db.DB, files blob.Store, budget *memory.Budget, log *slog.Logger, clock func() time.Time) *Service {
	s := &Service{db: database, files: importing.Files{Store: files, Folder: "receivable-imports"}, budget: budget, log: log, clock: clock}
	s.history = importing.NewHistory[said, origin](store.Schema.Service, s.files)
	s.queue = importing.NewQueue(s.claim, budget, log)
	return s
}

// Start stores a file and the job that will import it. The request is checked before any content is read.
func (s *Service) Start(ctx context.Context, m store.Merchant, request Request, content io.Reader) (Job, error) {
	job, err := request.job(ctx, m, m.Today(s.clock()))
	if err != nil {
		return Job{}, err
	}
	if running, err := store.CountRunningImports(ctx, s.db, m.ID); err != nil {
		return Job{}, err
	} else if running >= importing.MostRunning {
		return Job{}, importing.ErrTooMany.New(running)
	}
	if job.Upload, job.Size, err = s.files.Receive(ctx, m.ID, content); err != nil {
		return Job{}, err
	}
	job.ID, job.CreatedAt = ident.New(), s.clock().UTC().Truncate(time.Millisecond) // Only now does it join the queue.
	defer s.queue.Wake()
	return job, store.AddImport(ctx, s.db, m.ID, job)
}

// Get returns one job.
func (s *Service) Get(ctx context.Context, merchant ident.Merchant, id ident.ID) (Job, error) {
	job, err := store.GetImport(ctx, s.db, merchant, id)
	return job, db.OrElse(err, importing.ErrNotFound.New())
}

// List returns a page of the jobs of a kind, newest first.
func (s *Service) List(ctx context.Context, merchant ident.Merchant, kind string, request page.Request) (page.Of[Job], error) {
	return page.Read(request, math.MaxInt64, func(job Job) ident.ID { return job.ID }, func(before ident.ID, limit int) ([]Job, error) {
		return store.ImportsBefore(ctx, s.db, merchant, kind, before, limit)
	})
}

// Await returns a job once it has ended, on whichever node, or as it stands when this node stops.
func (s *Service) Await(ctx context.Context, merchant ident.Merchant, id ident.ID) (job Job, err error) {
	err = s.queue.Await(ctx, func() (bool, error) {
		job, err = s.Get(ctx, merchant, id)
		return job.State == importing.Running, err
	})
	return job, err
}

// Cancel stops a job, and keeps what it has stored. It is safe to repeat.
func (s *Service) Cancel(ctx context.Context, merchant ident.Merchant, id ident.ID) (Job, error) {
	if err := store.CancelImport(ctx, s.db, merchant, id, s.clock()); err != nil {
		return Job{}, err
	}
	job, err := s.Get(ctx, merchant, id)
	switch {
	case err != nil:
		return Job{}, err
	case job.State != importing.Cancelled:
		return Job{}, importing.ErrEnded.New(problem.State(job.State))
	}
	s.queue.Wake()
	return job, s.files.Delete(ctx, s.files.UploadKey(merchant, job.Upload))
}

// Rejects returns what writes a job's rejected rows as a CSV. It must be run, to release them.
func (s *Service) Rejects(ctx context.Context, merchant ident.Merchant, id ident.ID, language problem.Language) (func(io.Writer) error, error) {
	job, rows, err := s.openRejects(ctx, merchant, id)
	headers := xslices.Map(job.Layout.Columns, func(c Column) string { return c.Header })
	return func(out io.Writer) error { return rows.WriteCSV(out, headers, language) }, err
}

// RejectedRows returns a page of a job's rejected rows, in the order of the file.
func (s *Service) RejectedRows(ctx context.Context, merchant ident.Merchant, id ident.ID, request page.Request) (page.Of[sheet.RejectedRow], error) {
	_, rows, err := s.openRejects(ctx, merchant, id)
	if err != nil {
		return page.Of[sheet.RejectedRow]{}, err
	}
	return rows.Page(ctx, request)
}

// openRejects also serves a snapshot that was refused, which may be for these very rows.
func (s *Service) openRejects(ctx context.Context, merchant ident.Merchant, id ident.ID) (job Job, rows importing.StoredRejects, err error) {
	switch job, err = s.Get(ctx, merchant, id); {
	case err != nil:
	case job.State != importing.Done && (job.State != importing.Failed || job.Writing):
		err = importing.ErrNotDone.New(problem.State(job.State))
	default:
		rows, err = s.files.OpenRejects(ctx, merchant, id, job.Progress.Rejected)
	}
	return job, rows, err
}
