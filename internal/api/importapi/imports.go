package importapi

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/imports"
)

// Import is an import job of any kind.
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

	// failure is Error as the service returned it.
	failure *problem.Problem
}

// ImportColumn is how one column of a file was imported.
type ImportColumn struct {
	Header   string        `json:"header" doc:"column_3 if the third column has none, and notes_2 for a second notes."`
	Field    string        `json:"field,omitempty" doc:"The field or attribute that it fills. Absent if it is ignored or empty."`
	Type     string        `json:"type,omitempty" enum:"text,number,date" doc:"An attribute's type."`
	Note     string        `json:"note,omitempty" doc:"What is worth knowing of how it was read."`
	Question *rest.Failure `json:"question,omitempty" doc:"Why it cannot be left out until it is mapped or ignored."`
}

// RejectedRow is a row that an import left out.
type RejectedRow struct {
	Line   int      `json:"line"`
	Code   string   `json:"code"`
	Reason string   `json:"reason"`
	Cells  []string `json:"cells" nullable:"false"`
}

func presentNote(ctx context.Context, note *problem.Problem) string {
	if note == nil {
		return ""
	}
	return note.Detail(rest.LanguageOf(ctx))
}
