package imports

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

var errTotalsDiffer = problem.Define(problem.Conflict, "totals_differ",
	"the file's own total of column %.60q is %s, but its rows come to %s; check that the file is whole and the column is read right, or import it all the same",
	"%.60q 列在文件中的合计为 %s，而各行之和为 %s；请检查文件是否完整、该列是否识别正确，或选择仍然导入")

// totalCheck compares one of a file's own totals with the rows.
type totalCheck struct {
	column moneyColumn
	// currency is empty for a total of all rows.
	currency string
	rule     sumRule
	stated   money.Amount
	// sum is that of the rows that can be read, whether or not they are then rejected.
	sum columnSum
	// tolerance is what the total itself may have been rounded by.
	tolerance money.Amount
}

func (c totalCheck) gap() money.Amount { return c.stated - c.sum.by[c.rule] }

func abs(a money.Amount) money.Amount { return max(a, -a) }

// rounding is how far a total of exact amounts may lie from the sum of those amounts rounded to two decimals.
// The errors mostly cancel, so it grows with the root of their number.
func (c totalCheck) rounding() money.Amount {
	const hundredth = 100
	steps := min(c.sum.rows/2, int(1.5*math.Sqrt(float64(c.sum.rows))))
	return money.Amount(float64(steps) * hundredth * math.Pow10(c.column.zeros))
}

func (c totalCheck) agrees() bool { return abs(c.gap()) <= c.rounding()+c.tolerance }

func compareGaps(a, b totalCheck) int { return cmp.Compare(abs(a.gap()), abs(b.gap())) }

// checks compares each column that has a total with its rows. Programs add up in several ways, so it keeps the way that
// comes closest.
func (f *file) checks(sums sums) (all []totalCheck) {
	grand, written := f.totals.grandTotals(), f.writtenChecks(sums)
	rows := grand
	if len(grand) == 0 && f.totals.running != nil {
		rows = []sheet.Row{*f.totals.running}
	}
	for i, column := range f.notation.money {
		candidates := map[string][]totalCheck{}
		propose := func(currency string, stated money.Amount) {
			for rule := range sumRules {
				candidates[currency] = append(candidates[currency], totalCheck{column, currency, rule, stated, sums.of(i, currency), 0})
			}
		}
		for _, row := range rows {
			if stated, _ := column.read(column.cell(row.Cells)); stated.given {
				propose(f.currencyOfTotal(row, column, sums), stated.Amount)
			}
		}
		if stated, whole := f.sumOfSubtotals(i); len(grand) == 0 && whole {
			propose("", stated)
		}
		for _, c := range written {
			if c.column.at == column.at {
				candidates[c.currency] = append(candidates[c.currency], c)
			}
		}
		for _, currency := range slices.Sorted(maps.Keys(candidates)) {
			all = append(all, slices.MinFunc(candidates[currency], compareGaps))
		}
	}
	return all
}

func (f *file) sumOfSubtotals(column int) (sum money.Amount, whole bool) {
	for _, figures := range f.totals.subtotals {
		stated, fault := f.notation.money[column].read(figures[column])
		if fault != nil {
			return 0, false
		}
		sum, whole = addCapped(sum, stated.Amount), whole || stated.given
	}
	return sum, whole && f.totals.byGroups()
}

// currencyOfTotal returns which of a file's several currencies a total is of, or nothing if it is of them all.
func (f *file) currencyOfTotal(row sheet.Row, column moneyColumn, sums sums) string {
	if len(sums) < 2 {
		return ""
	}
	isMark := func(r rune) bool { return strings.ContainsRune(" :：()（）[]【】", r) }
	label := strings.NewReplacer("合计", " ", "总计", " ", "小计", " ").Replace(labelOf(row))
	digits, _ := stripCreditMark(column.cell(row.Cells))
	for _, word := range append(strings.FieldsFunc(label, isMark), f.cell(row.Cells, currencyField), sheet.CurrencySign(digits)) {
		if code := f.notation.currency(word); sums[code] != nil {
			return code
		}
	}
	return ""
}

// report returns the checks as they stand before any row is rejected, and those that need confirming.
func (f *file) report(checks []totalCheck, only string) (totals []store.FileTotal, differences []*problem.Problem) {
	for _, c := range checks {
		total := store.FileTotal{Column: f.names[c.column.at], Currency: cmp.Or(c.currency, only), Stated: c.stated, Found: c.sum.by[c.rule]}
		switch {
		case c.agrees():
		case c.sum.unreadable > 0:
			total.Rejected = c.gap()
		default:
			total.Difference = c.gap()
			fault := errTotalsDiffer.New(total.Column, total.Stated.In(total.Currency), total.Found.In(total.Currency))
			differences = append(differences, fault)
		}
		totals = append(totals, total)
	}
	return totals, differences
}

// moveToRejected moves a rejected entry's amounts from what was found to what was rejected.
func (f *file) moveToRejected(e *entry, totals []store.FileTotal) {
	for i, c := range f.checked {
		if c.currency != "" && c.currency != f.currencyOf(e) || i >= len(totals) {
			continue
		}
		for _, row := range e.rows {
			written, _ := c.column.read(c.column.cell(row.Cells))
			amount := c.rule.count(written.Amount, f.statuses.isCredit(row.Cells), f.statuses.of(row.Cells))
			totals[i].Found, totals[i].Rejected = addCapped(totals[i].Found, -amount), addCapped(totals[i].Rejected, amount)
		}
	}
}
