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

	debitSide  = regexp.MustCompile(`^(本[期月币]|原币)?(发生额?|金额)?(借方?|debits?|dr)(金[额額]|发生额?|amount|amt)?$`)
	creditSide = regexp.MustCompile(`^(本[期月币]|原币)?(发生额?|金额)?([贷貸]方?|credits?|cr)(金[额額]|发生额?|amount|amt)?$`)
	direction  = regexp.MustCompile(`方向|借贷|dr/cr`)
	opening    = regexp.MustCompile(`(?i)期初|年初|上[期年月](结转|余额)|承前|opening|beginning|brought ?forward`)
)

// side returns the best column for one side of a ledger, or -1.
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

// assignSides reads a ledger's debits as amounts and its credits as payments. Beside a balance it does not, since they
// may be only one period's.
func (c *columns) assignSides() {
	debit, credit := c.side(debitSide), c.side(creditSide)
	free := func(at int) bool { return at >= 0 && !slices.Contains(c.settled, at) }
	if debit >= 0 && credit >= 0 && !c.has(openField) {
		if !c.has(amountField) && free(debit) {
			c.of[amountField] = debit
		}
		if c.fieldAt(debit) == amountField && !c.has(paidField) && free(credit) {
			c.of[paidField] = credit
		}
	}
	if c.ledger = debit >= 0 && credit >= 0 && c.fieldAt(credit) == paidField; !c.ledger {
		return
	}
	// There a direction is that of the balance, and not of the row.
	isDirection := func(at int, name string) bool {
		return name == typeField && free(at) && direction.MatchString(roster.Bare(c.names[at]))
	}
	maps.DeleteFunc(c.of, func(name string, at int) bool { return isDirection(at, name) })
	maps.DeleteFunc(c.more, isDirection)
}

// bringsForward reports whether a row has an opening balance, which must not be skipped as a heading.
func bringsForward(cells []string) bool {
	return slices.ContainsFunc(cells, opening.MatchString) && slices.ContainsFunc(cells, func(cell string) bool { return roughAmount(cell) != 0 })
}

// runningBalance watches for a column of balances in which each includes the rows before it.
type runningBalance struct {
	watching bool
	// debit and credit are columns, or -1. Bounded is set if a row's own balance cannot be more than those, nor a receipt leave a debt.
	debit, credit int
	bounded       bool

	// These are of the row above.
	customer        string
	balance, change float64
	// Of the balances that are not their row's own change, carried counts those that follow from the next row's or the
	// last one's, and apart those that do not.
	carried, apart int
	exceeded       bool
	line           int
	cell           string
}

func watchBalance(c columns) runningBalance {
	b := runningBalance{debit: c.side(debitSide), credit: c.side(creditSide)}
	b.bounded = b.debit >= 0 && b.credit >= 0 && !c.has(amountField) && !slices.ContainsFunc(c.names, opening.MatchString)
	if c.has(amountField) {
		b.debit = c.of[amountField]
	}
	if c.has(paidField) {
		b.credit = c.of[paidField]
	}
	b.watching = c.guessed(openField) && b.debit >= 0
	return b
}

func (b *runningBalance) add(f *file, row sheet.Row) {
	cell := f.cell(row.Cells, openField)
	if !b.watching || cell == "" {
		return
	}
	balance, debit, credit := roughAmount(cell), roughAmount(row.Cells[b.debit]), 0.0
	if b.credit >= 0 {
		credit = math.Abs(roughAmount(row.Cells[b.credit]))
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
		b.carried, running = b.carried+1, true
	case customer == b.customer && !same(balance, change):
		b.apart++
	}
	if running && b.line == 0 {
		b.line, b.cell = row.Line, strings.Clone(cell)
	}
	b.customer, b.balance, b.change = customer, balance, change
}

func (b *runningBalance) question(c columns) *problem.Problem {
	if !b.exceeded && b.carried <= b.apart {
		return nil
	}
	header := c.names[c.of[openField]]
	return errRunningBalance.New(header, b.line, b.cell).At("map").WithHint("give ignore=%[1]s or map=open_amount:%[1]s", header)
}
