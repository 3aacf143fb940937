package roster

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// Region is where a table's numbers with no country code are from.
type Region string

// ReadPhone parses a phone number. It also accepts 13,800,138,000, which is how a spreadsheet saves a phone in a column
// formatted as numbers.
func (r Region) ReadPhone(cell string) (phone.Number, *problem.Problem) {
	number, err := phone.Parse(cell, string(r))
	if err != nil && strings.Count(cell, ",") > 1 {
		if digits, ok := sheet.Number(cell, sheet.Point); ok {
			number, err = phone.Parse(string(digits), string(r))
		}
	}
	return number, problem.From(err)
}

// IsPhone reports whether a cell holds a number that can be sent SMS.
func (r Region) IsPhone(cell string) bool {
	const minLength = 5
	if len(cell) < minLength {
		return false
	}
	_, fault := r.ReadPhone(cell)
	return fault == nil
}

var (
	numberSeparators = regexp.MustCompile(`[,;/|，；、。\t\r\n]`)
	likeNumber       = regexp.MustCompile(`^[+(]*\d[\d*() -]{6,}$`)
)

// NumbersIn splits a cell that holds nothing but numbers, of which some may be mistyped. It returns nil for any other.
func (r Region) NumbersIn(cell string) (numbers []string) {
	if r.IsPhone(cell) {
		return []string{cell}
	}
	for _, part := range numberSeparators.Split(cell, -1) {
		switch words := strings.Fields(part); {
		case len(words) == 0:
		case !slices.ContainsFunc(words, func(word string) bool { return !r.IsPhone(word) }):
			numbers = append(numbers, words...)
		case r.IsPhone(part), likeNumber.MatchString(strings.TrimSpace(part)):
			numbers = append(numbers, strings.TrimSpace(part))
		default:
			return nil
		}
	}
	return numbers
}

// isUnusablePhone reports whether a cell was meant as a phone but cannot be used: it is masked (138****8000), rounded
// (1.38E+10), a relay number with an extension, or several numbers.
func (r Region) isUnusablePhone(cell string) bool {
	switch _, fault := r.ReadPhone(cell); {
	case fault == nil:
		return false
	case fault.Is(phone.ErrMasked): // The number of a card is longer.
		return likeNumber.MatchString(cell) && len(cell) <= len("+86 138****8000")
	case fault.Is(phone.ErrScientific):
		return strings.HasSuffix(cell, "10")
	default:
		return fault.Is(phone.ErrExtension) || numberSeparators.MatchString(cell) && slices.ContainsFunc(r.NumbersIn(cell), r.IsPhone)
	}
}
