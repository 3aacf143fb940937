package importapi

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/customer/imports"
	bookimports "github.com/hongyan-sms/hongyan/internal/service/receivable/imports"
)

// Import is an uploaded file, and what has become of it.
type Import struct {
	ID         ident.ID            `json:"id"`
	Kind       string              `json:"kind" enum:"customers,receivables,staff"`
	State      string              `json:"state" enum:"running,done,failed,cancelled"`
	Filename   string              `json:"filename,omitempty"`
	DryRun     bool                `json:"dry_run"`
	Tag        string              `json:"tag,omitempty"`
	RowsRead   int64               `json:"rows_read" doc:"The file is read to its end first. Then rows climbs to this."`
	Rows       int                 `json:"rows" doc:"The sum of created, updated, duplicates, rejected and not_owed."`
	Created    int                 `json:"created"`
	Updated    int                 `json:"updated" doc:"With the rows that changed nothing."`
	Duplicates int                 `json:"duplicates" doc:"Rows that repeat a key of the same file. The later row's values win, or with lines=sum are added."`
	Rejected   int                 `json:"rejected"`
	Skipped    int                 `json:"skipped" doc:"Titles, totals and repeated headers, which are not rows."`
	HiddenRows int                 `json:"hidden_rows" doc:"The hidden rows that hidden_rows=skip left out."`
	Untagged   int                 `json:"untagged" doc:"Customers who lost the tag through replace_tag."`
	Encoding   string              `json:"encoding,omitempty" doc:"What a text file was read as."`
	Sheet      string              `json:"sheet,omitempty" doc:"Which sheet of a workbook was read."`
	Remembered *imports.Remembered `json:"remembered,omitempty" doc:"What was taken from an earlier import."`
	Columns    []ImportColumn      `json:"columns" nullable:"false" doc:"Empty until the file has been read."`
	Error      *rest.Failure       `json:"error,omitempty" doc:"Why it failed."`
	CreatedAt  time.Time           `json:"created_at"`
	EndedAt    time.Time           `json:"ended_at,omitzero" required:"false"`
	BookImport
}

// ImportColumn is what became of one column of a file.
type ImportColumn struct {
	Header   string        `json:"header" doc:"column_3 if the third column has none, and notes_2 for a second notes."`
	Field    string        `json:"field,omitempty" doc:"The field or attribute that it fills. Absent if it is ignored or empty."`
	Type     string        `json:"type,omitempty" enum:"text,number,date" doc:"An attribute's type."`
	Note     string        `json:"note,omitempty" doc:"What is worth knowing of how it was read."`
	Question *rest.Failure `json:"question,omitempty" doc:"Why it cannot be left out until it is mapped or ignored."`
}

type importInput struct {
	OfKind
	imports.Request
	bookimports.BookOptions
	Wait bool `query:"wait" doc:"Answer when the import has ended, and with its error if it failed."`
	rest.Upload
}

type listImports struct {
	OfKind
	page.Request
}

type importAnswer struct {
	Status int
	Body   Import
}

func (h *handlers) importRoutes() {
	start := toStartImports.operation("POST /imports", "import-file", "Import a file", http.StatusAccepted)
	start.Description = "Answers 202 while the work goes on, and 201 with wait=true once it is done."
	start.RejectUnknownQueryParameters = true // A misspelt dry_run must not import for real.
	rest.RawRoute(h.router, start, h.startImport)
	answers := h.router.DescribeUpload(start).Responses
	answers["201"] = &huma.Response{Description: "Done", Content: answers["202"].Content}

	rest.Route(h.router, toSeeImports.operation("GET /imports", "list-imports", "List imports", http.StatusOK), h.listImports)
	rest.Route(h.router, toSeeImports.operation("GET /imports/{id}", "get-import", "Get an import", http.StatusOK),
		func(ctx context.Context, c rest.Caller, in *rest.ByID) (Import, error) {
			return h.findImport(ctx, c, in.ID, toSeeImports)
		})
	rest.RawRoute(h.router, toSeeRejects.operation("GET /imports/{id}/rejects", "download-import-rejected-rows", "Download an import's rejected rows", http.StatusOK, access.Export).WithDownload(rest.CSVType),
		func(ctx context.Context, c rest.Caller, in *rejectsQuery) (*huma.StreamResponse, error) {
			job, err := h.findImport(ctx, c, in.ID, toSeeRejects)
			if err != nil {
				return nil, err
			}
			rejects, err := h.keeperOf(job).Rejects(ctx, c.Merchant.ID, job.ID, rest.LanguageOf(ctx))
			return h.router.Download("rejects-"+job.ID.String()+".csv", sheet.RejectsIn(in.Language, rejects)), err
		})
	h.importWizardRoutes()
}

