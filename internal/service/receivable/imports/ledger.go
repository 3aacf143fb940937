package imports

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
)

var (
	errRunningBalance = problem.Define(problem.Invalid, "column_unclear",
		"column %.60q looks like a running balance, which includes other rows (line %d has %.40q); "+
			"leave it out to go by each row's own amounts, or say that it is what each row still owes",
		"%.60q 列像是包含其他行的滚动余额（第 %d 行为 %.40q）；请忽略该列，按各行自身的金额导入，或确认它是每行各自的未收金额")

	debitSide    = regexp.MustCompile(`^(本[期月币]|原币)?(发生额?|金额)?(借方?|debits?|dr)(金[额額]|发生额?|amount|amt)?$`)
	creditSide   = regexp.MustCompile(`^(本[期月币]|原币)?(发生额?|金额)?([贷貸]方?|credits?|cr)(金[额額]|发生额?|amount|amt)?$`)
	direction    = regexp.MustCompile(`方向|借贷|dr/cr`)
	openingLabel = regexp.MustCompile(`(?i)期初|年初|上[期年月](结转|余额)|承前|opening|beginning|brought ?forward`)
)

// side returns the best column for the debit or credit side of a general ledger, or -1.
func (c columns) side(header *regexp.Regexp) int {
	best := -1
	for at, name := range c.names {
		mark, rest := splitMark(name)
		if header.MatchString(roster.Bare(unitSuffix.ReplaceAllString(rest, ""))) && (best < 0 || mark < markOf(c.names[best])) {
			best = at
		}
	}
	return best
}

// assignSides maps a general ledger's debits to amounts and its credits to payments. It does not if the file has a
// balance, since they may cover only one period.
func (c *columns) assignSides() {
	debit, credit := c.side(debitSide), c.side(creditSide)
	free := func(at int) bool { return at >= 0 && !slices.Contains(c.decided, at) }
	if debit >= 0 && credit >= 0 && !c.has(openField) {
		if !c.has(amountField) && free(debit) {
			c.of[amountField] = debit
		}
		if c.fieldAt(debit) == amountField && !c.has(paidField) && free(credit) {
			c.of[paidField] = credit
		}
	}
	c.ledger = debit >= 0 && credit >= 0 && c.fieldAt(credit) == paidField
	if !c.ledger {
		return
	}
	// In a ledger, a column such as 方向 gives the sign of the balance, and not the type of the row.
	isDirection := func(at int, name string) bool {
		return name == typeField && free(at) && direction.MatchString(roster.Bare(c.names[at]))
	}
	maps.DeleteFunc(c.of, func(name string, at int) bool { return isDirection(at, name) })
	maps.DeleteFunc(c.more, isDirection)
}

// hasOpeningBalance reports whether a row has an opening balance, which must not be skipped as a heading.
func hasOpeningBalance(cells []string) bool {
	return slices.ContainsFunc(cells, openingLabel.MatchString) && slices.ContainsFunc(cells, func(cell string) bool { return approxAmount(cell) != 0 })
}

// runningBalance detects a balance column that accumulates earlier rows, such as 100, 300, 600 beside the amounts 100,
// 200, 300. Importing it as each row's open amount would overstate the debt.
type runningBalance struct {
	enabled bool
	// debit and credit are columns, or -1. bounded is set if a row's own balance cannot exceed them, and a receipt
	// cannot leave a debt.
	debit, credit int
	bounded       bool

	// These are of the row above.
	customer        string
	balance, change float64
	// Among the balances that differ from their row's own change, carried counts those that follow from a neighbouring
	// row's balance, and independent those that do not.
	carried, independent int
	exceeded             bool
	line                 int
	cell                 string
}

func newRunningBalance(c columns) runningBalance {
	b := runningBalance{debit: c.side(debitSide), credit: c.side(creditSide)}
	b.bounded = b.debit >= 0 && b.credit >= 0 && !c.has(amountField) && !slices.ContainsFunc(c.names, openingLabel.MatchString)
	if c.has(amountField) {
		b.debit = c.of[amountField]
	}
	if c.has(paidField) {
		b.credit = c.of[paidField]
	}
	b.enabled = c.guessed(openField) && b.debit >= 0
	return b
}

func (b *runningBalance) add(f *file, row sheet.Row) {
	cell := f.cell(row.Cells, openField)
	if !b.enabled || cell == "" {
		return
	}
	balance, debit, credit := approxAmount(cell), approxAmount(row.Cells[b.debit]), 0.0
	if b.credit >= 0 {
		credit = math.Abs(approxAmount(row.Cells[b.credit]))
	}
	change := debit - credit
	if f.has(amountField) && f.statuses.isCredit(row.Cells) {
		change = -math.Abs(math.Abs(debit) - credit)
	}
	const slack = 0.005
	same := func(x, y float64) bool { return math.Abs(math.Abs(x)-math.Abs(y)) < slack } // The sign may be in a column of its own.
	customer, running := f.cell(row.Cells, customerField), false
	switch {
	case b.bounded && (math.Abs(balance) > max(math.Abs(debit), credit)+slack || change < 0 && balance > 0 && !f.statuses.isCredit(row.Cells)):
		b.exceeded, running = true, true
	case b.balance != 0 && change != 0 && !same(balance, change) && same(balance, b.balance+change),
		balance != 0 && b.change != 0 && !same(b.balance, b.change) && same(b.balance, balance+b.change): // The newest is first.
		b.carried++
		running = true
	case customer == b.customer && !same(balance, change):
		b.independent++
	}
	if running && b.line == 0 {
		b.line, b.cell = row.Line, strings.Clone(cell)
	}
	b.customer, b.balance, b.change = customer, balance, change
}

func (b *runningBalance) question(c columns) *problem.Problem {
	if !b.exceeded && b.carried <= b.independent {
		return nil
	}
	header := c.names[c.of[openField]]
	return errRunningBalance.New(header, b.line, b.cell).At("map").WithHint("give ignore=%[1]s or map=open_amount:%[1]s", header)
}
