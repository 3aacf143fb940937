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

// Imports is the service's table of import jobs, of all kinds.
const Imports importing.Table = "imports"

// ImportJob is an import of customers.
type ImportJob struct {
	importing.Job
	Options ImportOptions
	// Layout is nil until the whole file has been read and accepted.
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
	// FileEncoding is the merchant's setting at the time of the upload, so that every worker reads the file in the same way.
	FileEncoding string `json:"file_encoding,omitempty"`
	HiddenRows   string `json:"hidden_rows,omitempty"`
	importing.HistoryOptions
	// Pairs has the values of the option map that contain several colons. Only the file's headers show where to split them.
	Pairs []string `json:"pairs,omitempty"`
}

// ImportForRejects is the options that only an import's corrected rejects inherit.
type ImportForRejects struct {
	Tag        string  `json:"tag,omitempty"`
	Consent    Consent `json:"consent"`
	FillBlanks bool    `json:"fill_blanks,omitempty"`
	// Phone is the header of the phone column, and Notation is how the file wrote dates and numbers. A few corrected rows
	// may not be enough to detect either.
	Phone    string         `json:"phone"`
	Notation sheet.Notation `json:"shown"`
}

// ImportByHeaders is the options that every later file with the same headers inherits.
type ImportByHeaders struct {
	ImportReading
	// Attributes has the IDs of the attributes that Map names, so that they are still found after being renamed.
	Attributes map[string]ident.ID `json:"attributes,omitempty"`
}

// PreviousImport is what a file inherits from an earlier import.
type PreviousImport = importing.Previous[ImportByHeaders, ImportForRejects]

// ImportLayout is how a file was read.
type ImportLayout struct {
	Encoding   string               `json:"encoding,omitempty"`
	Sheet      string               `json:"sheet,omitempty"`
	Columns    []ImportLayoutColumn `json:"columns"`
	HiddenRows int                  `json:"hidden_rows,omitempty"`
	// Previous is stored for a worker that takes over. Remembered is the part of it that was used.
	Previous   PreviousImport        `json:"recalled,omitzero"`
	Remembered *importing.Remembered `json:"remembered,omitempty"`
}

// ImportLayoutColumn is how one column was imported. An ignored column has no field, and only an attribute has a type.
type ImportLayoutColumn struct {
	Header string           `json:"header"`
	Field  string           `json:"field,omitempty"`
	Type   field.Type       `json:"type,omitempty"`
	Note   *problem.Problem `json:"note,omitempty"`
	// Also is the built-in field that an attribute's column fills as well.
	Also string `json:"also,omitempty"`
}

// ImportProgress is committed together with the customers that it counts.
type ImportProgress struct {
	Created    int `json:"created"`
	Updated    int `json:"updated"`
	Duplicates int `json:"duplicates"`
	Rejected   int `json:"rejected"`
	Skipped    int `json:"skipped"`
	Untagged   int `json:"untagged"`
	// The rows and the tag's members are both processed in the order of their phones. These are the positions reached.
	StoredUpTo   phone.Number `json:"stored_up_to,omitempty"`
	UntaggedUpTo phone.Number `json:"untagged_up_to,omitempty"`
}

// BindColumns pairs the columns of an import of customers with its fields.
func (j *ImportJob) BindColumns(column db.Bind) {
	column("options", db.JSON(&j.Options))
	column("layout", db.JSON(&j.Layout))
	column("progress", db.JSON(&j.Progress))
}

// DeleteImportPhones deletes the phone numbers that an import needs only while it runs.
func DeleteImportPhones(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID) error {
	progress, err := db.One(ctx, tx, func(p *ImportProgress) []any { return []any{db.JSON(p)} },
		"SELECT progress FROM imports WHERE merchant_id = ? AND id = ?", merchant, id)
	if err != nil {
		return err
	}
	progress.StoredUpTo, progress.UntaggedUpTo = "", ""
	if _, err := tx.Exec(ctx, "UPDATE imports SET progress = ? WHERE merchant_id = ? AND id = ?", db.JSON(progress), merchant, id); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, "DELETE FROM import_refusals WHERE merchant_id = ? AND import_id = ?", merchant, id)
	return err
}

// DeleteImportNotes deletes the notes on columns, which may quote cells, from a merchant's imports with IDs below before.
func DeleteImportNotes(ctx context.Context, database *db.DB, merchant ident.Merchant, before ident.ID) error {
	jobs, err := db.All(ctx, database, func(j *ImportJob) []any { return []any{&j.ID, db.JSON(&j.Layout)} },
		`SELECT id, layout FROM imports WHERE merchant_id = ? AND id < ? AND kind = 'customers' AND INSTR(layout, '"note":') > 0`, merchant, before)
	if err != nil {
		return err
	}
	for _, job := range jobs {
		for at := range job.Layout.Columns {
			job.Layout.Columns[at].Note = nil
		}
		if _, err := database.Exec(ctx, "UPDATE imports SET layout = ? WHERE merchant_id = ? AND id = ?", db.JSON(job.Layout), merchant, job.ID); err != nil {
			return err
		}
	}
	return nil
}
