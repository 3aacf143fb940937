package phone

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/nyaruka/phonenumbers"
)

// Pattern is a number in E.164 that a provider has masked. Each * stands for one or more digits.
type Pattern string

var (
	partlyHidden = regexp.MustCompile(`^\+?\d*(?:(?:\*+|[xX]{2,})\d*)+$`)
	hiddenRun    = regexp.MustCompile(`[*xX]+`)
)

// IsMasked reports whether the input is a number with some digits hidden, such as 138****8000 or 138xxxx8000.
func IsMasked(input string) bool {
	return len(input) <= maxInputBytes && partlyHidden.MatchString(input)
}

// Patterns returns the possible E.164 forms of a masked number. Without a plus, the number may be national to region or
// may begin with its own country code.
func Patterns(input, region string) []Pattern {
	if !IsMasked(input) {
		return nil
	}
	digits, whole := strings.CutPrefix(hiddenRun.ReplaceAllString(input, "*"), "+")
	digits = strings.TrimLeft(digits, "0")
	if whole {
		return []Pattern{Pattern("+" + digits)}
	}
	return []Pattern{Pattern("+" + strconv.Itoa(phonenumbers.GetCountryCodeForRegion(region)) + digits), Pattern("+" + digits)}
}

// VisibleDigits returns how many digits are not masked.
func (p Pattern) VisibleDigits() int { return countDigits(string(p)) }
