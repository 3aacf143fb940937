package roster

import (
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
)

// FieldOf returns field.Name or field.Phone for one of their usual headers, and otherwise "".
func FieldOf(header string) string {
	switch plain := Plain(header); {
	case slices.Contains(NameHeaders, plain), namedParty(header) != noParty:
		return field.Name
	case slices.Contains(PhoneHeaders, plain):
		return field.Phone
	}
	return ""
}

// IsHeader reports whether a cell is a usual header of a person's name, phone or country code.
func IsHeader(cell string) bool {
	_, plain := partyOf(cell)
	return FieldOf(cell) != "" || IsCountryCodeHeader(cell) ||
		slices.Contains(PhoneHeaders, plain) || slices.Contains(givenHeaders, plain) || slices.Contains(familyHeaders, plain)
}
