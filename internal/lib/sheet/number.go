package sheet

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// DecimalMark is what stands between a number's whole part and its decimals.
type DecimalMark string

// The decimal marks.
const (
	Point DecimalMark = "point"
	Comma DecimalMark = "comma"
)

var (
	// Longer signs come before those that they end or begin with.
	currencySigns = strings.Fields(`US$ HK$ NT$ R$ $ ¥ € £ ₹ ₩ 美元 美金 欧元 英镑 港币 港元 日元 韩元 澳元 加元 人民币 元
		RMB CNY USD EUR GBP HKD JPY TWD MOP KRW SGD MYR THB IDR PHP VND INR AUD NZD CAD MXN BRL CHF SEK NOK DKK PLN CZK HUF RUB TRY ILS AED SAR ZAR`)
	// Longer units come before those that they end with.
	units = []unit{{"百万", 6}, {"千万", 7}, {"百萬", 6}, {"千萬", 7}, {"万", 4}, {"萬", 4}, {"千", 3}, {"亿", 8}, {"億", 8}}
	// A code such as 12E3 has neither decimals nor a signed exponent.
	exponentForm = regexp.MustCompile(`^(\d[.,]\d+)([eE][+-]?\d{1,2})$|^(\d+)([eE][+-]\d{1,2})$`)
)

// unit is a word for a power of ten.
type unit struct {
	name  string
	power int
}

// Decimal is a number spelled as -1234.50: exact, and with the decimals that it was written with.
type Decimal string

// Number reads a number as people write it: -1,234.50, 1.234,50 €, (12), ￥80, 12.3万 or 1.5e-3.
func Number(cell string, mark DecimalMark) (Decimal, bool) {
	n := splitNumeral(cell)
	digits, ok := n.normalize(mark)
	if ok && n.negative {
		digits = "-" + digits
	}
	return Decimal(digits), ok
}

// numeral is a number split into its parts. Its digits still contain the decimal and thousands marks.
type numeral struct {
	digits, exponent, currency string
	negative                   bool
	// power is the power of ten of the number's unit: 4 for 万.
	power int
}

func splitNumeral(cell string) numeral {
	const maxBytes = 64
	if len(cell) > maxBytes || !strings.ContainsFunc(cell, isAnyDigit) {
		return numeral{}
	}
	if isDigit(cell[0]) && isDigit(cell[len(cell)-1]) && !strings.ContainsFunc(cell, mayBeLetter) {
		return numeral{digits: cell}
	}
	n := numeral{digits: strings.ReplaceAll(foldWidth(cell), "−", "-")}
	n.trimCurrency()
	n.negative = n.trim("(", ")") || n.trim("-", "") || n.trim("", "-")
	if !n.negative && !isCode(n.digits) {
		n.trim("+", "")
	}
	n.trimCurrency()
	n.trimUnit()
	if strings.ContainsAny(n.digits, "eE") {
		if parts := exponentForm.FindStringSubmatch(n.digits); parts != nil {
			n.digits, n.exponent = parts[1]+parts[3], parts[2]+parts[4]
		}
	}
	return n
}

func isAnyDigit(r rune) bool { return '0' <= r && r <= '9' || '０' <= r && r <= '９' }

// mayBeLetter reports whether a character between two digits may be something other than a digit or a separator,
// like the e of 1.5e3.
func mayBeLetter(r rune) bool { return r > '9' }

// foldWidth converts full-width characters such as １２ to their usual width. It skips the library's call for most cells,
// since that call would take much of an import's time.
func foldWidth(cell string) string {
	hasOneWidth := func(r rune) bool { return r < utf8.RuneSelf || '一' <= r && r <= '鿿' }
	if !strings.ContainsFunc(cell, func(r rune) bool { return !hasOneWidth(r) }) {
		return cell
	}
	return width.Fold.String(cell)
}

// trim removes a prefix and a suffix from the digits if both are there, and reports whether they were.
func (n *numeral) trim(prefix, suffix string) bool {
	rest, before := strings.CutPrefix(n.digits, prefix)
	rest, after := strings.CutSuffix(rest, suffix)
	if before && after {
		n.digits = strings.TrimSpace(rest)
	}
	return before && after
}

func (n *numeral) trimUnit() {
	for _, u := range units {
		if n.power == 0 && n.trim("", u.name) {
			n.power = u.power
		}
	}
}

func (n *numeral) trimCurrency() {
	if n.digits == "" || isDigit(n.digits[0]) && isDigit(n.digits[len(n.digits)-1]) {
		return
	}
	first, last := n.digits[0], n.digits[len(n.digits)-1]
	for _, sign := range currencySigns {
		if sign[0] != first && sign[len(sign)-1] != last {
			continue
		}
		if n.currency == "" && (n.trim(sign, "") || n.trim("", sign)) {
			n.currency = sign
		}
	}
}

// normalize returns the digits as 1234.5, if they are a number when written with a mark.
func (n numeral) normalize(mark DecimalMark) (string, bool) {
	decimal, thousands := ".", ", '’\u2009"
	if mark == Comma {
		decimal, thousands = ",", ". '’\u2009"
	}
	whole, fraction, hasFraction := strings.Cut(n.digits, decimal)
	if hasFraction && !isDigits(fraction) {
		return "", false
	}
	if !isDigits(whole) && (whole != "" || !hasFraction) {
		whole = ungroup(whole, thousands)
		if whole == "" {
			return "", false
		}
	}
	digits := cmp.Or(whole, "0")
	if hasFraction {
		digits += "." + fraction
	}
	if n.exponent != "" {
		number, _ := strconv.ParseFloat(digits+n.exponent, 64) // The form was matched, and two digits cannot overflow.
		digits = strconv.FormatFloat(number, 'f', -1, 64)
		whole, fraction, _ = strings.Cut(digits, ".")
	}
	if n.power != 0 {
		f := decimalDigits{whole, fraction}.shift(n.power)
		digits, whole = f.format(0, 0, Point), f.whole
	}
	return digits, !isCode(whole)
}

// ungroup returns the digits of 1,234,567 or of India's 12,34,567, and nothing for any other text.
func ungroup(text, marks string) string {
	first := leadingDigits(text)
	if first == 0 || first > 3 || text[0] == '0' {
		return ""
	}
	letter, _ := utf8.DecodeRuneInString(text[first:])
	mark := string(letter)
	if !strings.Contains(marks, mark) {
		return ""
	}
	groups := strings.Split(text, mark)
	for i, group := range groups[1:] {
		lakhs := mark == "," && len(group) == 2 && i < len(groups)-2
		if !isDigits(group) || len(group) != 3 && !lakhs {
			return ""
		}
	}
	return strings.Join(groups, "")
}

// isCode reports whether digits are an identifier that conversion to a number would damage: 00123, an ID card number,
// +8613800138000.
func isCode(text string) bool {
	const minPhoneDigits = 8
	if digits, ok := strings.CutPrefix(text, "+"); ok {
		return isDigits(digits) && len(digits) >= minPhoneDigits
	}
	return isDigits(text) && (len(text) > 1 && text[0] == '0' || len(text) > significantDigits)
}
