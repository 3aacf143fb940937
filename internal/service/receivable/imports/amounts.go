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
	// zeros is what a unit such as 万元 leaves off.
	zeros int
	// currency is set if the column is in one currency whatever the row's is.
	currency string
}

// figure is an amount that a row may leave out.
type figure struct {
	money.Amount
	given bool
}

// plus stops growing far beyond any amount that is accepted, so that no sum wraps round.
func plus(sum, more money.Amount) money.Amount {
	const tooLarge = 4e18
	return min(max(sum+more, -tooLarge), tooLarge)
}

// unmarked takes 红字 or CR off an amount.
func unmarked(cell string) (digits string, credit bool) {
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

func (c moneyColumn) read(cell string) (figure, *problem.Problem) {
	digits, credit := unmarked(cell)
	number, ok := sheet.Number(digits, c.mark)
	switch {
	case ok:
	case dashedZero.MatchString(cell):
		return figure{given: c.field != amountField}, nil
	case sheet.IsPlaceholder(cell) && !sheet.IsError(cell):
		return figure{}, nil
	default:
		return figure{}, errAmount.New(cell)
	}
	zeros := c.zeros
	if zeros > 0 && strings.ContainsAny(cell, "千万萬亿億") { // The cell has its own unit.
		zeros = 0
	}
	// A fifth decimal is kept for rounding, since programs write 0.3 as 0.30000000000000004.
	const decimals, longest = 5, 17
	unsigned, negative := strings.CutPrefix(string(number), "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	fine := whole + (fraction + "0000000000000")[:decimals+zeros]
	units, err := strconv.ParseInt(fine, 10, 64)
	if err != nil || len(fine) > longest {
		return figure{}, errAmount.New(cell)
	}
	if units = (units + 5) / 10; negative || credit {
		units = -units
	}
	return figure{money.Amount(units), true}, nil
}

// settleMoney decides how each column of amounts is read.
func (r *run) settleMoney(table *sheet.Table, f *firstPass, n *notation) (err error) {
	o, c, survey := &r.job.Options, f.columns, f.survey
	for _, at := range c.all(moneyFields...) {
		column := moneyColumn{at: at, field: c.fieldAt(at), currency: n.currencyOf(c, at)}
		var assumed bool
		if column.mark, assumed, err = survey.DecimalMarkOr(o.Assumed.DecimalMark, at); err != nil {
			return err
		} else if assumed {
			o.Remembered.AddOption("decimal_mark", string(column.mark))
		}
		if column.zeros, err = r.zerosOf(table, c, at, f.remarks.units, f.leftOut.unitHinted); err != nil {
			return err
		}
		n.money = append(n.money, column)
	}
	return nil
}

// currencyOf returns the currency that a column is in, or nothing if that is each row's own.
func (n *notation) currencyOf(c columns, at int) string {
	header := c.names[at]
	if code := n.inHeader(header); code != "" {
		return code
	}
	switch markOf(header) {
	case markedOwn:
		return ""
	case markedHome:
		if signedColumn.MatchString(header) && !c.has(currencyField) {
			return ""
		}
		return n.home
	}
	// Beside a column of 原币, an unmarked one is in the currency of the accounts, unless another column says that it is.
	isOwn := func(other int) bool {
		return markOf(c.names[other]) == markedOwn && !signedColumn.MatchString(c.names[other])
	}
	if _, twinned := c.twinOf(at); !twinned && c.has(currencyField) && !slices.Contains(c.settled, at) && slices.ContainsFunc(c.all(moneyFields...), isOwn) {
		return n.home
	}
	return ""
}
