package imports

import (
	"cmp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

var errBlankBalance = problem.Define(problem.Invalid, "balance_blank",
	"column %.60q is blank in %d rows, first in line %d; say whether those invoices are paid or still open in full",
	"%.60q 列有 %d 行为空，首先是第 %d 行；请说明这些单据是已结清还是全额未收")

// blanks is the rows whose balance is blank, and which say in no other way what is left.
type blanks struct {
	rows, firstLine int
	// sums has their amounts, in the place of their balances.
	sums sums
}

func (b *blanks) add(f *file, e *entry) {
	if b.rows++; b.firstLine == 0 || e.rows[0].Line < b.firstLine {
		b.firstLine = e.rows[0].Line
	}
	currency := f.currencyOf(e)
	if b.sums[currency] == nil {
		b.sums[currency] = make([]columnSum, 1)
	}
	var one columnSum
	for rule := range sumRules {
		one.by[rule] = e.amount.Amount
	}
	b.sums[currency][0].add(one)
}

// settleBlanks goes by the file's total of its balances, and failing that by what a person has said.
func (r *run) settleBlanks(f *file, all sums, blank blanks) error {
	balances := slices.IndexFunc(f.notation.money, func(c moneyColumn) bool { return c.field == openField })
	fits := func(checks []check) bool {
		checks = slices.DeleteFunc(slices.Clone(checks), func(c check) bool { return c.column.field != openField })
		return len(checks) > 0 && !slices.ContainsFunc(checks, func(c check) bool { return !c.agrees() })
	}
	for currency, sum := range blank.sums {
		all[currency][balances].add(sum[0])
	}
	ifOpen := f.checks(all)
	meaning := r.job.Options.BlankBalance
	switch asPaid, asOpen := fits(f.checked), fits(ifOpen); {
	case asOpen && !asPaid && meaning != "paid":
		meaning, f.checked = "open", ifOpen
	case asPaid && !asOpen && !f.has(paidField): // Otherwise their blank payments say the opposite.
		meaning = cmp.Or(meaning, "paid")
	case meaning == "" && !r.job.Writing:
		return errBlankBalance.New(f.names[f.of[openField]], blank.rows, blank.firstLine).At("blank_balance").WithHint("give paid or open")
	}
	f.blankIsPaid = meaning == "paid"
	return nil
}
