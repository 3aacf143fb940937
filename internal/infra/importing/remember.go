package importing

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing/store"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// History keeps what people said of their files, so that each question is asked once. Said is what holds for every file
// with the same headers. Own is what holds only for that import and its mended rejects, such as a tag. Both are stored
// as JSON.
type History[Said, Own any] struct {
	table store.AnswersTable
	files Files
}

// NewHistory uses the service's table SERVICE_import_answers, and the rejected rows among its files.
func NewHistory[Said, Own any](service string, files Files) History[Said, Own] {
	return History[Said, Own]{table: store.AnswersTable(service + "_import_answers"), files: files}
}

// HistoryOptions is the options of an import that say what to take from earlier ones.
type HistoryOptions struct {
	Forget    bool   `query:"forget" json:"forget,omitempty" doc:"Use nothing that was said of earlier files with these headers. Once the import is done, only its own options are remembered."`
	RejectsOf string `query:"rejects_of" json:"rejects_of,omitempty" maxLength:"40" doc:"For mended rejects, the ID of the import that rejected them, or none. It is needed only if the rows do not show it."`
}

// Previous is what an earlier import has for a file. A job stores it before it changes anything, so that a worker that
// takes over reads the file alike.
type Previous[Said, Own any] struct {
	// Import is the earlier import, or 0 if there is none.
	Import    ident.ID `json:"import,omitempty"`
	ByHeaders Said     `json:"said"`
	// ForRejects is set only if the file is that import's mended rejects.
	ForRejects *Own `json:"own,omitempty"`
}

// Remembered tells a person what an import took from an earlier one.
type Remembered struct {
	Import  ident.ID          `json:"import_id"`
	Rejects bool              `json:"mended_rejects" doc:"The file is that import's rejects, so it replaces no tag and is no snapshot."`
	Columns []string          `json:"columns,omitempty" nullable:"false" doc:"The headers whose field or type, or whose being left out, was remembered."`
	Options map[string]string `json:"options,omitempty" doc:"The other options that it took, such as date_order."`
}

// AddOption notes an option that was taken, unless it is empty.
func (r *Remembered) AddOption(option, value string) {
	if value == "" {
		return
	}
	if r.Options == nil {
		r.Options = map[string]string{}
	}
	r.Options[option] = value
}

// OrNil returns nil if there is nothing to tell.
func (r Remembered) OrNil() *Remembered {
	if !r.Rejects && r.Columns == nil && r.Options == nil {
		return nil
	}
	return &r
}

// Lookup takes the names of a file's columns, from ColumnNames, and its table, which it does not advance. Said may name columns that mended
// rejects no longer have. A problem at rejects_of asks whose they are.
func (m History[Said, Own]) Lookup(ctx context.Context, q db.Querier, job Job, asked HistoryOptions, names []string, table *sheet.Table,
) (recalled Previous[Said, Own], err error) {
	origin, err := m.findOrigin(ctx, q, job, asked, names, table)
	if err != nil {
		return recalled, err
	}
	if origin.Import != 0 {
		recalled.Import, recalled.ForRejects = origin.Import, new(Own)
		return recalled, cmp.Or(json.Unmarshal([]byte(origin.ByHeaders), &recalled.ByHeaders), json.Unmarshal([]byte(origin.ForRejects), recalled.ForRejects))
	}
	headers := headersDigest(names)
	if asked.Forget || headers == "" {
		return recalled, nil
	}
	latest, err := m.table.Latest(ctx, q, job.Merchant, job.Kind, headers)
	if errors.Is(err, db.ErrNoRows) {
		return recalled, nil
	} else if err != nil {
		return recalled, err
	}
	recalled.Import = latest.Import
	return recalled, json.Unmarshal([]byte(latest.ByHeaders), &recalled.ByHeaders)
}

// ListWithRejects returns the latest imports that rejected rows, each with its Own alone.
func (m History[Said, Own]) ListWithRejects(ctx context.Context, q db.Querier, job Job, limit int) ([]Previous[Said, Own], error) {
	latest, err := m.table.ListWithRejects(ctx, q, job.Merchant, job.Kind, limit)
	all := make([]Previous[Said, Own], len(latest))
	for i, answers := range latest {
		all[i].Import, all[i].ForRejects = answers.Import, new(Own)
		err = cmp.Or(err, json.Unmarshal([]byte(answers.ForRejects), all[i].ForRejects))
	}
	return all, err
}

// Save belongs in the transaction that ends a job as done, unless that was a dry run. It takes all that was said,
// with what was recalled. Mended rejects teach only their own rejects, since they may be of an old import.
func (m History[Said, Own]) Save(ctx context.Context, tx *db.Tx, job Job, names []string, rejected int, said Said, own Own) error {
	answers := store.Answers{Import: job.ID, Filename: job.Filename, HeadersDigest: headersDigest(names), Corrected: ReasonColumns(names) > 0, Rejected: rejected}
	if answers.Corrected && rejected == 0 {
		return nil
	}
	saidText, saidErr := json.Marshal(said)
	ownText, ownErr := json.Marshal(own)
	if err := cmp.Or(saidErr, ownErr); err != nil {
		return err
	}
	answers.ByHeaders, answers.ForRejects = string(saidText), string(ownText)
	return m.table.Add(ctx, tx, job.Merchant, job.Kind, answers)
}
