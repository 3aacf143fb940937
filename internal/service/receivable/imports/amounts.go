package imports

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

var (
	errAmount = problem.Define(problem.Invalid, "invalid_amount",
		"%.40q is not an amount such as 1,234.50, with at most 12 digits before the point", "%.40q 不是有效金额（如 1,234.50，整数最多 12 位）")

	creditMark = regexp.MustCompile(`^\(?[红紅]字?\)?|\(?[红紅]字?\)?$|(?i:\s?cr)$`)
	// An accountant's format shows zero as a dash.
	dashedZero = regexp.MustCompile(`^[¥￥$€£]? *[-–—] *[€元]?$`)
)

// moneyColumn is a column of amounts, and how it writes them.
type moneyColumn struct {
	at    int
	field string
	mark  sheet.DecimalMark
	// zeros is the power of ten of the column's unit: 4 for 万元.
	zeros int
	// currency is set if the column is in one currency whatever the row's is.
	currency string
}

// optionalAmount is an amount that a row may leave out. given tells a zero from a blank.
type optionalAmount struct {
	money.Amount
	given bool
}

// addCapped adds amounts, and caps the result far beyond any accepted amount, so that a sum cannot overflow.
func addCapped(sum, more money.Amount) money.Amount {
	const tooLarge = 4e18
	return min(max(sum+more, -tooLarge), tooLarge)
}

// stripCreditMark removes a credit mark, such as 红字 or CR, from an amount, and reports whether there was one.
func stripCreditMark(cell string) (digits string, credit bool) {
	if cell == "" || isDigit(cell[0]) && isDigit(cell[len(cell)-1]) || !strings.ContainsAny(cell, "红紅rRｒＲ") {
		return cell, false
	}
	folded := width.Fold.String(cell)
	digits = strings.TrimSpace(creditMark.ReplaceAllString(folded, ""))
	return digits, digits != folded
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func (c moneyColumn) cell(cells []string) string {
	if c.at < len(cells) {
		return cells[c.at]
	}
	return ""
}

// read parses an amount and applies the column's unit. A dash is zero, except in the amount column, where it is a
// blank.
func (c moneyColumn) read(cell string) (optionalAmount, *problem.Problem) {
	digits, credit := stripCreditMark(cell)
	number, ok := sheet.Number(digits, c.mark)
	switch {
	case ok:
	case dashedZero.MatchString(cell):
		return optionalAmount{given: c.field != amountField}, nil
	case sheet.IsPlaceholder(cell) && !sheet.IsError(cell):
		return optionalAmount{}, nil
	default:
		return optionalAmount{}, errAmount.New(cell)
	}
	zeros := c.zeros
	if zeros > 0 && strings.ContainsAny(cell, "千万萬亿億") { // The cell has its own unit.
		zeros = 0
	}
	// A fifth decimal is kept for rounding, since programs write 0.3 as 0.30000000000000004.
	const decimals, maxDigits = 5, 17
	unsigned, negative := strings.CutPrefix(string(number), "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	fine := whole + (fraction + "0000000000000")[:decimals+zeros]
	units, err := strconv.ParseInt(fine, 10, 64)
	if err != nil || len(fine) > maxDigits {
		return optionalAmount{}, errAmount.New(cell)
	}
	units = (units + 5) / 10
	if negative || credit {
		units = -units
	}
	return optionalAmount{money.Amount(units), true}, nil
}

// resolveMoneyColumns decides the decimal mark, the unit and the currency of each column of amounts.
func (r *run) resolveMoneyColumns(table *sheet.Table, f *firstPass, n *notation) (err error) {
	o, c, survey := &r.job.Options, f.columns, f.survey
	for _, at := range c.all(moneyFields...) {
		column := moneyColumn{at: at, field: c.fieldAt(at), currency: n.currencyOf(c, at)}
		var assumed bool
		column.mark, assumed, err = survey.DecimalMarkOr(o.Assumed.DecimalMark, at)
		if err != nil {
			return err
		}
		if assumed {
			o.Remembered.AddOption("decimal_mark", string(column.mark))
		}
		if column.zeros, err = r.zerosOf(table, c, at, f.hints.units, f.unmapped.unitHinted); err != nil {
			return err
		}
		n.money = append(n.money, column)
	}
	return nil
}

// currencyOf returns the currency of all amounts in a column, or "" if each row has its own.
func (n *notation) currencyOf(c columns, at int) string {
	header := c.names[at]
	if code := n.inHeader(header); code != "" {
		return code
	}
	switch markOf(header) {
	case markedOriginal:
		return ""
	case markedHome:
		if signedColumn.MatchString(header) && !c.has(currencyField) {
			return ""
		}
		return n.home
	}
	// Beside a column of 原币, an unmarked column is in the home currency, unless it has a home-currency twin.
	isOwn := func(other int) bool {
		return markOf(c.names[other]) == markedOriginal && !signedColumn.MatchString(c.names[other])
	}
	if _, twinned := c.twinOf(at); !twinned && c.has(currencyField) && !slices.Contains(c.decided, at) && slices.ContainsFunc(c.all(moneyFields...), isOwn) {
		return n.home
	}
	return ""
}
