package imports

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

// fixture is the service with no workers, so that a test can play each of them. Its today is 2024-06-01.
type fixture struct {
	*Service
	pipeline *importing.Pipeline
	t        *testing.T
	books    *books.Service
	shop     store.Merchant
}

func newFixture(t *testing.T) fixture {
	t.Parallel()
	database := dbtest.Open(t, store.Schema)
	files, err := blob.OpenFolder(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, files.Close()) })
	clock := func() time.Time { return time.Date(2024, time.June, 1, 4, 0, 0, 0, time.UTC) }
	pipeline := importing.New(importing.Deps{
		DB: database, Table: store.Imports, Files: importing.Files{Store: files, Folder: "receivable-imports"},
		Budget: memory.Fixed(memory.MinSize), Log: slog.New(slog.DiscardHandler), Clock: clock,
	})
	return fixture{New(pipeline), pipeline, t, books.New(database, clock), newShop()}
}

func newShop() store.Merchant {
	return store.Merchant{ID: ident.Merchant(ident.New()), Timezone: "Asia/Shanghai", Region: "CN", Currency: "CNY"}
}

// start takes options such as "mode=snapshot".
func (s fixture) start(file string, options ...string) Job {
	r := Request{Kind: Receivables}
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		switch name {
		case "map":
			r.Map = append(r.Map, value)
		case "ignore":
			r.Ignore = append(r.Ignore, value)
		case "status":
			r.Statuses = append(r.Statuses, value)
		case "forget":
			r.Forget = true
		case "date_order":
			r.Reading.DateOrder = sheet.DateOrder(value)
		case "dry_run", "confirm":
			*map[string]*bool{"dry_run": &r.DryRun, "confirm": &r.Confirm}[name] = true
		default:
			*map[string]*string{
				"kind": &r.Kind, "book": &r.Book, "mode": &r.Mode, "as_of": &r.AsOf, "lines": &r.Lines,
				"blank_balance": &r.BlankBalance, "unit": &r.Unit, "currency": &r.Currency,
			}[name] = value
		}
	}
	job, err := s.Start(s.t.Context(), s.shop, r, strings.NewReader(file))
	require.NoError(s.t, err)
	return job
}

func (s fixture) take(after time.Duration) *run {
	claim, err := s.pipeline.Claim(s.t.Context(), sheet.MaxFileBytes, time.Now().Add(after))
	require.NoError(s.t, err)
	return claim.Task.(*run)
}

func (s fixture) finish(r *run) Job {
	require.NoError(s.t, s.pipeline.Work(s.t.Context(), r.claim))
	job, err := s.Importer(r.job.Kind).Get(s.t.Context(), r.job.Merchant, r.job.ID)
	require.NoError(s.t, err)
	return job
}

func (s fixture) try(file string, options ...string) Job {
	s.start(file, options...)
	return s.finish(s.take(0))
}

// load imports a file, and returns the counts that are not zero.
func (s fixture) load(file string, options ...string) string {
	s.t.Helper()
	job := s.try(file, options...)
	require.Nil(s.t, job.Failure)
	return counted(job.Progress)
}

func counted(p store.ImportProgress) string {
	var counts []string
	names := strings.Fields("created updated duplicates rejected skipped closed not_owed")
	for i, count := range []int{p.Created, p.Updated, p.Duplicates, p.Rejected, p.Skipped, p.Closed, p.NotOwed} {
		if count != 0 {
			counts = append(counts, fmt.Sprint(count, " ", names[i]))
		}
	}
	return strings.Join(counts, ", ")
}

func (s fixture) refusal(code, file string, options ...string) string {
	s.t.Helper()
	failure := s.try(file, options...).Failure
	require.NotNil(s.t, failure)
	require.Equal(s.t, code, failure.Code, failure.English)
	return failure.Error()
}

func (s fixture) rejected(job Job) []string {
	rows, err := s.Importer(job.Kind).RejectedRows(s.t.Context(), s.shop.ID, job.ID, page.Request{Limit: 1000})
	require.NoError(s.t, err)
	return xslices.Map(rows.Items, func(row sheet.RejectedRow) string {
		return strings.TrimSpace(fmt.Sprint(row.Line, " ", row.Reason.Code, " ", row.Reason.Field))
	})
}

func (s fixture) stored(numbers ...string) []store.Receivable {
	found, err := store.ReceivablesNumbered(s.t.Context(), s.db, s.shop.ID, books.DefaultBook, numbers)
	require.NoError(s.t, err)
	slices.SortFunc(found, func(a, b store.Receivable) int {
		return strings.Compare(a.Number+" "+a.Instalment, b.Number+" "+b.Instalment)
	})
	return found
}

func (s fixture) on(day string, numbers ...string) []books.Receivable {
	on, err := date.Parse(day)
	require.NoError(s.t, err)
	return xslices.Map(s.stored(numbers...), func(r store.Receivable) books.Receivable {
		shown, err := s.books.Get(s.t.Context(), s.shop, r.ID, on)
		require.NoError(s.t, err)
		return shown
	})
}

// open returns what is left of some numbers on a date.
func (s fixture) open(day string, numbers ...string) string {
	return strings.Join(xslices.Map(s.on(day, numbers...), func(r books.Receivable) string { return r.OpenAmount }), " ")
}

func (s fixture) lines(numbers ...string) []string {
	return xslices.Map(s.on("2024-06-01", numbers...), func(r books.Receivable) string {
		return strings.Join(strings.Fields(strings.Join([]string{r.Number, r.Instalment, r.Customer, r.Currency, r.OpenAmount, r.DueDate, r.Owner}, " ")), " ")
	})
}
