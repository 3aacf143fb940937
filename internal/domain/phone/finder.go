package phone

import (
	"strconv"
	"strings"

	"github.com/nyaruka/phonenumbers"
)

// Finder recognises some numbers inside any text, however they are spaced or prefixed.
type Finder struct {
	nationals map[string]bool
	lengths   map[int]bool
}

// NewFinder returns a Finder for the given numbers.
func NewFinder(numbers []Number) Finder {
	f := Finder{map[string]bool{}, map[int]bool{}}
	for _, number := range numbers {
		national := strings.TrimPrefix(string(number), "+")
		if parsed, err := phonenumbers.Parse(string(number), ""); err == nil {
			national = strings.TrimPrefix(national, strconv.Itoa(int(parsed.GetCountryCode())))
		}
		f.nationals[national] = true
		f.lengths[len(national)] = true
	}
	return f
}

// Match reports whether a text's digits hold one of the numbers.
func (f Finder) Match(text string) bool {
	digits := phonenumbers.NormalizeDigitsOnly(text)
	for length := range f.lengths {
		for end := length; end <= len(digits); end++ {
			if f.nationals[digits[end-length:end]] {
				return true
			}
		}
	}
	return false
}
