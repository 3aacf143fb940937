package intake

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/day"
	"github.com/hongyan-sms/hongyan/internal/field"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/receivable/books"
	"github.com/hongyan-sms/hongyan/internal/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/sheet"
)

// A date further ahead is a slip, and would make the book seem fresh for years.
const mostDaysAhead = 366

var (
	errPair    = problem.Define(problem.Invalid, "invalid_pair", "%.60q does not name both a field and a column", "%.60q 须同时指明字段和表头")
	errTwice   = problem.Define(problem.Invalid, "given_twice", "%.60q is given twice", "%.60q 重复出现")
	errNoField = problem.Define(problem.Invalid, "unknown_field", "there is no field %.60q", "没有 %.60q 字段")
	errFarDate = problem.Define(problem.Invalid, "invalid_date", "%s is more than a year from now", "%s 在一年以后")
)

// BookOptions are what only an import of receivables takes.
type BookOptions struct {
	Book  string `query:"book" doc:"The book that the receivables are in; default unless given."`
	Mode  string `query:"mode" enum:"upsert,snapshot" doc:"A snapshot is the book's whole open list: what it lacks is closed."`
	AsOf  string `query:"as_of" doc:"The date that the file describes, from which paid counts and a snapshot closes."`
	Lines string `query:"lines" enum:"reject,sum" doc:"With sum, rows that share a number and a due date are lines of one invoice."`
}

// Request is what is asked of one import.
type Request struct {
	Kind, Filename  string
	DryRun, Confirm bool
	// Map holds FIELD:HEADER pairs, and Ignore headers.
	Map, Ignore []string
	Reading     sheet.Options
	BookOptions
}

func (r Request) job(ctx context.Context, m store.Merchant, today day.Day) (job Job, err error) {
	job = Job{Job: importing.NewJob(ctx, m.ID, r.Kind, r.Filename), Book: r.Book}
	job.Options = store.ImportOptions{
		Merchant: m, Today: today, Reading: r.Reading, Ignore: r.Ignore,
		DryRun: r.DryRun, Confirm: r.Confirm, Snapshot: r.Mode == "snapshot", SumLines: r.Lines == "sum",
	}
	if job.Options.AsOf, err = day.ParseOr(r.AsOf, day.Always); err != nil {
		return job, problem.In("as_of", err)
	} else if job.Options.AsOf > today+mostDaysAhead {
		return job, errFarDate.New(r.AsOf).At("as_of")
	}
	if job.Options.Map, err = r.mapping(); err == nil && r.Kind == Receivables {
		err = books.CheckBook(&job.Book)
	}
	return job, cmp.Or(err, sheet.CheckEncoding(r.Reading.Encoding))
}

func (r Request) mapping() (map[string]string, error) {
	known, mapped := vocabularies[r.Kind].fields(), map[string]string{}
	for _, pair := range r.Map {
		name, header, found := strings.Cut(pair, ":")
		_, repeated := mapped[field.Key(name)]
		switch {
		case !found || strings.TrimSpace(header) == "":
			return nil, errPair.New(pair).At("map").WithHint("give FIELD:HEADER")
		case !slices.Contains(known, field.Key(name)):
			return nil, errNoField.New(name).At("map").WithHint("use %s", strings.Join(known, ", "))
		case repeated:
			return nil, errTwice.New(header).At("map")
		}
		mapped[field.Key(name)] = header
	}
	return mapped, nil
}
