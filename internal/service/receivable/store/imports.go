package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// Imports is the service's table of import jobs.
const Imports importing.Table = "receivable_imports"

// Import is an import of receivables or of staff.
type Import struct {
	importing.Job
	Book string
	// Dated is a copy of Options.Dated, for LatestImportDate to query.
	Dated date.Day
	// Writing is set once nothing can refuse the file any more, and never for a dry run.
	Writing  bool
	Options  ImportOptions
	Layout   ImportLayout
	Progress ImportProgress
}

// ImportOptions say how to read a file and what to do with its rows.
type ImportOptions struct {
	// Merchant and Today are as they were at the upload, so that every worker reads the file alike.
	Merchant Merchant `json:"merchant"`
	Today    date.Day `json:"today"`

	Reading sheet.Options `json:"reading"`
	// Map has the header for a field, and Ignore the headers to leave out.
	Map      map[string]string `json:"map,omitempty"`
	Ignore   []string          `json:"ignore,omitempty"`
	AsOf     date.Day          `json:"as_of,omitempty"`
	DryRun   bool              `json:"dry_run,omitempty"`
	Snapshot bool              `json:"snapshot,omitempty"`
	SumLines bool              `json:"sum_lines,omitempty"`
	Confirm  bool              `json:"confirm,omitempty"`
	// MapMore has the field of a header, where that field has a column in Map already.
	MapMore map[string]string `json:"map_more,omitempty"`
	// Statuses has the meaning of a word.
	Statuses     map[string]string `json:"statuses,omitempty"`
	BlankBalance string            `json:"blank_balance,omitempty"`
	Unit         string            `json:"unit,omitempty"`
	Currency     string            `json:"currency,omitempty"`

	importing.HistoryOptions
	// BookGiven and LinesGiven mark options that the request set, which remembered ones never replace.
	BookGiven  bool `json:"book_given,omitempty"`
	LinesGiven bool `json:"lines_given,omitempty"`
	// Recalled is set once the options have been completed from earlier imports.
	Recalled bool `json:"recalled,omitempty"`
	// Assumed is used only where the file is ambiguous. Zeros has the units, by header, that a corrected file of
	// rejects inherits.
	Assumed sheet.Notation `json:"assumed,omitzero"`
	Zeros   map[string]int `json:"zeros,omitempty"`
	// Sign is 元 if the title of the original import had it.
	Sign string `json:"sign,omitempty"`
	// Answers has the units and currencies that were given for earlier files, by the words that raised the question.
	Answers map[string]string `json:"answers,omitempty"`
	// Mended is set for a corrected file of rejects. Taken then has the rows that the original import stored.
	Mended bool      `json:"mended,omitempty"`
	Taken  TakenRows `json:"taken_rows,omitzero"`
	// Remembered lists the options that were taken from earlier imports.
	Remembered importing.Remembered `json:"remembered,omitzero"`
}

// TakenRows has, by number, the due dates of the rows that an import stored. Whole is set if no number is missing.
type TakenRows struct {
	Dates map[string][]date.Day `json:"dates,omitempty"`
	Whole bool                  `json:"whole,omitempty"`
}

// Date is the day that the file describes.
func (o ImportOptions) Date() date.Day {
	if o.AsOf == date.Always {
		return o.Today
	}
	return o.AsOf
}

// Dated is the day that the file was said to describe, which a snapshot always is.
func (o ImportOptions) Dated() date.Day {
	if o.Snapshot {
		return o.Date()
	}
	return o.AsOf
}

// ImportLayout is how a file was read.
type ImportLayout struct {
	Encoding string         `json:"encoding,omitempty"`
	Sheet    string         `json:"sheet,omitempty"`
	Columns  []ImportColumn `json:"columns"`
	Statuses []ImportStatus `json:"statuses,omitempty"`
	// Remembered is that of the options, with the notation that turned out to be needed.
	Remembered importing.Remembered `json:"remembered,omitzero"`
}

