package phone

import (
	"strconv"
	"strings"

	"github.com/nyaruka/phonenumbers"
)

// Compact returns a piece of a number without the spaces, dashes and brackets that people write in it.
func Compact(spelling string) string {
	text := tidy(spelling)
	if !dialable.MatchString(text) {
		return spelling
	}
	if digits := phonenumbers.NormalizeDigitsOnly(text); strings.Contains(text, "+") {
		return "+" + digits
	} else if digits != "" {
		return digits
	}
	return spelling
}

// Prefixes returns how the numbers that begin with a spelling begin in E.164. One with no + or 00 is in region, with or
// without its country code.
func Prefixes(spelling, region string) []string {
	start := Compact(spelling)
	if abroad, ok := strings.CutPrefix(start, "00"); ok {
		return []string{"+" + abroad}
	}
	if start == "" || start[0] == '+' {
		return []string{start}
	}
	country := strconv.Itoa(phonenumbers.GetCountryCodeForRegion(region))
	prefixes := []string{"+" + country + strings.TrimPrefix(start, phonenumbers.GetNddPrefixForRegion(region, true))}
	if strings.HasPrefix(start, country) {
		prefixes = append(prefixes, "+"+start)
	}
	return prefixes
}
