package imports

import (
	"cmp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

var errBlankBalance = problem.Define(problem.Invalid, "balance_blank",
	"column %.60q is blank in %d rows, first in line %d; say whether those invoices are paid or still open in full",
	"%.60q 列有 %d 行为空，首先是第 %d 行；请说明这些单据是已结清还是全额未收")

// blankBalances collects the rows whose balance is blank, and which give no other sign of what is open.
type blankBalances struct {
	rows, firstLine int
	// sums adds up their amounts, which are their balances if they are unpaid.
	sums sums
}

func (b *blankBalances) add(f *file, e *entry) {
	b.rows++
	if b.firstLine == 0 || e.rows[0].Line < b.firstLine {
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

// resolveBlankBalances decides whether a blank balance means paid or open. It tries both against the file's own total of
// balances. If that does not decide, it uses the option blank_balance, or returns an error that asks for it.
func (r *run) resolveBlankBalances(f *file, all sums, blank blankBalances) error {
	balances := slices.IndexFunc(f.notation.money, func(c moneyColumn) bool { return c.field == openField })
	fits := func(checks []totalCheck) bool {
		checks = slices.DeleteFunc(slices.Clone(checks), func(c totalCheck) bool { return c.column.field != openField })
		return len(checks) > 0 && !slices.ContainsFunc(checks, func(c totalCheck) bool { return !c.agrees() })
	}
	for currency, sum := range blank.sums {
		all[currency][balances].add(sum[0])
	}
	ifOpen := f.checks(all)
	choice := r.job.Options.BlankBalance
	switch asPaid, asOpen := fits(f.checked), fits(ifOpen); {
	case asOpen && !asPaid && choice != "paid":
		choice, f.checked = "open", ifOpen
	case asPaid && !asOpen && !f.has(paidField): // Otherwise their blank payments say the opposite.
		choice = cmp.Or(choice, "paid")
	case choice == "" && !r.job.Writing:
		return errBlankBalance.New(f.names[f.of[openField]], blank.rows, blank.firstLine).At("blank_balance").WithHint("give paid or open")
	}
	f.blankIsPaid = choice == "paid"
	return nil
}
