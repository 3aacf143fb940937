package imports

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// savedOptions holds a user's choices for a file, which are reused for every file with the same headers.
type savedOptions struct {
	Map          map[string]string `json:"map,omitempty"`
	MapMore      map[string]string `json:"map_more,omitempty"`
	Ignore       []string          `json:"ignore,omitempty"`
	Statuses     map[string]string `json:"statuses,omitempty"`
	BlankBalance string            `json:"blank_balance,omitempty"`
	Answers      map[string]string `json:"answers,omitempty"`
	SumLines     bool              `json:"sum_lines,omitempty"`
	Notation     sheet.Notation    `json:"notation"`
}

// rejectsContext is what a corrected file of rejects inherits from its import, since its own rows cannot show it.
type rejectsContext struct {
	Book         string         `json:"book,omitempty"`
	AsOf         date.Day       `json:"as_of,omitempty"`
	Notation     sheet.Notation `json:"notation"`
	Zeros        map[string]int `json:"zeros,omitempty"`
	Sign         string         `json:"sign,omitempty"`
	BlankBalance string         `json:"blank_balance,omitempty"`
	rowHistory
}

// historyEntry is what an import saves for later ones once it is done.
type historyEntry struct {
	names   []string
	rejects rejectsContext
}

// identifyingHeaders returns the headers that identify a kind of file. It drops the trailing columns that an import adds for
// values in headings, so that a file and its rejects match.
func identifyingHeaders(names []string) []string {
	for len(names) > 1 && slices.Contains([]string{customerField, currencyField, statusField}, strings.TrimSuffix(names[len(names)-1], "_2")) {
		names = names[:len(names)-1]
	}
	return names
}

// applyHistory completes a job's options from earlier imports. It stores the result, so that every attempt reads the
// file the same way.
func (r *run) applyHistory(ctx context.Context, table *sheet.Table) error {
	names := importing.ColumnNames(table, maxHeaderLength)
	r.toSave.names = identifyingHeaders(names)
	o := &r.job.Options
	if err := r.loadRowHistories(ctx, names); err != nil {
		return fmt.Errorf("load earlier rejects: %w", err)
	}
	if o.Recalled || r.job.Writing {
		return nil
	}
	recalled, err := r.history.Lookup(ctx, r.db, r.job.Job, o.HistoryOptions, r.toSave.names, table)
	if err != nil {
		return fmt.Errorf("look up earlier imports: %w", err)
	}
	remembered := importing.Remembered{Import: recalled.Import, Rejects: recalled.ForRejects != nil}
	recalled.ByHeaders.applyTo(o, names, &remembered)
	if own := recalled.ForRejects; own != nil {
		if !o.BookGiven {
			r.job.Book = own.Book
			remembered.AddOption("book", own.Book)
		}
		if o.AsOf == date.Always {
			o.AsOf = own.AsOf
			remembered.AddOption("as_of", own.AsOf.String())
		}
		o.Assumed = sheet.Notation{
			DateOrder: cmp.Or(own.Notation.DateOrder, o.Assumed.DateOrder), DecimalMark: cmp.Or(own.Notation.DecimalMark, o.Assumed.DecimalMark),
		}
		o.Taken, o.Zeros, o.Sign = own.Taken, own.Zeros, own.Sign
		o.BlankBalance = cmp.Or(o.BlankBalance, own.BlankBalance)
	}
	if importing.ReasonColumns(names) > 0 { // A few rows are never a book's whole list.
		o.Snapshot, o.Mended = false, true
	}
	o.Recalled, o.Remembered = true, remembered
	return store.SaveImportOptions(ctx, r.db, r.claim, r.job)
}

