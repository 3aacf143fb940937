package sheet

import (
	"strconv"
	"strings"
)

// significantDigits is how many digits of a number a spreadsheet keeps.
const significantDigits = 15

// decimalDigits is a number's decimal digits, without its sign. Spreadsheets round these, not the binary value: 1.005 is 1.01.
type decimalDigits struct{ whole, fraction string }

// digitsOf keeps every digit of a whole number, which may be an ID, and 15 of any other: 0.1 + 0.2 is stored as
// 0.30000000000000004.
func digitsOf(stored string, number float64) decimalDigits {
	digits := strings.TrimPrefix(stored, "-")
	whole, fraction, _ := strings.Cut(digits, ".")
	switch {
	case isDigits(digits):
		return decimalDigits{whole: digits}
	case isDigits(whole) && isDigits(fraction) && len(whole)+len(fraction) <= significantDigits:
		return decimalDigits{whole, strings.TrimRight(fraction, "0")}
	}
	number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'e', significantDigits-1, 64), 64)
	whole, fraction, _ = strings.Cut(strings.TrimPrefix(strconv.FormatFloat(number, 'f', -1, 64), "-"), ".")
	return decimalDigits{whole, fraction}
}

// shift multiplies by a power of ten.
func (f decimalDigits) shift(power int) decimalDigits {
	if power == 0 {
		return f
	}
	digits := zeros(-power) + f.whole + f.fraction + zeros(power)
	point := len(f.whole) + max(power, 0)
	whole := strings.TrimLeft(digits[:point], "0")
	return decimalDigits{zeros(1-len(whole)) + whole, strings.TrimRight(digits[point:], "0")}
}

// round rounds half away from zero.
func (f decimalDigits) round(decimals int) decimalDigits {
	if len(f.fraction) <= decimals {
		return f
	}
	digits := []byte(f.whole + f.fraction[:decimals])
	carry := f.fraction[decimals] >= '5'
	for i := len(digits) - 1; i >= 0 && carry; i-- {
		carry = digits[i] == '9'
		if carry {
			digits[i] = '0'
		} else {
			digits[i]++
		}
	}
	rounded := string(digits)
	if carry {
		rounded = "1" + rounded
	}
	point := len(rounded) - decimals
	return decimalDigits{rounded[:point], strings.TrimRight(rounded[point:], "0")}
}

func (f decimalDigits) isZero() bool { return f.fraction == "" && strings.Trim(f.whole, "0") == "" }

// format joins the parts with the decimal mark, padding them with zeros to at least digits and decimals.
func (f decimalDigits) format(digits, decimals int, mark DecimalMark) string {
	whole, fraction := zeros(digits-len(f.whole))+f.whole, f.fraction+zeros(decimals-len(f.fraction))
	switch {
	case fraction == "":
		return whole
	case mark == Comma:
		return whole + "," + fraction
	}
	return whole + "." + fraction
}

func zeros(count int) string { return strings.Repeat("0", max(count, 0)) }
