// Package imports turns files into customers, and customers into files.
//
// An import is a job of the kind customers in the service's [importing.Pipeline]. Its worker reads the whole file before
// storing anything, so a file that is refused changes nothing. It then stores the rows in the order of their phones, which
// is the order of the table, in short transactions that also save the counts. After a crash, any node reads the file again
// and resumes after the last phone stored, so every row is counted once.
package imports

import (
	"context"
	"io"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// Kind is the kind of these imports.
const Kind = "customers"

type (
	// Job is an import of customers.
	Job = store.ImportJob
	// Column is how one column of a file is imported.
	Column = store.ImportLayoutColumn
	// Reading is the options that say how to read a file.
	Reading = store.ImportReading
	// Remembered is what an import inherited from an earlier one.
	Remembered = importing.Remembered
	// Mapping is a Reading that a merchant has saved under a name.
	Mapping = store.ImportMapping
)

// Imports imports and exports customers.
type Imports struct {
	*importing.Importer[Job]
	// OnStored is called when an import has stored all of its customers. It must not wait, and may be called twice.
	OnStored func(ident.Merchant)

	db        *db.DB
	history   importing.History[store.ImportByHeaders, store.ImportForRejects]
	directory *directory.Directory
	saveRows  RowSaver
	budget    *memory.Budget
	clock     func() time.Time
}

// New registers the kind customers on a pipeline. Only imports with the option keep_rows call saveRows.
func New(pipeline *importing.Pipeline, customers *directory.Directory, saveRows RowSaver) *Imports {
	s := &Imports{
		OnStored: func(ident.Merchant) {},
		db:       pipeline.DB, directory: customers, saveRows: saveRows, budget: pipeline.Budget, clock: pipeline.Clock,
		history: importing.NewHistory[store.ImportByHeaders, store.ImportForRejects](store.Schema.Service, pipeline.Files),
	}
	s.Importer = importing.Register(pipeline, importing.Kind[Job]{
		Name:        Kind,
		Shared:      func(job *Job) *importing.Job { return &job.Job },
		BindColumns: (*Job).BindColumns,
		NewTask:     s.newRun,
		Rejects:     rejectsInfo,
		Cleanup:     store.DeleteImportPhones,
		Purge: func(ctx context.Context, merchant ident.Merchant, before ident.ID) error {
			return store.DeleteImportNotes(ctx, s.db, merchant, before)
		},
	})
	return s
}

// Start validates a request before reading any content, and then enqueues the import.
func (s *Imports) Start(ctx context.Context, merchant store.Merchant, request Request, content io.Reader) (Job, error) {
	options, err := s.parseOptions(ctx, merchant, request)
	if err != nil {
		return Job{}, err
	}
	return s.Enqueue(ctx, merchant.ID, request.Filename, Job{Options: options}, content)
}

func rejectsInfo(job Job) importing.RejectsInfo {
	if job.State != importing.Done {
		return importing.RejectsInfo{}
	}
	headers := xslices.Map(job.Layout.Columns, func(c Column) string { return c.Header })
	return importing.RejectsInfo{Available: true, Count: job.Progress.Rejected, Headers: headers}
}
