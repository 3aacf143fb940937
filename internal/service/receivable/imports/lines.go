package imports

import (
	"math"
	"regexp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
)

var (
	errRepeatedOnLines = problem.Define(problem.Invalid, "repeated_on_lines",
		"each line of this number has the same figure here, which may be the invoice's or the line's; give the invoice's on one line only",
		"同一单号的各行在此列的金额相同，无法判断是整单金额还是各行金额；请只在其中一行填写整单金额")

	lineAmount = regexp.MustCompile(`^((line|item)s?(amount|total|subtotal)|(行|明细|分录|商品)?金额|amount|subtotal)$`)
)

// lineAmounts returns the columns that are left out, and may hold the amount of each line of an invoice.
func (c columns) lineAmounts() (found []int) {
	for at, header := range c.names {
		if c.fieldAt(at) == "" && lineAmount.MatchString(roster.Bare(header)) {
			found = append(found, at)
		}
	}
	return found
}

// countInvoiceOnce handles an export that repeats an invoice's amounts on each of its lines, by keeping them on the
// first line only. It reports whether the rows are to be added up.
func (f *file) countInvoiceOnce(lines []*entry, sum bool) bool {
	first := lines[0]
	other := func(e *entry) bool {
		return e.fault != nil || e.status == void || e.due != first.due || e.instalment != first.instalment
	}
	if len(lines) == 1 || slices.ContainsFunc(lines, other) {
		return sum
	}
	repeats := func(of func(*entry) optionalAmount) bool {
		return !slices.ContainsFunc(lines, func(e *entry) bool { return of(e) != of(first) })
	}
	amount := repeats(func(e *entry) optionalAmount { return e.amount })
	open := repeats(func(e *entry) optionalAmount { return e.open })
	paid := repeats(func(e *entry) optionalAmount { return e.paid })
	exceeds := slices.ContainsFunc(lines, func(e *entry) bool { return e.amount.Amount > 0 && max(e.open.Amount, e.paid.Amount) > e.amount.Amount })
	switch {
	case amount && open && paid && f.lineAmountsAddUp(lines):
		for _, e := range lines[1:] {
			e.amount, e.open, e.paid = optionalAmount{}, optionalAmount{}, optionalAmount{}
		}
		return true
	case !sum || amount || !open || !paid || first.open.Amount == 0 && (first.open.given || first.paid.Amount == 0):
	case exceeds || first.open.given && first.paid.given:
		for _, e := range lines[1:] {
			e.open, e.paid = optionalAmount{}, optionalAmount{}
		}
	default:
		first.reject(first.totalField(), errRepeatedOnLines.New())
	}
	return sum
}

// lineAmountsAddUp reports whether another column adds up, with or without a tax, to the amount that each line has.
func (f *file) lineAmountsAddUp(lines []*entry) bool {
	const maxTaxFactor, slack = 1.3, 0.05
	amount := math.Abs(lines[0].amount.Units())
	return slices.ContainsFunc(f.lineColumns, func(at int) bool {
		var sum float64
		for _, e := range lines {
			part, _ := approxSigned(e.rows[0].Cells[at])
			sum += part
		}
		return sum != 0 && math.Abs(sum) <= amount+slack && amount <= math.Abs(sum)*maxTaxFactor
	})
}