// applyTo fills in the options that the request did not set, and lists them in remembered.
func (s savedOptions) applyTo(o *store.ImportOptions, names []string, remembered *importing.Remembered) {
	explicit := slices.Concat(o.Ignore, slices.Collect(maps.Values(o.Map)), slices.Collect(maps.Keys(o.MapMore)))
	applies := func(header string) bool {
		same := func(other string) bool { return sameHeader(header, other) }
		if slices.ContainsFunc(explicit, same) || !slices.ContainsFunc(names, same) {
			return false
		}
		remembered.Columns = append(remembered.Columns, header)
		return true
	}
	mapped := maps.Clone(o.Map)
	o.Map, o.MapMore, o.Statuses = orEmpty(o.Map), orEmpty(o.MapMore), orEmpty(o.Statuses)
	for name, header := range s.Map {
		if mapped[name] == "" && applies(header) {
			o.Map[name] = header
		}
	}
	for header, name := range s.MapMore {
		if mapped[name] == "" && applies(header) {
			o.MapMore[header] = name
		}
	}
	for _, header := range s.Ignore {
		if applies(header) {
			o.Ignore = append(o.Ignore, header)
		}
	}
	slices.Sort(remembered.Columns)

	var words []string
	for _, word := range slices.Sorted(maps.Keys(s.Statuses)) {
		if o.Statuses[word] == "" {
			o.Statuses[word] = s.Statuses[word]
			words = append(words, s.Statuses[word]+":"+word)
		}
	}
	remembered.AddOption("status", strings.Join(words, ", "))
	if o.BlankBalance == "" {
		o.BlankBalance = s.BlankBalance
		remembered.AddOption("blank_balance", s.BlankBalance)
	}
	if s.SumLines && !o.LinesGiven {
		o.SumLines = true
		remembered.AddOption("lines", "sum")
	}
	o.Assumed, o.Answers = s.Notation, s.Answers
}

// answer returns the value given for an option, or else the value given for an earlier file that was ambiguous by the
// same words. Other words may mean another unit or currency.
func (r *run) answer(option, given, words string) string {
	const maxAnswers = 50
	o, key := &r.job.Options, option+":"+words
	if given == "" {
		o.Remembered.AddOption(option, o.Answers[key])
		return o.Answers[key]
	}
	if o.Answers == nil || len(o.Answers) >= maxAnswers {
		o.Answers = map[string]string{}
	}
	o.Answers[key] = given
	return given
}

func orEmpty[V any](pairs map[string]V) map[string]V {
	if pairs == nil {
		return map[string]V{}
	}
	return pairs
}

// recordRejectsContext keeps how a file was read, for its rejects.
func (r *run) recordRejectsContext(f *file) {
	o := r.job.Options
	own := rejectsContext{Book: r.job.Book, AsOf: o.AsOf, Notation: f.notation.detected, Sign: f.notation.sign, Zeros: map[string]int{}, rowHistory: newRowHistory(o)}
	if o.Snapshot {
		own.AsOf = o.Date()
	}
	for _, column := range f.notation.money {
		if column.zeros != 0 {
			own.Zeros[f.names[column.at]] = column.zeros
		}
	}
	if f.blankIsPaid {
		own.BlankBalance = "paid"
	}
	r.toSave.rejects = own
}

// saveHistory must run in the transaction that marks the job as done.
func (r *run) saveHistory(ctx context.Context, tx *db.Tx) error {
	o := r.job.Options
	if r.progress.Rejected == 0 {
		r.toSave.rejects.rowHistory = rowHistory{}
	}
	return r.history.Save(ctx, tx, r.job.Job, r.toSave.names, r.progress.Rejected, savedOptions{
		Map: o.Map, MapMore: o.MapMore, Ignore: o.Ignore, Statuses: o.Statuses, BlankBalance: o.BlankBalance, Answers: o.Answers, SumLines: o.SumLines,
		Notation: sheet.Notation{
			DateOrder: cmp.Or(o.Reading.DateOrder, o.Assumed.DateOrder), DecimalMark: cmp.Or(o.Reading.DecimalMark, o.Assumed.DecimalMark),
		},
	}, r.toSave.rejects)
}
