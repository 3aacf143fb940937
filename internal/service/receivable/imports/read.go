package imports

import (
	"cmp"
	"context"
	"hash/maphash"
	"io"
	"maps"
	"slices"
	"unique"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/team"
)

const (
	// The rows of one number are stored together.
	mostRowsOfNumber  = 5000
	mostBytesOfNumber = 8 << 20
	// A report names this many of what it counts.
	mostExamples      = 20
	mostDisagreements = 100
)

var errCrowded = problem.Define(problem.Invalid, "too_many_lines",
	"the number %.40q has over %d rows or %d MB; check which column holds the numbers", "单号 %.40q 超过了 %d 行或 %d MB；请检查哪一列是单号")

// file is a file of receivables that has been read to its end.
type file struct {
	columns
	notation    *notation
	statuses    *statuses
	today       date.Day
	lineColumns []int
	// sharedLines has, by line, the field whose cell is merged down into the row of another invoice.
	sharedLines map[int]string
	// twin is the amount's column in the currency of the accounts, if hasTwin.
	twin    moneyColumn
	hasTwin bool
	// hasBlankBalance is set if some row's balance may be in doubt, and blankIsPaid if it has been settled as paid.
	hasBlankBalance, blankIsPaid bool
	// totals has the file's own, checked how they compare with its rows, and differences those that do not agree.
	totals      *totalRows
	checked     []check
	differences []*problem.Problem

	// rows holds all its data, by number.
	rows *importing.Sorter
	// counts has what is known without the books.
	counts store.ImportProgress

	// terms has the first that the file gives each customer, so that the order of storing makes no difference. Like
	// strangers, the owners who are not staff, it goes by hash, as there may be a million.
	terms     map[uint64]unique.Handle[string]
	strangers map[uint64]bool
	seed      maphash.Seed
}

func (f *file) hash(name string) uint64 { return maphash.String(f.seed, store.MatchKey(name)) }

func (f *file) termsOf(customer string) string {
	if agreed, found := f.terms[f.hash(customer)]; found {
		return agreed.Value()
	}
	return ""
}

// read sorts a file's rows, and settles how they are read.
func (r *run) read(ctx context.Context, content io.ReaderAt, rows *importing.Sorter) (*file, error) {
	table, err := r.open(ctx, content, sheet.IsDate)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	f := &file{rows: rows, today: r.job.Options.Today, terms: map[uint64]unique.Handle[string]{}, strangers: map[uint64]bool{}, seed: maphash.MakeSeed()}
	var doubt error
	f.columns, doubt = r.assignColumns(table)
	grouped, home := findGroups(table, &f.columns), &notation{home: r.job.Options.Merchant.Currency}
	heard := newRemarks(table, f.columns, home)
	headed := findSections(table, &f.columns, grouped, home)
	f.lineColumns, f.sharedLines = f.lineAmounts(), map[int]string{}
	err = cmp.Or(r.describe(ctx, table, f.columns, nil), doubt, f.require(numberField), f.require(customerField),
		f.require(amountField, openField), f.require(dueDateField, invoiceDateField))
	if err != nil {
		return nil, err
	}
	f.statuses, f.totals = newStatuses(f.columns, r.job.Options.Statuses), newTotalRows(table, f.columns)
	pass := firstPass{
		file: f, groups: grouped, sections: headed, survey: table.Survey(), leftOut: watchLeftOut(f.columns, home), money: f.all(moneyFields...),
		remarks: heard, above: map[string]string{}, running: watchBalance(f.columns),
	}
	if pass.staff, err = team.Load(ctx, r.db, r.job.Merchant); err != nil {
		return nil, err
	}
	if err := r.sortRows(ctx, table, &pass); err != nil {
		return nil, err
	}
	f.counts.Skipped, f.counts.UnknownOwners = f.counts.Skipped+table.Skipped, len(f.strangers)
	f.hasBlankBalance = pass.blankBalances > 0 && (pass.balances > 0 || !f.has(paidField))
	f.counts.HiddenRows = table.HiddenRows
	if f.notation, doubt = r.settleNotation(table, &pass); doubt == nil {
		doubt = r.settleCurrency(f, heard)
	}
	if err := cmp.Or(r.ask(ctx, table, &pass), doubt); err != nil {
		return nil, err
	}
	f.twin = f.notation.money[0]
	f.twin.at, f.hasTwin = f.twinOf(f.twin.at)
	if err := f.checkCrowds(); err != nil {
		return nil, err
	}
	if err := r.addUp(f); err != nil {
		return nil, err
	}
	r.noteOrigin(f)
	return f, nil
}

// ask stores what the rows have shown of the columns, and returns the first question about them.
func (r *run) ask(ctx context.Context, table *sheet.Table, f *firstPass) error {
	f.statuses.finish()
	if r.job.Writing { // It has been accepted.
		return r.describe(ctx, table, f.columns, f.statuses.seen)
	}
	f.questions = f.leftOut.questions()
	if question := f.running.question(f.columns); question != nil {
		f.questions[f.of[openField]] = question
	}
	if err := r.describe(ctx, table, f.columns, f.statuses.seen); err != nil {
		return err
	}
	if len(f.questions) > 0 {
		return f.questions[slices.Min(slices.Collect(maps.Keys(f.questions)))]
	}
	return f.statuses.question()
}

func (f *file) checkCrowds() error {
	var last string
	var rows, size int
	return f.rows.Each(func(packed []byte) error {
		row, _ := unpack(packed)
		if number := f.number(row.Cells); number != last || checkNumber(number) != nil {
			last, rows, size = number, 0, 0
		}
		if rows, size = rows+1, size+len(packed); rows > mostRowsOfNumber || size > mostBytesOfNumber {
			return errCrowded.New(last, mostRowsOfNumber, mostBytesOfNumber>>20).At("map")
		}
		return nil
	})
}
