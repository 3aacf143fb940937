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

// Import is an uploaded file, and what has become of it.
type Import struct {
	importing.Job
	Book string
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
	// What the request gave itself is never replaced by what is remembered.
	BookGiven  bool `json:"book_given,omitempty"`
	LinesGiven bool `json:"lines_given,omitempty"`
	// Recalled is set once the options have been completed from earlier imports.
	Recalled bool `json:"recalled,omitempty"`
	// Assumed settles only what the file leaves in doubt, and Zeros has the units that mended rejects no longer name.
	Assumed sheet.Notation `json:"assumed,omitzero"`
	Zeros   map[string]int `json:"zeros,omitempty"`
	// Sign is the 元 that their import's title had.
	Sign string `json:"sign,omitempty"`
	// Answers has the units and currencies that were given for earlier files, by the words that raised the question.
	Answers map[string]string `json:"answers,omitempty"`
	// Mended is set for mended rejects. Taken then has what their import stored.
	Mended bool      `json:"mended,omitempty"`
	Taken  TakenRows `json:"taken_rows,omitzero"`
	// Remembered is what they took that way.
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

// dated is the day that the file was said to describe, which a snapshot always is.
func (o ImportOptions) dated() date.Day {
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
	// Question is why it cannot be left out until a person says so.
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

const selectImport = `SELECT merchant_id, id, upload_id, kind, state, book, filename, size, writing, options, layout, progress, rows_read,
	failure, claims, setbacks, created_at, finished_at, trace_id, unended_attempts, done_at_attempt FROM receivable_imports i WHERE `

func importFields(j *Import) []any {
	return []any{
		&j.Merchant, &j.ID, &j.Upload, &j.Kind, &j.State, &j.Book, &j.Filename, &j.Size, &j.Writing, db.JSON(&j.Options), db.JSON(&j.Layout),
		db.JSON(&j.Progress), &j.RowsRead, db.JSON(&j.Failure), &j.Claims, &j.Setbacks, db.Time(&j.CreatedAt), db.Time(&j.FinishedAt), &j.TraceID,
		&j.Attempts.Unended, &j.Attempts.Done,
	}
}

// AddImport stores a job that no worker has yet.
func AddImport(ctx context.Context, database *db.DB, merchant ident.Merchant, j Import) error {
	_, err := database.Exec(ctx, `INSERT INTO receivable_imports (merchant_id, id, turn, upload_id, kind, state, book, dated, filename, size,
		options, created_at, writing, layout, progress, rows_read, failure, claims, setbacks, lease_until, finished_at, trace_id)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, FALSE, '{}', '{}', 0, 'null', 0, 0, 0, 0, ?)`,
		merchant, j.ID, j.ID, j.Upload, j.Kind, j.State, j.Book, j.Options.dated(), j.Filename, j.Size, db.JSON(j.Options), db.Millis(j.CreatedAt), j.TraceID)
	return err
}

// GetImport returns one job.
func GetImport(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Import, error) {
	return db.One(ctx, q, importFields, selectImport+"merchant_id = ? AND id = ?", merchant, id)
}

// ImportsBefore returns a page of the jobs of a kind, newest first.
func ImportsBefore(ctx context.Context, q db.Querier, merchant ident.Merchant, kind string, before ident.ID, limit int) ([]Import, error) {
	return db.All(ctx, q, importFields, selectImport+"merchant_id = ? AND id < ? AND kind = ? ORDER BY id DESC LIMIT ?", merchant, before, kind, limit)
}

const countRunningImports = "SELECT COUNT(*) FROM receivable_imports WHERE state = ? AND merchant_id = ?"

// CountRunningImports returns how many of a merchant's jobs have not ended.
func CountRunningImports(ctx context.Context, q db.Querier, merchant ident.Merchant) (int, error) {
	return db.Get[int](ctx, q, countRunningImports, importing.Running, merchant)
}

// Importing reports whether one of a merchant's files is partly stored, so that its books are neither the old nor the new.
func Importing(ctx context.Context, q db.Querier, merchant ident.Merchant) (bool, error) {
	writing, err := db.Get[int](ctx, q, countRunningImports+" AND writing", importing.Running, merchant)
	return writing > 0, err
}

// LatestImportDate returns the latest day that a file stored in a book was said to describe, or day.Always.
func LatestImportDate(ctx context.Context, q db.Querier, merchant ident.Merchant, book string) (date.Day, error) {
	return db.Get[date.Day](ctx, q, "SELECT COALESCE(MAX(dated), 0) FROM receivable_imports WHERE merchant_id = ? AND book = ? AND writing", merchant, book)
}
