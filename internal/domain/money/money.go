// Package money is exact amounts. They are finer than any coin, since one SMS costs a fraction of a cent.
package money

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/currency"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// Amount is ten-thousandths of a currency's unit. Whatever holds one says which currency.
type Amount int64

const (
	decimals = 4
	unit     = 10_000
)

var (
	errAmount = problem.Define(problem.Invalid, "invalid_amount",
		"give an amount such as 600.00, with at most 12 digits before the point and 4 after", "金额须形如 600.00，整数最多 12 位，小数最多 4 位")
	errCurrency = problem.Define(problem.Invalid, "invalid_currency", "%q is not a currency such as CNY", "%q 不是有效的币种（如 CNY）")

	spelling = regexp.MustCompile(`^(-?\d{1,12})(?:\.(\d{1,4}))?$`)
)

// Parse reads an amount as the API spells it.
func Parse(text string) (Amount, error) {
	parts := spelling.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return 0, errAmount.New()
	}
	units, err := strconv.ParseInt(parts[1]+(parts[2] + "0000")[:decimals], 10, 64)
	return Amount(units), err
}

// Times multiplies a price.
func (a Amount) Times(count int64) Amount { return a * Amount(count) }

// Units is the amount as a rule compares it.
func (a Amount) Units() float64 { return float64(a) / unit }

// In spells an amount with its currency's decimals, and with more only where it would otherwise be rounded.
func (a Amount) In(code string) string {
	if a < 0 {
		return "-" + (-a).In(code)
	}
	known, _ := currency.ParseISO(code) // No currency has two decimals.
	least, _ := currency.Standard.Rounding(known)
	fraction := fmt.Sprintf("%04d", a%unit)
	fraction = fraction[:min(max(least, len(strings.TrimRight(fraction, "0"))), decimals)]
	return strings.TrimSuffix(fmt.Sprintf("%d.%s", a/unit, fraction), ".")
}

// CheckCurrency refuses what is no ISO 4217 code.
func CheckCurrency(code string) error {
	if _, err := currency.ParseISO(code); err != nil {
		return errCurrency.New(code).At("currency")
	}
	return nil
}
