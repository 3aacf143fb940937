package importing

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing/store"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// History remembers the options that users gave for their files, so that each question is asked only once. ByHeaders is
// the options that apply to every file with the same headers. ForRejects is those that apply only to one import and its
// corrected rejects, such as a tag. Both are stored as JSON.
type History[ByHeaders, ForRejects any] struct {
	table store.AnswersTable
	files Files
}

// NewHistory returns the history in the table <service>_import_answers. It recognises corrected rejects by comparing them
// with the rejected rows in files.
func NewHistory[ByHeaders, ForRejects any](service string, files Files) History[ByHeaders, ForRejects] {
	return History[ByHeaders, ForRejects]{table: store.AnswersTable(service + "_import_answers"), files: files}
}

// HistoryOptions are the request options that control what an import inherits from earlier ones.
type HistoryOptions struct {
	Forget    bool   `query:"forget" json:"forget,omitempty" doc:"Use nothing that was said of earlier files with these headers. Once the import is done, only its own options are remembered."`
	RejectsOf string `query:"rejects_of" json:"rejects_of,omitempty" maxLength:"40" doc:"For mended rejects, the ID of the import that rejected them, or none. It is needed only if the rows do not show it."`
}

// Previous is what a file inherits from an earlier import. A job stores it before changing anything, so that a worker that
// takes over reads the file in the same way.
type Previous[ByHeaders, ForRejects any] struct {
	// Import is the earlier import, or 0 if there is none.
	Import    ident.ID  `json:"import,omitempty"`
	ByHeaders ByHeaders `json:"said"`
	// ForRejects is set only if the file is the corrected rejects of that import.
	ForRejects *ForRejects `json:"own,omitempty"`
}

// Remembered shows the user what an import inherited from an earlier one.
type Remembered struct {
	Import  ident.ID          `json:"import_id"`
	Rejects bool              `json:"mended_rejects" doc:"The file is that import's rejects, so it replaces no tag and is no snapshot."`
	Columns []string          `json:"columns,omitempty" nullable:"false" doc:"The headers whose field or type, or whose being left out, was remembered."`
	Options map[string]string `json:"options,omitempty" doc:"The other options that it took, such as date_order."`
}

// AddOption records an inherited option, unless its value is empty.
func (r *Remembered) AddOption(option, value string) {
	if value == "" {
		return
	}
	if r.Options == nil {
		r.Options = map[string]string{}
	}
	r.Options[option] = value
}

// OrNil returns nil if nothing was inherited.
func (r Remembered) OrNil() *Remembered {
	if !r.Rejects && r.Columns == nil && r.Options == nil {
		return nil
	}
	return &r
}

// Lookup returns what a file inherits. It takes the file's ColumnNames, and its table, which it does not advance. The result
// may name columns that corrected rejects no longer have. If it is unclear which import such rejects came from, Lookup
// returns a problem for the field rejects_of.
func (h History[ByHeaders, ForRejects]) Lookup(ctx context.Context, q db.Querier, job Job, options HistoryOptions, names []string, table *sheet.Table,
) (previous Previous[ByHeaders, ForRejects], err error) {
	origin, err := h.findOrigin(ctx, q, job, options, names, table)
	if err != nil {
		return previous, err
	}
	if origin.Import != 0 {
		previous.Import = origin.Import
		if err := json.Unmarshal([]byte(origin.ByHeaders), &previous.ByHeaders); err != nil {
			return previous, err
		}
		previous.ForRejects = new(ForRejects)
		err = json.Unmarshal([]byte(origin.ForRejects), previous.ForRejects)
		return previous, err
	}
	digest := headersDigest(names)
	if options.Forget || digest == "" {
		return previous, nil
	}
	latest, err := h.table.Latest(ctx, q, job.Merchant, job.Kind, digest)
	if errors.Is(err, db.ErrNoRows) {
		return previous, nil
	}
	if err != nil {
		return previous, err
	}
	previous.Import = latest.Import
	err = json.Unmarshal([]byte(latest.ByHeaders), &previous.ByHeaders)
	return previous, err
}

// ListWithRejects returns the merchant's latest imports of the job's kind that rejected rows. ByHeaders is not set.
func (h History[ByHeaders, ForRejects]) ListWithRejects(ctx context.Context, q db.Querier, job Job, limit int) ([]Previous[ByHeaders, ForRejects], error) {
	latest, err := h.table.ListWithRejects(ctx, q, job.Merchant, job.Kind, limit)
	if err != nil {
		return nil, err
	}
	all := make([]Previous[ByHeaders, ForRejects], len(latest))
	for i, answers := range latest {
		all[i] = Previous[ByHeaders, ForRejects]{Import: answers.Import, ForRejects: new(ForRejects)}
		if err := json.Unmarshal([]byte(answers.ForRejects), all[i].ForRejects); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Save records an import's options, including those that it inherited. Call it in the transaction that ends a job as done,
// but not for a dry run. The options of corrected rejects pass only to their own rejects, because the original import may
// be older than the latest file with those headers.
func (h History[ByHeaders, ForRejects]) Save(ctx context.Context, tx *db.Tx, job Job, names []string, rejected int, byHeaders ByHeaders, forRejects ForRejects,
) error {
	corrected := ReasonColumns(names) > 0
	if corrected && rejected == 0 {
		return nil
	}
	byHeadersJSON, err := json.Marshal(byHeaders)
	if err != nil {
		return err
	}
	forRejectsJSON, err := json.Marshal(forRejects)
	if err != nil {
		return err
	}
	return h.table.Add(ctx, tx, job.Merchant, job.Kind, store.Answers{
		Import: job.ID, Filename: job.Filename, HeadersDigest: headersDigest(names), Corrected: corrected, Rejected: rejected,
		ByHeaders: string(byHeadersJSON), ForRejects: string(forRejectsJSON),
	})
}
