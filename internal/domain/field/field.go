// Package field parses the typed values of customers' attributes. A value is stored as the text that a message prints,
// so 12.50 stays 12.50, and its type only decides how rules compare it. The empty text is a missing value.
package field

import (
	"strconv"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// The fields that every customer has. No attribute may take their names.
const (
	Phone = "phone"
	Name  = "name"
	Tags  = "tags"
)

// Type is how an attribute's values are compared.
type Type string

// The types.
const (
	Text   Type = "text"
	Number Type = "number"
	Date   Type = "date"
)

// Key returns the canonical form of a field's or a tag's name: trimmed and in lower case.
func Key(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// Guess returns the narrowest type that a trimmed value fits.
func Guess(text string) Type {
	if _, ok := Digits(text); ok {
		return Number
	}
	if _, ok := readDate(text); ok {
		return Date
	}
	return Text
}

// Read returns the stored form of a trimmed value, and whether the value fits the type. A number stays as it was typed,
// except that a trailing .0, which programs add and people do not, is dropped. A date is formatted by ReadDate, or as a
// Yearless.
func (t Type) Read(text string) (stored string, ok bool) {
	switch t {
	case Number:
		if whole, cut := strings.CutSuffix(text, ".0"); cut && isPlain(text) {
			return whole, true
		}
		_, ok = Digits(text)
		return text, ok
	case Date:
		if stored, ok = ReadDate(text); ok {
			return stored, true
		}
		if date, ok := ReadYearless(text); ok {
			return date.String(), true
		}
		return "", false
	default:
		return text, true
	}
}

// Measure returns the number that rules compare: a number's value, or a date's Day. It reports false for a Yearless.
func (t Type) Measure(stored string) (float64, bool) {
	if t == Date {
		date, ok := readDate(stored)
		return Day(date), ok
	}
	digits, ok := Digits(stored)
	if !ok {
		return 0, false
	}
	number, err := strconv.ParseFloat(digits, 64)
	return number, err == nil
}

// Noun names the type inside a problem's message.
func (t Type) Noun() *problem.Problem {
	switch t {
	case Number:
		return &problem.Problem{English: "a number", Chinese: "数字"}
	case Date:
		return &problem.Problem{English: "a date", Chinese: "日期"}
	default:
		return &problem.Problem{English: "text", Chinese: "文本"}
	}
}
