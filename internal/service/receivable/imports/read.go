package imports

import (
	"cmp"
	"context"
	"fmt"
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
	// The rows of one number are stored in one transaction, so their count and size are limited.
	maxRowsPerNumber  = 5000
	maxBytesPerNumber = 8 << 20
	// A report lists at most this many examples of what it counts.
	maxExamples      = 20
	maxDisagreements = 100
)

var errTooManyLines = problem.Define(problem.Invalid, "too_many_lines",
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
	// hasBlankBalance is set if some row's blank balance is ambiguous, and blankIsPaid if blanks were decided to mean
	// paid.
	hasBlankBalance, blankIsPaid bool
	// totals has the file's own totals, checked their comparisons with its rows, and differences the mismatches.
	totals      *totalRows
	checked     []totalCheck
	differences []*problem.Problem

	// rows holds all its data, by number.
	rows *importing.Sorter
	// counts has what is known without the books.
	counts store.ImportProgress

	// terms has the first terms that the file gives each customer, so that the order of storing makes no difference.
	// unknownOwners has the owners who are not staff. Both are keyed by hash, as there may be a million.
	terms         map[uint64]unique.Handle[string]
	unknownOwners map[uint64]bool
	seed          maphash.Seed
}

func (f *file) hash(name string) uint64 { return maphash.String(f.seed, store.MatchKey(name)) }

func (f *file) termsOf(customer string) string {
	if agreed, found := f.terms[f.hash(customer)]; found {
		return agreed.Value()
	}
	return ""
}

// read sorts a file's rows by number, and decides how its columns and values are parsed.
func (r *run) read(ctx context.Context, content io.ReaderAt, rows *importing.Sorter) (*file, error) {
	table, err := r.open(ctx, content, sheet.IsDate)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	f := &file{rows: rows, today: r.job.Options.Today, terms: map[uint64]unique.Handle[string]{}, unknownOwners: map[uint64]bool{}, seed: maphash.MakeSeed()}
	var columnsErr error
	f.columns, columnsErr = r.assignColumns(table)
	grouped := findGroups(table, &f.columns)
	home := &notation{home: r.job.Options.Merchant.Currency}
	hints := newFileHints(table, f.columns, home)
	headed := findSections(table, &f.columns, grouped, home)
	f.lineColumns = f.lineAmounts()
	f.sharedLines = map[int]string{}
	err = cmp.Or(r.saveLayout(ctx, table, f.columns, nil), columnsErr, f.require(numberField), f.require(customerField),
		f.require(amountField, openField), f.require(dueDateField, invoiceDateField))
	if err != nil {
		return nil, err
	}
	f.statuses = newStatuses(f.columns, r.job.Options.Statuses)
	f.totals = newTotalRows(table, f.columns)
	pass := firstPass{
		file: f, groups: grouped, sections: headed, survey: table.Survey(), unmapped: newUnmappedColumns(f.columns, home), money: f.all(moneyFields...),
		hints: hints, lastValues: map[string]string{}, running: newRunningBalance(f.columns),
	}
	if pass.staff, err = team.Load(ctx, r.db, r.job.Merchant); err != nil {
		return nil, fmt.Errorf("load staff: %w", err)
	}
	if err := r.sortRows(ctx, table, &pass); err != nil {
		return nil, err
	}
	f.counts.Skipped += table.Skipped
	f.counts.UnknownOwners = len(f.unknownOwners)
	f.hasBlankBalance = pass.blankBalances > 0 && (pass.balances > 0 || !f.has(paidField))
	f.counts.HiddenRows = table.HiddenRows
	var notationErr error
	f.notation, notationErr = r.resolveNotation(table, &pass)
	if notationErr == nil {
		notationErr = r.resolveCurrency(f, hints)
	}
	// The layout is saved in any case, and a question about a column comes before one about the notation.
	if err := cmp.Or(r.checkColumns(ctx, table, &pass), notationErr); err != nil {
		return nil, err
	}
	f.twin = f.notation.money[0]
	f.twin.at, f.hasTwin = f.twinOf(f.twin.at)
	if err := f.checkRowsPerNumber(); err != nil {
		return nil, err
	}
	if err := r.checkTotals(f); err != nil {
		return nil, err
	}
	r.recordRejectsContext(f)
	return f, nil
}

// checkColumns saves the layout with what the rows have shown, and returns the first question for the user about a column or a
// status.
func (r *run) checkColumns(ctx context.Context, table *sheet.Table, f *firstPass) error {
	f.statuses.finish()
	if r.job.Writing { // An earlier attempt already accepted the file.
		return r.saveLayout(ctx, table, f.columns, f.statuses.seen)
	}
	f.questions = f.unmapped.questions()
	if question := f.running.question(f.columns); question != nil {
		f.questions[f.of[openField]] = question
	}
	if err := r.saveLayout(ctx, table, f.columns, f.statuses.seen); err != nil {
		return err
	}
	if len(f.questions) > 0 {
		return f.questions[slices.Min(slices.Collect(maps.Keys(f.questions)))]
	}
	return f.statuses.question()
}

func (f *file) checkRowsPerNumber() error {
	var last string
	var rows, size int
	return f.rows.Each(func(packed []byte) error {
		row, _ := unpack(packed)
		if number := f.number(row.Cells); number != last || checkNumber(number) != nil {
			last, rows, size = number, 0, 0
		}
		rows++
		size += len(packed)
		if rows > maxRowsPerNumber || size > maxBytesPerNumber {
			return errTooManyLines.New(last, maxRowsPerNumber, maxBytesPerNumber>>20).At("map")
		}
		return nil
	})
}
