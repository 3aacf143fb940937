package imports

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// said is what a person has said of a file's columns, which holds for every file with its headers.
type said struct {
	Map          map[string]string `json:"map,omitempty"`
	MapMore      map[string]string `json:"map_more,omitempty"`
	Ignore       []string          `json:"ignore,omitempty"`
	Statuses     map[string]string `json:"statuses,omitempty"`
	BlankBalance string            `json:"blank_balance,omitempty"`
	Answers      map[string]string `json:"answers,omitempty"`
	SumLines     bool              `json:"sum_lines,omitempty"`
	Notation     sheet.Notation    `json:"notation"`
}

// origin is what mended rejects take from their import, and cannot show by themselves.
type origin struct {
	Book         string         `json:"book,omitempty"`
	AsOf         date.Day       `json:"as_of,omitempty"`
	Notation     sheet.Notation `json:"notation"`
	Zeros        map[string]int `json:"zeros,omitempty"`
	Sign         string         `json:"sign,omitempty"`
	BlankBalance string         `json:"blank_balance,omitempty"`
	remainder
}

// lesson is what an import teaches once it is done.
type lesson struct {
	names  []string
	origin origin
}

// identifying leaves out the last columns that a file's rejects have, and the file has not if it gives them in headings.
func identifying(names []string) []string {
	for len(names) > 1 && slices.Contains([]string{customerField, currencyField, statusField}, strings.TrimSuffix(names[len(names)-1], "_2")) {
		names = names[:len(names)-1]
	}
	return names
}

// applyHistory completes a job's options with what earlier imports have taught. It stores them, so that every worker reads
// the file alike.
func (r *run) applyHistory(ctx context.Context, table *sheet.Table) error {
	names := importing.ColumnNames(table, longestHeader)
	r.lesson.names = identifying(names)
	o := &r.job.Options
	if err := r.recallRemainders(ctx, names); err != nil {
		return err
	}
	if o.Recalled || r.job.Writing {
		return nil
	}
	recalled, err := r.history.Lookup(ctx, r.db, r.job.Job, o.HistoryOptions, r.lesson.names, table)
	if err != nil {
		return err
	}
	told := importing.Remembered{Import: recalled.Import, Rejects: recalled.ForRejects != nil}
	recalled.ByHeaders.complete(o, names, &told)
	if own := recalled.ForRejects; own != nil {
		if !o.BookGiven {
			r.job.Book = own.Book
			told.AddOption("book", own.Book)
		}
		if o.AsOf == date.Always {
			o.AsOf = own.AsOf
			told.AddOption("as_of", own.AsOf.String())
		}
		o.Assumed = sheet.Notation{
			DateOrder: cmp.Or(own.Notation.DateOrder, o.Assumed.DateOrder), DecimalMark: cmp.Or(own.Notation.DecimalMark, o.Assumed.DecimalMark),
		}
		o.Taken, o.Zeros, o.Sign, o.BlankBalance = own.Taken, own.Zeros, own.Sign, cmp.Or(o.BlankBalance, own.BlankBalance)
	}
	if importing.ReasonColumns(names) > 0 { // A few rows are never a book's whole list.
		o.Snapshot, o.Mended = false, true
	}
	o.Recalled, o.Remembered = true, told
	return store.SaveImportOptions(ctx, r.db, r.claim, r.job)
}

// complete adds to some options what they do not speak of themselves.
func (s said) complete(o *store.ImportOptions, names []string, told *importing.Remembered) {
	spoken := slices.Concat(o.Ignore, slices.Collect(maps.Values(o.Map)), slices.Collect(maps.Keys(o.MapMore)))
	applies := func(header string) bool {
		same := func(other string) bool { return sameHeader(header, other) }
		if slices.ContainsFunc(spoken, same) || !slices.ContainsFunc(names, same) {
			return false
		}
		told.Columns = append(told.Columns, header)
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
	slices.Sort(told.Columns)

	var words []string
	for _, word := range slices.Sorted(maps.Keys(s.Statuses)) {
		if o.Statuses[word] == "" {
			o.Statuses[word], words = s.Statuses[word], append(words, s.Statuses[word]+":"+word)
		}
	}
	told.AddOption("status", strings.Join(words, ", "))
	if o.BlankBalance == "" {
		o.BlankBalance = s.BlankBalance
		told.AddOption("blank_balance", s.BlankBalance)
	}
	if s.SumLines && !o.LinesGiven {
		o.SumLines = true
		told.AddOption("lines", "sum")
	}
	o.Assumed, o.Answers = s.Notation, s.Answers
}

// answer returns what is given for an option, or else was given when a file left it in doubt by the same words. Other
// words may mean another unit or currency.
func (r *run) answer(option, given, words string) string {
	const mostAnswers = 50
	o, key := &r.job.Options, option+":"+words
	if given == "" {
		o.Remembered.AddOption(option, o.Answers[key])
		return o.Answers[key]
	}
	if o.Answers == nil || len(o.Answers) >= mostAnswers {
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

// noteOrigin keeps how a file was read, for its rejects.
func (r *run) noteOrigin(f *file) {
	o := r.job.Options
	own := origin{Book: r.job.Book, AsOf: o.AsOf, Notation: f.notation.shown, Sign: f.notation.sign, Zeros: map[string]int{}, remainder: newRemainder(o)}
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
	r.lesson.origin = own
}

// saveHistory belongs in the transaction that ends a job as done.
func (r *run) saveHistory(ctx context.Context, tx *db.Tx) error {
	o := r.job.Options
	if r.progress.Rejected == 0 {
		r.lesson.origin.remainder = remainder{}
	}
	return r.history.Save(ctx, tx, r.job.Job, r.lesson.names, r.progress.Rejected, said{
		Map: o.Map, MapMore: o.MapMore, Ignore: o.Ignore, Statuses: o.Statuses, BlankBalance: o.BlankBalance, Answers: o.Answers, SumLines: o.SumLines,
		Notation: sheet.Notation{
			DateOrder: cmp.Or(o.Reading.DateOrder, o.Assumed.DateOrder), DecimalMark: cmp.Or(o.Reading.DecimalMark, o.Assumed.DecimalMark),
		},
	}, r.lesson.origin)
}
