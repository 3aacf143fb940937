package sheet

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

var (
	// dialPrefix matches what a format may put before a phone: +49, or the 0 that a number cannot keep.
	dialPrefix = regexp.MustCompile(`^(\+\d*|\d+)$`)
	// latinUnits maps a format's unit to its power of ten. Number does not parse these in cells, where 18K and 5M are
	// seldom amounts.
	latinUnits = map[string]int{"k": 3, "thousand": 3, "w": 4, "m": 6, "mm": 6, "mn": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}

	// localCurrencies has the currencies whose sign is shared or rare, by the locale that Excel writes beside it.
	localCurrencies = map[string]string{
		"¥411": "JPY", "¥JA-JP": "JPY", "$C09": "AUD", "$EN-AU": "AUD", "$1009": "CAD", "$C0C": "CAD", "$EN-CA": "CAD", "$1409": "NZD",
		"$1004": "SGD", "$4809": "SGD", "$80A": "MXN", "$404": "TWD", "$C04": "HKD", "$3C09": "HKD",
		"kr41D": "SEK", "kr414": "NOK", "kr.406": "DKK", "kr406": "DKK", "R1C09": "ZAR", "Fr.807": "CHF",
	}
	signCodes = map[string]string{
		"S$": "SGD", "A$": "AUD", "C$": "CAD", "NZ$": "NZD", "MOP$": "MOP", "円": "JPY", "RM": "MYR", "Rp": "IDR", "zł": "PLN",
		"Kč": "CZK", "Ft": "HUF", "₽": "RUB", "฿": "THB", "₫": "VND", "₱": "PHP", "₺": "TRY", "₪": "ILS",
	}
)

// readAffixes keeps the text around the digits only if it changes the number's meaning, as a currency, a unit or a sign
// does. Other text, such as the "days" of 0" days", is dropped so that the cell still parses as a number.
func (s *section) readAffixes(p sectionParts) {
	before, after := width.Fold.String(p.before), width.Fold.String(p.after)
	// Letters before padded digits make a code, such as VIP00123.
	if s.digits > 1 && strings.ContainsFunc(before, unicode.IsLetter) && currencyOf(withoutSigns(before), p.locale) == "" {
		s.prefix, s.suffix = strings.TrimLeft(p.before, " "), strings.TrimRight(p.after, " ")
		return
	}
	s.minus = strings.Contains(before, "-") || strings.Contains(after, "-") || strings.Contains(before, "(") && strings.Contains(after, ")")
	before, after = withoutSigns(before), withoutSigns(after)
	s.credit = strings.EqualFold(after, "cr")
	if s.credit {
		after = ""
	}
	after = s.readUnit(after)
	s.prefix = currencyOf(before, p.locale)
	if s.prefix == "" {
		s.suffix += currencyOf(after, p.locale)
	}
	switch {
	case s.prefix != "" || s.suffix != "":
		s.digits = 0
	case dialPrefix.MatchString(before) && s.maxDecimals == 0 && !s.percent && !strings.Contains(p.mask, ","):
		s.prefix = before
	}
}

func withoutSigns(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("()- \u00a0", r) }), "")
}

// readUnit records a unit such as 万 or K, and returns the text after it.
func (s *section) readUnit(after string) string {
	for _, u := range units {
		if rest, found := strings.CutPrefix(after, u.name); found && (rest == "" || currencyOf(rest, "") != "") {
			s.suffix, s.hasUnit = u.name, true
			return rest
		}
	}
	switch power := latinUnits[strings.ToLower(after)]; {
	case power == 0:
		return after
	case power == s.scale: // As in 0,"K", the unit undoes the scale, so the stored number is right.
		s.kind, s.scale, s.minDecimals = generalSection, 0, 0
	case s.scale != 0 || !slices.Contains([]string{"m", "mm", "w", "W", "b", "B"}, after): // Alone, these are metres, watts and bytes.
		s.suffix, s.hasUnit = after, true
	}
	return ""
}

// currencyOf returns a format's text as a sign that Number reads, or nothing if it is no currency.
func currencyOf(text, locale string) string {
	if slices.Contains(currencySigns, text) {
		return cmp.Or(localCurrencies[text+locale], text)
	}
	return cmp.Or(localCurrencies[text+locale], signCodes[text])
}
