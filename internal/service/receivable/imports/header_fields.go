package imports

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
)

var (
	// originalCurrency and homeCurrency mark an amount as in the invoice's currency (原币) or in that of the accounts
	// (本位币).
	originalCurrency = regexp.MustCompile(`原币|原幣|外币|(?i:foreign( currency)?|in[ _]currency([ _]signed)?)`)
	homeCurrency     = regexp.MustCompile(`本位币|本币|本幣|(?i:\b(home|base|local)( currency)?\b|company currency)`)
	// Odoo's name for an amount in the company's currency.
	signedColumn = regexp.MustCompile(`(?i)[ _]signed$`)
	codeHeader   = regexp.MustCompile(`^(code|id|编码|代码)$`)
)

func (v vocabulary) fields() []string {
	return xslices.Map(v, func(u fieldHeaders) string { return u.field })
}

// currencyMark says which currency a header is marked as. The lower is the better column to read.
type currencyMark int

const (
	markedOriginal currencyMark = iota - 1
	notMarked
	markedHome
)

// splitMark returns a header's mark, and the header without it.
func splitMark(header string) (currencyMark, string) {
	switch {
	case originalCurrency.MatchString(header):
		return markedOriginal, originalCurrency.ReplaceAllString(header, "")
	case homeCurrency.MatchString(header):
		return markedHome, homeCurrency.ReplaceAllString(header, "")
	case signedColumn.MatchString(header):
		return markedHome, signedColumn.ReplaceAllString(header, "")
	}
	return notMarked, header
}

func markOf(header string) currencyMark {
	mark, _ := splitMark(header)
	return mark
}

// fieldOf returns the field that a header names, if any, and its rank among that field's headers: the lower the better.
func (v vocabulary) fieldOf(header string) (field string, rank int) {
	const ranksPerMark = 1000
	mark, rest := splitMark(header)
	field, rank = v.fieldOfUnmarked(strings.Trim(unitSuffix.ReplaceAllString(rest, ""), "\n/ "))
	if mark == markedOriginal && !slices.Contains(moneyFields, field) {
		return v.fieldOfUnmarked(header)
	}
	return field, rank + int(mark)*ranksPerMark
}

// fieldOfUnmarked looks up a header that has no currency mark or unit. A header of two parts may be a group and a column
// in either order, as in 已收/金额, or one name in two languages.
func (v vocabulary) fieldOfUnmarked(header string) (field string, rank int) {
	upper, lower, two := strings.Cut(strings.Replace(header, "/", "\n", 1), "\n")
	upper, lower = roster.Bare(upper), roster.Bare(lower)
	spellings := []string{roster.Bare(header), upper + lower}
	if two {
		spellings = append(spellings, lower+upper, lower, upper)
		// "Paid" above "Amount" is what was paid, and "Customer" above "Number" is no invoice's number.
		if group, _ := v.find(upper); group == paidField || group == openField || group == creditedField || group == customerField || group == ownerField {
			spellings = []string{upper + lower, upper}
			if column, _ := v.find(lower); column == invoiceDateField || column == numberField || codeHeader.MatchString(lower) {
				spellings = spellings[:1]
			}
		}
	}
	for _, spelling := range spellings {
		if field, rank = v.find(spelling); field != "" {
			return field, rank
		}
	}
	return "", 0
}

func (v vocabulary) find(spelling string) (field string, rank int) {
	for _, u := range v {
		if rank := slices.Index(u.headers, spelling); rank >= 0 {
			return u.field, rank
		}
	}
	return "", 0
}
