package imports

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// sumRule is one of the ways in which programs add up a column.
type sumRule int

const (
	// withoutVoid leaves out what is not owed, and asWritten does not turn the sign of a row that is typed as a credit note.
	withoutVoid sumRule = 1 << iota
	asWritten
	sumRules
)

func (r sumRule) count(written money.Amount, credit bool, s status) money.Amount {
	switch {
	case r&withoutVoid != 0 && s == void:
		return 0
	case r&asWritten == 0 && credit:
		return -abs(written)
	}
	return written
}

type columnSum struct {
	by               [sumRules]money.Amount
	rows, unreadable int
}

func (s *columnSum) add(other columnSum) {
	for rule := range sumRules {
		s.by[rule] = addCapped(s.by[rule], other.by[rule])
	}
	s.rows, s.unreadable = s.rows+other.rows, s.unreadable+other.unreadable
}

// sums has, for each currency, the sum of each column of money.
type sums map[string][]columnSum

// of returns a column's sum in one currency, or in all if currency is empty.
func (s sums) of(column int, currency string) (sum columnSum) {
	for code, columns := range s {
		if currency == "" || currency == code {
			sum.add(columns[column])
		}
	}
	return sum
}

// currencyOf is the currency that the file alone gives an entry. A code that is not valid counts as the merchant's.
func (f *file) currencyOf(e *entry) string {
	if code := cmp.Or(e.currency, f.notation.currency(e.currencySign)); code != "" && money.CheckCurrency(code) == nil {
		return code
	}
	return f.notation.home
}

func (s sums) addRow(f *file, currency string, row sheet.Row) {
	if s[currency] == nil {
		s[currency] = make([]columnSum, len(f.notation.money))
	}
	credit, status := f.statuses.isCredit(row.Cells), f.statuses.of(row.Cells)
	for i, column := range f.notation.money {
		written, fault := column.read(column.cell(row.Cells))
		one := columnSum{rows: 1}
		if fault != nil || isMalformed(row) {
			one.unreadable = 1
		}
		for rule := range sumRules {
			one.by[rule] = rule.count(written.Amount, credit, status)
		}
		s[currency][i].add(one)
	}
}

// checkTotals compares the file's rows with its own totals, and decides what a blank balance means.
func (r *run) checkTotals(f *file) error {
	if f.totals.leading == nil && f.totals.groups == 0 && len(f.totals.writtenTotals()) == 0 && !f.hasBlankBalance {
		return nil
	}
	all, blank := sums{}, blankBalances{sums: sums{}}
	err := r.eachBatch(f, 0, func(b batch, _ int) error {
		for _, e := range slices.Concat(b...) {
			rows := e.rows
			if e.fault == nil && !r.job.Options.SumLines { // The later row has replaced the others.
				rows = rows[len(rows)-1:]
			}
			for _, row := range rows {
				all.addRow(f, f.currencyOf(e), row)
			}
			if e.fault == nil && e.blankBalance {
				blank.add(f, e)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	f.checked = f.checks(all)
	if blank.rows > 0 {
		if err := r.resolveBlankBalances(f, all, blank); err != nil {
			return err
		}
	}
	var only string
	if len(all) == 1 {
		only = slices.Collect(maps.Keys(all))[0]
	}
	f.counts.FileTotals, f.differences = f.report(f.checked, only)
	return nil
}