// ImportColumn is what became of one column. One that was left out has no field.
type ImportColumn struct {
	Header string           `json:"header"`
	Field  string           `json:"field,omitempty"`
	Note   *problem.Problem `json:"note,omitempty"`
	// Question asks the user to map or ignore a column that may change what is owed.
	Question *problem.Problem `json:"question,omitempty"`
}

// ImportProgress commits together with what it counts.
type ImportProgress struct {
	Created       int `json:"created"`
	Updated       int `json:"updated"`
	Duplicates    int `json:"duplicates"`
	Rejected      int `json:"rejected"`
	Skipped       int `json:"skipped"`
	Closed        int `json:"closed"`
	UnknownOwners int `json:"unknown_owners"`
	HiddenRows    int `json:"hidden_rows,omitempty"`
	NotOwed       int `json:"not_owed,omitempty"`
	Disagreements int `json:"disagreements,omitempty"`

	Totals     []ImportTotal `json:"totals,omitempty"`
	FileTotals []FileTotal   `json:"file_totals,omitempty"`
	// These hold the first few.
	DisagreementList  []Disagreement `json:"disagreement_list,omitempty"`
	ClosedNumbers     []string       `json:"closed_numbers,omitempty"`
	UnknownOwnerNames []string       `json:"unknown_owner_names,omitempty"`
	// Unsafe is the first reason why the file needs confirming, and AlsoUnsafe the others.
	Unsafe     *problem.Problem   `json:"unsafe,omitempty"`
	AlsoUnsafe []*problem.Problem `json:"also_unsafe,omitempty"`
	// RowsStored counts the rows in the order of their numbers, and Newest is the last receivable that there was before them.
	RowsStored int      `json:"rows_stored,omitempty"`
	Newest     ident.ID `json:"newest,omitempty"`
}

// AddUnsafe adds a reason why the file needs confirming.
func (p *ImportProgress) AddUnsafe(reason *problem.Problem) {
	if p.Unsafe == nil {
		p.Unsafe = reason
	} else {
		p.AlsoUnsafe = append(p.AlsoUnsafe, reason)
	}
}

// BindColumns pairs the columns of an import with its fields.
func (j *Import) BindColumns(column db.Bind) {
	column("book", &j.Book)
	column("dated", &j.Dated)
	column("writing", &j.Writing)
	column("options", db.JSON(&j.Options))
	column("layout", db.JSON(&j.Layout))
	column("progress", db.JSON(&j.Progress))
}

// SaveImportOptions records a claimed job's options and book, after they have been completed from earlier imports.
func SaveImportOptions(ctx context.Context, e db.Execer, claim *importing.Claim, j Import) error {
	return claim.Update(ctx, e, "options = ?, book = ?, dated = ?", db.JSON(j.Options), j.Book, j.Options.Dated())
}

// MarkImportWriting records that a claimed job has begun to change the books.
func MarkImportWriting(ctx context.Context, tx *db.Tx, claim *importing.Claim) error {
	return claim.Update(ctx, tx, "writing = TRUE")
}

// Importing reports whether one of a merchant's files is partly stored, so that its books are neither the old nor the new.
func Importing(ctx context.Context, q db.Querier, merchant ident.Merchant) (bool, error) {
	writing, err := db.Get[int](ctx, q, "SELECT COUNT(*) FROM receivable_imports WHERE state = ? AND merchant_id = ? AND writing", importing.Running, merchant)
	return writing > 0, err
}

// LatestImportDate returns the latest day that a file stored in a book was said to describe, or date.Always.
func LatestImportDate(ctx context.Context, q db.Querier, merchant ident.Merchant, book string) (date.Day, error) {
	return db.Get[date.Day](ctx, q, "SELECT COALESCE(MAX(dated), 0) FROM receivable_imports WHERE merchant_id = ? AND book = ? AND writing", merchant, book)
}
