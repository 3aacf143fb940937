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

// IsMasked reports whether a spelling is digits and what hides some, as in 138****8000 or 138xxxx8000.
func IsMasked(spelling string) bool {
	return len(spelling) <= longestSpelling && partlyHidden.MatchString(spelling)
}

// Patterns returns the readings of a masked spelling. With no plus it may be of region, or have its country's code.
func Patterns(spelling, region string) []Pattern {
	if !IsMasked(spelling) {
		return nil
	}
	digits, whole := strings.CutPrefix(hiddenRun.ReplaceAllString(spelling, "*"), "+")
	digits = strings.TrimLeft(digits, "0")
	if whole {
		return []Pattern{Pattern("+" + digits)}
	}
	return []Pattern{Pattern("+" + strconv.Itoa(phonenumbers.GetCountryCodeForRegion(region)) + digits), Pattern("+" + digits)}
}

// VisibleDigits is how many digits it shows.
func (p Pattern) VisibleDigits() int { return countDigits(string(p)) }
