package importapi

import (
	"context"
	"io"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/receivable"
	bookimports "github.com/hongyan-sms/hongyan/internal/service/receivable/imports"
)

// BookImport has the fields that only an import of receivables sets.
type BookImport struct {
	Book              string        `json:"book,omitempty"`
	Mode              string        `json:"mode,omitempty" enum:"upsert,snapshot"`
	AsOf              string        `json:"as_of,omitempty"`
	Closed            int           `json:"closed" doc:"The open receivables that a snapshot lacks."`
	ClosedNumbers     []string      `json:"closed_numbers,omitempty" nullable:"false" doc:"The first 20 of them."`
	UnknownOwners     int           `json:"unknown_owners" doc:"How many of the owners named are not among the staff."`
	UnknownOwnerNames []string      `json:"unknown_owner_names,omitempty" nullable:"false" doc:"The first 20 of them."`
	NeedsConfirm      *rest.Failure `json:"needs_confirm,omitempty" doc:"In a dry run, the first of confirmations."`

	Confirmations    []rest.Failure       `json:"confirmations,omitempty" nullable:"false" doc:"Every reason why the file is refused without confirm=true."`
	NotOwed          int                  `json:"not_owed" doc:"Rows that are void, cancelled or drafts. They add nothing, and close what was stored."`
	Statuses         []ImportStatus       `json:"statuses,omitempty" nullable:"false"`
	Totals           []ImportTotal        `json:"totals,omitempty" nullable:"false" doc:"What the rows that were taken say, by currency."`
	FileTotals       []ImportFileTotal    `json:"file_totals,omitempty" nullable:"false" doc:"The file's own totals, beside the sums of its rows."`
	Disagreements    int                  `json:"disagreements" doc:"Receivables that the books do not have open as the file has."`
	DisagreementList []ImportDisagreement `json:"disagreement_list,omitempty" nullable:"false" doc:"The first 100 of them."`
}

// bookImporter returns the importer for one of the receivable service's kinds.
func bookImporter(name string) func(Deps) importer {
	return func(deps Deps) importer {
		service := deps.Receivable.Imports
		enqueue := func(ctx context.Context, c rest.Caller, in *importInput, content io.Reader) (bookimports.Job, error) {
			return service.Start(ctx, receivableMerchant(c), bookRequest(c, in), content)
		}
		return typedImporter[bookimports.Job]{jobs: service.Importer(name), enqueue: enqueue, present: presentBookImport}
	}
}

func bookRequest(c rest.Caller, in *importInput) bookimports.Request {
	return bookimports.Request{
		Kind: in.Kind, Filename: in.Filename, DryRun: in.DryRun, Confirm: in.Confirm, Map: in.Map, Ignore: in.Ignore,
		BookOptions: in.BookOptions, HistoryOptions: in.HistoryOptions,
		Reading: sheet.Options{
			Legacy: c.Merchant.Encoding(), Hidden: sheet.HiddenRows(in.HiddenRows),
			Encoding: in.Encoding, Sheet: in.Sheet, DateOrder: sheet.DateOrder(in.DateOrder), DecimalMark: sheet.DecimalMark(in.DecimalMark),
		},
	}
}

func presentBookImport(ctx context.Context, job bookimports.Job) Import {
	counts, options := job.Progress, job.Options
	shown := Import{
		ID: job.ID, Kind: job.Kind, State: job.State, Filename: job.Filename, DryRun: options.DryRun,
		RowsRead: job.RowsRead, Rows: counts.Created + counts.Updated + counts.Duplicates + counts.Rejected + counts.NotOwed,
		Created: counts.Created, Updated: counts.Updated, Duplicates: counts.Duplicates, Rejected: counts.Rejected, Skipped: counts.Skipped,
		BookImport: BookImport{
			Book: job.Book, AsOf: options.AsOf.String(), Closed: counts.Closed, ClosedNumbers: counts.ClosedNumbers,
			UnknownOwners: counts.UnknownOwners, UnknownOwnerNames: counts.UnknownOwnerNames, NeedsConfirm: rest.FailureOf(ctx, counts.Unsafe),
		},
		HiddenRows: counts.HiddenRows, Remembered: job.Layout.Remembered.OrNil(),
		Encoding: job.Layout.Encoding, Sheet: job.Layout.Sheet,
		Error: rest.FailureOf(ctx, job.Failure), failure: job.Failure, CreatedAt: job.CreatedAt, EndedAt: job.FinishedAt,
		Columns: xslices.Map(job.Layout.Columns, func(c bookimports.Column) ImportColumn {
			return ImportColumn{Header: c.Header, Field: c.Field, Note: presentNote(ctx, c.Note), Question: rest.FailureOf(ctx, c.Question)}
		}),
	}
	shown.addFindings(ctx, job)
	switch {
	case options.Snapshot:
		shown.Mode = "snapshot"
	case job.Kind == bookimports.Receivables:
		shown.Mode = "upsert"
	}
	return shown
}

// receivableMerchant converts the caller's merchant to the receivable service's type.
func receivableMerchant(c rest.Caller) receivable.Merchant {
	m := c.Merchant
	return receivable.Merchant{ID: m.ID, Name: m.Name, Timezone: m.Timezone, Region: m.Region, Currency: m.Currency, FileEncoding: m.Encoding()}
}
