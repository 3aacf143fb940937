package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// ImportJob is an uploaded file, and what has become of it.
type ImportJob struct {
	importing.Job
	Options ImportOptions
	// Layout is nil until the whole file has been read and found fit to store.
	Layout   *ImportLayout
	Progress ImportProgress
}

// ImportOptions say how to read a file and what to do with its rows.
type ImportOptions struct {
	ImportReading
	DryRun     bool    `json:"dry_run,omitempty"`
	KeepRows   bool    `json:"keep_rows,omitempty"`
	FillBlanks bool    `json:"fill_blanks,omitempty"`
	Tag        string  `json:"tag,omitempty"`
	ReplaceTag bool    `json:"replace_tag,omitempty"`
	Confirm    bool    `json:"confirm,omitempty"`
	Consent    Consent `json:"consent"`
	// FileEncoding is the merchant's at the upload, so that every worker reads the file alike.
	FileEncoding string `json:"file_encoding,omitempty"`
	HiddenRows   string `json:"hidden_rows,omitempty"`
	importing.HistoryOptions
	// Pairs has those of the option map that hold several colons.
	Pairs []string `json:"pairs,omitempty"`
}

// ImportForRejects is what only an import's mended rejects take from it.
type ImportForRejects struct {
	Tag        string  `json:"tag,omitempty"`
	Consent    Consent `json:"consent"`
	FillBlanks bool    `json:"fill_blanks,omitempty"`
	// Phone is the header of its phone column, and Shown its notation. A few rows may show neither.
	Phone    string         `json:"phone"`
	Notation sheet.Notation `json:"shown"`
}

// ImportByHeaders is what every file with an import's headers takes from it.
type ImportByHeaders struct {
	ImportReading
	// Attributes has the IDs of those that Map names, by which they are found once they are renamed.
	Attributes map[string]ident.ID `json:"attributes,omitempty"`
}

// PreviousImport is what an earlier import has for a file.
type PreviousImport = importing.Previous[ImportByHeaders, ImportForRejects]

// ImportLayout is how a file was read.
type ImportLayout struct {
	Encoding   string               `json:"encoding,omitempty"`
	Sheet      string               `json:"sheet,omitempty"`
	Columns    []ImportLayoutColumn `json:"columns"`
	HiddenRows int                  `json:"hidden_rows,omitempty"`
	// Previous is for a worker that takes over, and Remembered is the part of it that was used.
	Previous   PreviousImport        `json:"recalled,omitzero"`
	Remembered *importing.Remembered `json:"remembered,omitempty"`
}

// ImportLayoutColumn is what became of one column. One that was left out has no field, and only an attribute has a type.
type ImportLayoutColumn struct {
	Header string           `json:"header"`
	Field  string           `json:"field,omitempty"`
	Type   field.Type       `json:"type,omitempty"`
	Note   *problem.Problem `json:"note,omitempty"`
	// Also is the built-in field that an attribute's column gives too.
	Also string `json:"also,omitempty"`
}

// ImportProgress commits together with the customers that it counts.
type ImportProgress struct {
	Created    int `json:"created"`
	Updated    int `json:"updated"`
	Duplicates int `json:"duplicates"`
	Rejected   int `json:"rejected"`
	Skipped    int `json:"skipped"`
	Untagged   int `json:"untagged"`
	// Both the rows and the tag's members are gone through by phone.
	StoredUpTo   phone.Number `json:"stored_up_to,omitempty"`
	UntaggedUpTo phone.Number `json:"untagged_up_to,omitempty"`
}

const selectImport = "SELECT merchant_id, id, upload_id, kind, state, filename, size, options, layout, progress, rows_read, " +
	"failure, claims, setbacks, created_at, finished_at, trace_id, unended_attempts, done_at_attempt FROM imports i WHERE "

func importFields(j *ImportJob) []any {
	return []any{
		&j.Merchant, &j.ID, &j.Upload, &j.Kind, &j.State, &j.Filename, &j.Size, db.JSON(&j.Options), db.JSON(&j.Layout),
		db.JSON(&j.Progress), &j.RowsRead, db.JSON(&j.Failure), &j.Claims, &j.Setbacks, db.Time(&j.CreatedAt), db.Time(&j.FinishedAt), &j.TraceID,
		&j.Attempts.Unended, &j.Attempts.Done,
	}
}

// AddImport stores a job that no worker has yet.
func AddImport(ctx context.Context, database *db.DB, merchant ident.Merchant, j ImportJob) error {
	_, err := database.Exec(ctx, "INSERT INTO imports (merchant_id, id, upload_id, kind, state, filename, size, options, layout, "+
		"progress, rows_read, failure, claims, setbacks, lease_until, created_at, finished_at, trace_id) "+
		"VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'null', '{}', 0, 'null', 0, 0, 0, ?, 0, ?)",
		merchant, j.ID, j.Upload, j.Kind, j.State, j.Filename, j.Size, db.JSON(j.Options), db.Millis(j.CreatedAt), j.TraceID)
	return err
}

// GetImport returns one job.
func GetImport(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (ImportJob, error) {
	return db.One(ctx, q, importFields, selectImport+"merchant_id = ? AND id = ?", merchant, id)
}

// ImportsBefore returns a page of jobs, newest first.
func ImportsBefore(ctx context.Context, q db.Querier, merchant ident.Merchant, before ident.ID, limit int) ([]ImportJob, error) {
	return db.All(ctx, q, importFields, selectImport+"merchant_id = ? AND id < ? ORDER BY id DESC LIMIT ?", merchant, before, limit)
}

// CountRunningImports returns how many of a merchant's jobs have not ended.
func CountRunningImports(ctx context.Context, q db.Querier, merchant ident.Merchant) (int, error) {
	return db.Get[int](ctx, q, "SELECT COUNT(*) FROM imports WHERE state = ? AND merchant_id = ?", importing.Running, merchant)
}