func (h *handlers) listImports(ctx context.Context, c rest.Caller, in *listImports) (page.Of[Import], error) {
	if err := toSeeImports.admit(c, in.Kind); err != nil {
		return page.Of[Import]{}, err
	}
	if in.Kind != imports.Kind {
		jobs, err := h.Receivable.Imports.List(ctx, c.Merchant.ID, in.Kind, in.Request)
		return page.Map(jobs, func(job bookimports.Job) Import { return presentBookImport(ctx, job) }), err
	}
	jobs, err := h.Customer.Imports.List(ctx, c.Merchant.ID, in.Request)
	return page.Map(jobs, func(job imports.Job) Import { return presentImport(ctx, job) }), err
}

func (h *handlers) startImport(ctx context.Context, c rest.Caller, in *importInput) (*importAnswer, error) {
	if err := cmp.Or(toStartImports.admit(c, in.Kind), in.checkOptions()); err != nil {
		return nil, err
	}
	content, filename, err := in.Open()
	if err != nil {
		return nil, err
	}
	in.Filename = cmp.Or(in.Filename, filename)
	start := h.importToBooks
	if in.Kind == imports.Kind {
		start = h.importCustomers
	}
	job, err := start(ctx, c, in, content)
	if job.State == imports.Running {
		return &importAnswer{http.StatusAccepted, job}, err
	}
	return &importAnswer{http.StatusCreated, job}, err
}

func (h *handlers) importCustomers(ctx context.Context, c rest.Caller, in *importInput, content io.Reader) (Import, error) {
	job, err := h.Customer.Imports.Start(ctx, c.Merchant, in.Request, content)
	if err == nil && in.Wait {
		job, err = h.Customer.Imports.Await(ctx, c.Merchant.ID, job.ID)
	}
	if job.Failure != nil {
		err = cmp.Or[error](err, job.Failure)
	}
	return presentImport(ctx, job), err
}

func presentImport(ctx context.Context, job imports.Job) Import {
	counts := job.Progress
	shown := Import{
		ID: job.ID, Kind: job.Kind, State: job.State, Filename: job.Filename, DryRun: job.Options.DryRun, Tag: job.Options.Tag,
		RowsRead: job.RowsRead, Rows: counts.Created + counts.Updated + counts.Duplicates + counts.Rejected,
		Created: counts.Created, Updated: counts.Updated, Duplicates: counts.Duplicates, Rejected: counts.Rejected,
		Skipped: counts.Skipped, Untagged: counts.Untagged,
		Columns: []ImportColumn{}, Error: rest.FailureOf(ctx, job.Failure), CreatedAt: job.CreatedAt, EndedAt: job.FinishedAt,
	}
	if job.Layout == nil {
		return shown
	}
	shown.Encoding, shown.Sheet = job.Layout.Encoding, job.Layout.Sheet
	if shown.HiddenRows, shown.Remembered = job.Layout.HiddenRows, job.Layout.Remembered; shown.Remembered != nil {
		shown.Tag = cmp.Or(shown.Tag, shown.Remembered.Options["tag"])
	}
	shown.Columns = xslices.Map(job.Layout.Columns, func(c imports.Column) ImportColumn { return presentColumn(ctx, c) })
	return shown
}

func presentColumn(ctx context.Context, c imports.Column) ImportColumn {
	column := ImportColumn{Header: c.Header, Field: c.Field, Type: string(c.Type)}
	if c.Note != nil {
		column.Note = c.Note.Detail(rest.LanguageOf(ctx))
	}
	return column
}

type rejectsQuery struct {
	ID rest.TextID `path:"id"`
	rest.ExportLanguage
}
