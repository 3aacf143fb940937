package imports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

var (
	errPair       = problem.Define(problem.Invalid, "invalid_pair", "%.60q does not name both a field and a column", "%.60q 须同时指明字段和表头")
	errTwice      = problem.Define(problem.Invalid, "given_twice", "%.60q is given twice", "%.60q 重复出现")
	errNoField    = problem.Define(problem.Invalid, "unknown_field", "there is no field %.60q", "没有 %.60q 字段")
	errStatusPair = problem.Define(problem.Invalid, "invalid_pair", "%.60q does not give a status the meaning open, paid, void or credit", "%.60q 须同时指明含义（未结、已结清、已作废或冲减应收）和状态")
)

// BookOptions are what only an import of receivables takes.
type BookOptions struct {
	Book  string `query:"book" doc:"The book that the receivables are in; default unless given."`
	Mode  string `query:"mode" enum:"upsert,snapshot" doc:"A snapshot is the book's whole open list: what it lacks is closed."`
	AsOf  string `query:"as_of" doc:"The date that the file describes, from which paid counts and a snapshot closes."`
	Lines string `query:"lines" enum:"reject,sum" doc:"With sum, rows that share a number and a due date are lines of one invoice."`

	Statuses     []string `query:"status,explode" maxItems:"200" doc:"MEANING:WORD, where the meaning of a status is open, paid, void or credit."`
	BlankBalance string   `query:"blank_balance" enum:"paid,open" doc:"What a blank balance means, where the file's total does not tell."`
	Unit         string   `query:"unit" enum:"1,1000,10000,1000000,100000000" doc:"What the amounts are multiplied by, where the file leaves their unit in doubt."`
	Currency     string   `query:"currency" doc:"The code of the currency of the rows that name none. It wins over a title or a footer."`
}

// Request is what is asked of one import.
type Request struct {
	Kind, Filename  string
	DryRun, Confirm bool
	// Map holds FIELD:HEADER pairs, and Ignore headers.
	Map, Ignore []string
	Reading     sheet.Options
	importing.HistoryOptions
	BookOptions
}

func (r Request) job(m store.Merchant, today date.Day) (job Job, err error) {
	job = Job{Book: r.Book}
	job.Options = store.ImportOptions{
		Merchant: m, Today: today, Reading: r.Reading, Ignore: r.Ignore,
		DryRun: r.DryRun, Confirm: r.Confirm, Snapshot: r.Mode == "snapshot", SumLines: r.Lines == "sum",
		BlankBalance: r.BlankBalance, Unit: r.Unit, Currency: strings.ToUpper(r.Currency),
		HistoryOptions: r.HistoryOptions, BookGiven: r.Book != "", LinesGiven: r.Lines != "",
	}
	if r.Currency != "" {
		if err := money.CheckCurrency(job.Options.Currency); err != nil {
			return job, err
		}
	}
	if r.AsOf != "" {
		if job.Options.AsOf, err = date.ParseUpTo(r.AsOf, today); err != nil {
			return job, problem.In("as_of", err)
		}
	}
	if job.Options.Statuses, err = r.statusOptions(); err != nil {
		return job, err
	}
	if job.Options.Map, job.Options.MapMore, err = r.mapping(); err != nil {
		return job, err
	}
	if r.Kind == Receivables {
		if err := books.CheckBook(&job.Book); err != nil {
			return job, err
		}
	}
	return job, sheet.CheckEncoding(r.Reading.Encoding)
}

// mapping returns the first header of each field, and the field of each further header.
func (r Request) mapping() (first, more map[string]string, err error) {
	known := vocabularies[r.Kind].fields()
	first, more = map[string]string{}, map[string]string{}
	for _, pair := range r.Map {
		given, header, found := strings.Cut(pair, ":")
		name := field.Key(given)
		switch _, repeated := first[name]; {
		case !found || strings.TrimSpace(header) == "":
			return nil, nil, errPair.New(pair).At("map").WithHint("give FIELD:HEADER")
		case !slices.Contains(known, name):
			return nil, nil, errNoField.New(given).At("map").WithHint("use %s", strings.Join(known, ", "))
		case repeated && (!slices.Contains(repeatable, name) || more[header] != ""):
			return nil, nil, errTwice.New(header).At("map")
		case repeated:
			more[header] = name
		default:
			first[name] = header
		}
	}
	return first, more, nil
}

func (r Request) statusOptions() (map[string]string, error) {
	given := map[string]string{}
	for _, pair := range r.Statuses {
		meaning, word, _ := strings.Cut(pair, ":")
		key := statusKey(word)
		if statusByName[meaning] == unknownStatus || key == "" {
			return nil, errStatusPair.New(pair).At("status").WithHint("give open:WORD, paid:WORD, void:WORD or credit:WORD")
		}
		if cmp.Or(given[key], meaning) != meaning {
			return nil, errTwice.New(word).At("status")
		}
		given[key] = meaning
	}
	return given, nil
}
