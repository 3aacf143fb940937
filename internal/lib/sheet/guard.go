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
	// restOfText matches what follows an apostrophe that is no guard: the rest of a word, as in 't Hart, 'T HART and
	// '90s, or of a quotation.
	restOfText = regexp.MustCompile(`(?s)^(?:\p{Latin}[^\d@]*[\p{Ll} -][^\d@]*|[a-z]|\d0s\b.*|.*')$`)
)

// unguard returns the value that a cell stands for. A null marker, such as NULL or 0000-00-00, becomes blank. A text
// guard, which keeps a spreadsheet from evaluating the cell, is removed: '00123, `00123 and ="00123" all become 00123.
// Guarded text is taken literally, which is how a Writer preserves the text NULL.
func unguard(cell string) string {
	switch {
	case cell == "", isNull(cell):
		return ""
	case cell[0] == '\'' && isGuarded(strings.TrimLeft(cell, "'")):
		return strings.TrimSpace(cell[1:])
	case cell[0] == '`' && (len(cell) == 1 || !strings.HasSuffix(cell, "`")):
		if rest := strings.TrimSpace(cell[1:]); !isNull(rest) { // A program that guards every cell also guards its nulls.
			return rest
		}
		return ""
	}
	if rest, ok := strings.CutPrefix(cell, `="`); ok && rest != "" && strings.IndexByte(rest, '"') == len(rest)-1 {
		return strings.TrimSpace(rest[:len(rest)-1])
	}
	return cell
}

// isGuarded reports whether a cell's first apostrophe is a text guard, given the text after its apostrophes.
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

// addGuard puts an apostrophe before a text that unguard would otherwise change.
func addGuard(text string) string {
	if trimmed := strings.TrimSpace(text); unguard(trimmed) != trimmed {
		return "'" + trimmed
	}
	return text
}

// convertible matches other texts that a spreadsheet converts to a number, a date or a time, beyond what Number and
// IsDate parse.
var convertible = regexp.MustCompile(`(?i)^(?:[\d.(][\d+\-.,:/%e ()年月日时分秒]*(?:[ap]m?)?|` +
	`(?:\d+[-/ ]?)?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/., \d]*)$`)

// escapeForCSV keeps a spreadsheet from evaluating a CSV cell. Text that would be converted to a number or a date, such as a
// phone, gets a leading tab, which is invisible. Text that would run as a formula gets an apostrophe, which no
// spreadsheet trims.
func escapeForCSV(text string) string {
	switch guarded := addGuard(text); {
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
	_, withPoint := n.normalize(Point)
	_, withComma := n.normalize(Comma)
	return withPoint || withComma || convertible.MatchString(text) || IsDate(text)
}

// isMarkedAsText reports whether a cell begins with a prefix that escapeForCSV adds.
func isMarkedAsText(cell string) bool { return cell != "" && (cell[0] == '\t' || cell[0] == '\'') }
