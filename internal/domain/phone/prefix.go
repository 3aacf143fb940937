package phone

import (
	"strconv"
	"strings"

	"github.com/nyaruka/phonenumbers"
)

// Compact returns a piece of a number without the spaces, dashes and brackets that people write in it.
func Compact(input string) string {
	text := normalize(input)
	if !dialable.MatchString(text) {
		return input
	}
	digits := phonenumbers.NormalizeDigitsOnly(text)
	if strings.Contains(text, "+") {
		return "+" + digits
	}
	if digits != "" {
		return digits
	}
	return input
}

// Prefixes returns the E.164 prefixes that the typed start of a number can mean. Input without + or 00 is in region,
// and may or may not include the country code.
func Prefixes(input, region string) []string {
	start := Compact(input)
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

// TrunkStart reads digits as the start of a mobile number that is written with its trunk prefix, and returns the same
// start in E.164 without the +: "07400" in GB is "447400". It returns "" if the digits do not begin with that prefix, or
// if the region writes mobile numbers without one, as China does.
func TrunkStart(digits, region string) string {
	trunk := phonenumbers.GetNddPrefixForRegion(region, true)
	example := phonenumbers.GetExampleNumberForType(region, phonenumbers.MOBILE)
	rest, hasTrunk := strings.CutPrefix(digits, trunk)
	if trunk == "" || !hasTrunk || example == nil {
		return ""
	}
	written := phonenumbers.NormalizeDigitsOnly(phonenumbers.Format(example, phonenumbers.NATIONAL))
	if written != trunk+phonenumbers.GetNationalSignificantNumber(example) {
		return ""
	}
	return strconv.Itoa(phonenumbers.GetCountryCodeForRegion(region)) + rest
}
