// Package phone parses and masks phone numbers in the formats that people and spreadsheets produce. It never guesses at
// a damaged number.
package phone

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/nyaruka/phonenumbers"
	"golang.org/x/text/width"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// Number is a valid number in E.164, such as +8613800138000.
type Number string

// The problems that Parse returns. No message contains the number, so the number cannot reach a log.
var (
	ErrMissing = problem.Define(problem.Invalid, "phone_missing", "the phone number is missing", "缺少手机号")
	ErrInvalid = problem.Define(problem.Invalid, "phone_invalid",
		"not a valid phone number; one from outside %s needs + and its country code",
		"不是有效的手机号；%s 以外的号码须以 + 和国家代码开头")
	ErrMasked = problem.Define(problem.Invalid, "phone_masked",
		"the phone number is masked; export it again with every digit", "手机号已脱敏，请重新导出完整号码")
	ErrExtension = problem.Define(problem.Invalid, "phone_extension",
		"a relay number with an extension cannot be sent SMS", "带分机号的虚拟号码无法接收短信")
	ErrScientific = problem.Define(problem.Invalid, "phone_scientific",
		"the phone number is in scientific notation and may have lost digits; format the column as text",
		"手机号是科学计数法，可能已丢失数字；请将该列设为文本格式")
	ErrNotMobile = problem.Define(problem.Invalid, "phone_not_mobile",
		"a landline or service number cannot be sent SMS", "固定电话或服务号码无法接收短信")
)

const maxInputBytes = 128

var (
	scientific  = regexp.MustCompile(`^\+?\d+([.,]\d+)?[eE][+-]?\d+$`)
	masked      = regexp.MustCompile(`\d[ -]*([*•●]+|[xX×]{2,})|^[*•●]{2,}[ -]*\d`)
	extension   = regexp.MustCompile(`^(.*\d)\s*(?:转|分机号?:?|(?i:ext)\.?|[xX#,_-])\s*\d{1,6}#?$`)
	zeroDecimal = regexp.MustCompile(`^([^.]+)[.,]0{1,2}$`)
	dialable    = regexp.MustCompile(`^\(?\+?[\d ().-]+$`)
)

// Parse reads a number. One without a country code is taken to be in region, an ISO 3166 code.
func Parse(input, region string) (Number, error) {
	if national, ok := plainMainland(input, region); ok {
		return Number("+86" + national), nil
	}
	if len(input) > maxInputBytes {
		return "", ErrInvalid.New(region)
	}
	text := normalize(input)
	switch {
	case text == "":
		return "", ErrMissing.New()
	case scientific.MatchString(text):
		return "", ErrScientific.New()
	case masked.MatchString(text):
		return "", ErrMasked.New()
	}
	parsed := parseValid(zeroDecimal.ReplaceAllString(text, "$1"), region)
	if parsed == nil {
		if match := extension.FindStringSubmatch(text); match != nil && parseValid(match[1], region) != nil {
			return "", ErrExtension.New()
		}
		return "", ErrInvalid.New(region)
	}
	switch phonenumbers.GetNumberType(parsed) {
	case phonenumbers.MOBILE, phonenumbers.FIXED_LINE_OR_MOBILE:
		return Number(phonenumbers.Format(parsed, phonenumbers.E164)), nil
	default:
		return "", ErrNotMobile.New()
	}
}

// Part returns the digits of a text that looks like part of a phone number, or "" if there are fewer than four.
func Part(input string) string {
	const minPartDigits = 4
	text := normalize(input)
	if digits := phonenumbers.NormalizeDigitsOnly(text); dialable.MatchString(text) && len(digits) >= minPartDigits {
		return digits
	}
	return ""
}

// KnownRegion reports whether numbers without a country code can be parsed for a region.
func KnownRegion(region string) bool { return phonenumbers.GetCountryCodeForRegion(region) != 0 }

// Example returns a mobile number of a region, for showing how a text would look there.
func Example(region string) Number {
	example := phonenumbers.GetExampleNumberForType(region, phonenumbers.MOBILE)
	if example == nil {
		return ""
	}
	return Number(phonenumbers.Format(example, phonenumbers.E164))
}

// Mainland reports whether the number is in mainland China.
func (n Number) Mainland() bool { return strings.HasPrefix(string(n), "+86") }

// Region is the country that the number belongs to, such as CN.
func (n Number) Region() string {
	if n.Mainland() {
		return "CN"
	}
	parsed, err := phonenumbers.Parse(string(n), "")
	if err != nil {
		return ""
	}
	return phonenumbers.GetRegionCodeForNumber(parsed)
}

// plainMainland is Parse's fast path, for the commonest formats in the ranges that hold only mobile numbers. It avoids
// the numbering plan's regular expressions, which would otherwise take most of an import's time.
func plainMainland(input, region string) (string, bool) {
	national, international := strings.CutPrefix(input, "+86")
	if len(national) != 11 || !international && region != "CN" || national[0] != '1' {
		return "", false
	}
	for i := range len(national) {
		if national[i] < '0' || national[i] > '9' {
			return "", false
		}
	}
	switch national[1] {
	case '3', '8':
		return national, true
	case '5', '9':
		return national, national[2] != '4'
	case '7':
		return national, national[2] != '4' && national[2] != '9'
	case '6':
		return national, national[2] >= '5' && national[2] <= '7'
	}
	return "", false
}

// normalize narrows full-width characters, and drops what copying from a phone or a spreadsheet adds around the digits.
func normalize(input string) string {
	text := strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Cf, r):
			return -1
		case unicode.IsSpace(r):
			return ' '
		case unicode.Is(unicode.Pd, r):
			return '-'
		}
		return r
	}, width.Fold.String(input))
	return strings.Trim(text, " '`")
}

// parseValid returns nil unless text is a valid number. It checks the characters first, because the library would read
// letters as keypad digits.
func parseValid(text, region string) *phonenumbers.PhoneNumber {
	if !dialable.MatchString(text) {
		return nil
	}
	if rest, ok := strings.CutPrefix(text, "00"); ok {
		text = "+" + rest
	}
	parsed, err := phonenumbers.Parse(text, region)
	if err != nil || parsed.GetExtension() != "" || !phonenumbers.IsValidNumber(parsed) {
		return nil
	}
	return parsed
}
