// Package imports turns files into customers, and customers into files.
//
// An import is a stored job. Its worker reads the whole file before it stores anything, so a file that is refused
// changes nothing. It then stores the rows in the order of their phones, which is the order of the table, in short
// transactions that also hold the counts. After a crash any node reads the file again and carries on from the last phone
// stored, so every row is counted once.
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
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// Kind is what these imports are of.
const Kind = "customers"

// Running is the state of a job that has not ended.
const Running = importing.Running

type (
	// Job is an uploaded file, and what has become of it.
	Job = store.ImportJob
	// Column is what becomes of one column of a file.
	Column = store.ImportLayoutColumn
	// Reading says how to read the files that one system exports.
	Reading = store.ImportReading
	// Remembered is what an import took from an earlier one.
	Remembered = importing.Remembered
	// Mapping is a reading that a merchant has saved under a name.
	Mapping = store.ImportMapping
)

// Imports runs imports and exports.
type Imports struct {
	// SaveRows is needed only for imports that ask for it.
	SaveRows RowSaver

	db        *db.DB
	files     importing.Files
	history   importing.History[store.ImportByHeaders, store.ImportForRejects]
	directory *directory.Directory
	budget    *memory.Budget
	log       *slog.Logger
	clock     func() time.Time
	queue     *importing.Queue[*run]
}

// New returns the service. No job moves until Run.
func New(database *db.DB, files blob.Store, customers *directory.Directory, budget *memory.Budget, log *slog.Logger, clock func() time.Time) *Imports {
	s := &Imports{db: database, files: importing.Files{Store: files, Folder: "imports"}, directory: customers, budget: budget, log: log, clock: clock}
	s.history = importing.NewHistory[store.ImportByHeaders, store.ImportForRejects](store.Schema.Service, s.files)
	s.queue = importing.NewQueue(s.claim, budget, log)
	return s
}

// Start stores a file and the job that will import it. The request is checked before any content is read.
func (s *Imports) Start(ctx context.Context, merchant store.Merchant, request Request, content io.Reader) (Job, error) {
	options, err := s.parseOptions(ctx, merchant, request)
	if err != nil {
		return Job{}, err
	}
	if running, err := store.CountRunningImports(ctx, s.db, merchant.ID); err != nil {
		return Job{}, err
	} else if running >= importing.MostRunning {
		return Job{}, importing.ErrTooMany.New(running)
	}
	job := Job{Job: importing.NewJob(ctx, merchant.ID, Kind, request.Filename), Options: options}
	if job.Upload, job.Size, err = s.files.Receive(ctx, merchant.ID, content); err != nil {
		return Job{}, err
	}
	// The ID is the job's place in the queue, so it is taken only now that the upload is complete.
	job.ID, job.CreatedAt = ident.New(), s.clock().UTC().Truncate(time.Millisecond)
	if err := store.AddImport(ctx, s.db, merchant.ID, job); err != nil {
		return Job{}, err
	}
	s.queue.Wake()
	return job, nil
}

// Get returns one job.
func (s *Imports) Get(ctx context.Context, merchant ident.Merchant, id ident.ID) (Job, error) {
	job, err := store.GetImport(ctx, s.db, merchant, id)
	return job, db.OrElse(err, importing.ErrNotFound.New())
}

// List returns a page of jobs, newest first.
func (s *Imports) List(ctx context.Context, merchant ident.Merchant, request page.Request) (page.Of[Job], error) {
	return page.Read(request, math.MaxInt64, func(job Job) ident.ID { return job.ID }, func(before ident.ID, limit int) ([]Job, error) {
		return store.ImportsBefore(ctx, s.db, merchant, before, limit)
	})
}

// Await returns a job once it has ended, on whichever node, or as it stands when this node stops.
func (s *Imports) Await(ctx context.Context, merchant ident.Merchant, id ident.ID) (job Job, err error) {
	err = s.queue.Await(ctx, func() (bool, error) {
		job, err = s.Get(ctx, merchant, id)
		return job.State == Running, err
	})
	return job, err
}
