package field

import (
	"regexp"
	"strings"

	"golang.org/x/text/width"
)

// A float64 holds this many digits exactly. Longer runs are card and order numbers.
const maxDigits = 15

var (
	formattedNumber = regexp.MustCompile(`^(?:(-?)[¥$€£]? ?|[¥$€£] ?(-))([1-9]\d{0,2}(?:,\d{3})+|\d*)(\.\d+)?$`)
	narrowMarks     = strings.NewReplacer("−", "-", "\u00a0", " ")
)

// Digits returns a number as JSON spells it: ¥1,234.50 gives 1234.50. Digits with a leading zero, or more than 15 of
// them before the point, are not a number.
func Digits(text string) (string, bool) {
	if isPlain(text) {
		return text, true
	}
	if !startsLikeNumber(text) {
		return "", false
	}
	match := formattedNumber.FindStringSubmatch(narrowMarks.Replace(width.Fold.String(text)))
	if match == nil {
		return "", false
	}
	whole, fraction := strings.ReplaceAll(match[3], ",", ""), match[4]
	if whole == "" && fraction != "" {
		whole = "0"
	}
	digits := match[1] + match[2] + whole + fraction
	return digits, isPlain(digits)
}

// startsLikeNumber is a cheap test that lets most text skip the regular expressions.
func startsLikeNumber(text string) bool {
	for _, first := range text {
		return strings.ContainsRune("0123456789.-−¥$€£０１２３４５６７８９－￥＄", first)
	}
	return false
}

func isPlain(text string) bool {
	whole, fraction, hasPoint := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	return allDigits(whole) && len(whole) <= maxDigits && (whole[0] != '0' || len(whole) == 1) &&
		(!hasPoint || allDigits(fraction))
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}
