// Package money has exact amounts. They have four decimals, because one SMS costs a fraction of a cent.
package money

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/currency"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// Amount counts ten-thousandths of a currency's unit. The currency is stored separately.
type Amount int64

const (
	decimals = 4
	unit     = 10_000
)

var (
	errAmount = problem.Define(problem.Invalid, "invalid_amount",
		"give an amount such as 600.00, with at most 12 digits before the point and 4 after", "金额须形如 600.00，整数最多 12 位，小数最多 4 位")
	errCurrency = problem.Define(problem.Invalid, "invalid_currency", "%q is not a currency such as CNY", "%q 不是有效的币种（如 CNY）")

	amountPattern = regexp.MustCompile(`^(-?\d{1,12})(?:\.(\d{1,4}))?$`)
)

// Parse parses a decimal amount such as 600.00.
func Parse(text string) (Amount, error) {
	parts := amountPattern.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return 0, errAmount.New()
	}
	units, err := strconv.ParseInt(parts[1]+(parts[2] + "0000")[:decimals], 10, 64)
	return Amount(units), err
}

// Times multiplies a price.
func (a Amount) Times(count int64) Amount { return a * Amount(count) }

// Units returns the amount in whole currency units, for rules to compare.
func (a Amount) Units() float64 { return float64(a) / unit }

// In formats the amount with the usual decimals of a currency, or with more if it would otherwise be rounded.
func (a Amount) In(code string) string {
	if a < 0 {
		return "-" + (-a).In(code)
	}
	known, _ := currency.ParseISO(code) // An unknown currency gets two decimals.
	minDecimals, _ := currency.Standard.Rounding(known)
	fraction := fmt.Sprintf("%04d", a%unit)
	fraction = fraction[:min(max(minDecimals, len(strings.TrimRight(fraction, "0"))), decimals)]
	return strings.TrimSuffix(fmt.Sprintf("%d.%s", a/unit, fraction), ".")
}

// CheckCurrency returns a problem unless code is an ISO 4217 currency code.
func CheckCurrency(code string) error {
	if _, err := currency.ParseISO(code); err != nil {
		return errCurrency.New(code).At("currency")
	}
	return nil
}
