package sheet

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	zeroDate = regexp.MustCompile(`^(?:0000[-/.年]00?[-/.月]00?日?|00?[-/.]00?[-/.]0000|00[-/]00[-/]00|1900[-/]0?1[-/]00?|` +
		`0001[-/.年]0?1[-/.月]0?1日?|0?1[-/.]0?1[-/.]0001)` + // The empty date of .NET and Go.
		`(?:[ T](?:00?:00(?::00(?:\.0+)?)?|12:00(?::00)? AM)(?:Z| ?[+-]\d\d:?\d\d(?: UTC)?)?)?$`)
	// After an apostrophe, these are the rest of a word, as in 't Hart, 'T HART and '90s, or of a quotation.
	restOfText = regexp.MustCompile(`(?s)^(?:\p{Latin}[^\d@]*[\p{Ll} -][^\d@]*|[a-z]|\d0s\b.*|.*')$`)
)

// meant reads what a program wrote for a missing value as blank, and takes off what kept a spreadsheet from evaluating
// a cell: '00123, `00123 or ="00123". What was guarded is taken as it is, which is how a Writer keeps the text NULL.
func meant(cell string) string {
	switch {
	case cell == "", isNull(cell):
		return ""
	case cell[0] == '\'' && isGuarded(strings.TrimLeft(cell, "'")):
		return strings.TrimSpace(cell[1:])
	case cell[0] == '`' && (len(cell) == 1 || !strings.HasSuffix(cell, "`")):
		if rest := strings.TrimSpace(cell[1:]); !isNull(rest) { // A program that guards every cell guards these too.
			return rest
		}
		return ""
	}
	if rest, ok := strings.CutPrefix(cell, `="`); ok && rest != "" && strings.IndexByte(rest, '"') == len(rest)-1 {
		return strings.TrimSpace(rest[:len(rest)-1])
	}
	return cell
}

// isGuarded tells by the text after a cell's apostrophes whether the first of them is a guard.
func isGuarded(bare string) bool {
	return startsFormula(bare) || strings.HasPrefix(bare, "`") || isNull(bare) || !restOfText.MatchString(bare)
}

func isNull(cell string) bool {
	switch cell {
	case "NULL", "null", "(null)", `\N`:
		return true
	}
	begins := func(prefix string) bool { return strings.HasPrefix(cell, prefix) }
	return (begins("0") || begins("1900") || begins("1/1/") || begins("1.1.") || begins("1-1-")) && zeroDate.MatchString(cell)
}

// IsZeroDate recognises 00000000, which is no date where a date is wanted, and may be a code anywhere else.
func IsZeroDate(cell string) bool { return cell == "00000000" || cell == "00000000000000" }

func startsFormula(text string) bool {
	for _, first := range strings.TrimLeftFunc(text, unicode.IsSpace) {
		return strings.ContainsRune("=+-@＝＋－＠", first)
	}
	return false
}

// guard puts an apostrophe before a text that would otherwise be read as another.
func guard(text string) string {
	if trimmed := strings.TrimSpace(text); meant(trimmed) != trimmed {
		return "'" + trimmed
	}
	return text
}

// What a spreadsheet makes a number, a date or a time of, beyond what Number and IsDate read.
var convertible = regexp.MustCompile(`(?i)^(?:[\d.(][\d+\-.,:/%e ()年月日时分秒]*(?:[ap]m?)?|` +
	`(?:\d+[-/ ]?)?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/., \d]*)$`)

// inert keeps a spreadsheet from evaluating the text of a CSV file. What it would merely turn into a number or a date,
// such as a phone, gets a tab, which does not show. What it would run gets an apostrophe, which no spreadsheet trims.
func inert(text string) string {
	switch guarded := guard(text); {
	case guarded != text:
		return guarded
	case isDigits(strings.TrimPrefix(text, "+")):
		return "\t" + text
	case startsFormula(text):
		return "'" + strings.TrimSpace(text)
	case looksLikeValue(text), IsError(text):
		return "\t" + text
	}
	return text
}

func looksLikeValue(text string) bool {
	if !strings.ContainsFunc(text, unicode.IsDigit) {
		return false
	}
	n := splitNumeral(text)
	_, withPoint := n.plain(Point)
	_, withComma := n.plain(Comma)
	return withPoint || withComma || convertible.MatchString(text) || IsDate(text)
}

// isMarkedAsText recognises what inert has put before a cell.
func isMarkedAsText(cell string) bool { return cell != "" && (cell[0] == '\t' || cell[0] == '\'') }
