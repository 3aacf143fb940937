package sheet

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxFormatCodeBytes has room for the 255 characters that Excel allows a format.
const maxFormatCodeBytes = 768

// numberFormat is what a format such as #,##0.00;[Red]-#,##0.00 says about a cell's meaning.
type numberFormat struct {
	// sections holds the sections that apply to numbers: up to three, or none for General.
	sections []section
	// text is set for the format that keeps whatever is typed as text.
	text bool
}

// formatToken matches a quoted text, a bracket, an escaped or padding character, a word with a meaning, or one character.
// The parser of xuri/nfp is not used, because it drops one of the commas of 0,, and splits a quoted text at a semicolon.
var formatToken = regexp.MustCompile(`(?s)"[^"]*"?|\[[^\]]*\]?|[\\!_*].|(?i:general|e[+-]|s\.0+|am/pm)|G/通用格式|G/標準|.`)

func parseFormat(code string) *numberFormat {
	const maxSections = 3
	format := &numberFormat{text: code == "@"}
	tokens := formatToken.FindAllString(code, -1)
	for more := true; more && len(format.sections) < maxSections; {
		own := tokens
		end := slices.Index(tokens, ";")
		more = end >= 0
		if more {
			own, tokens = tokens[:end], tokens[end+1:]
		}
		if !slices.Contains(own, "@") {
			format.sections = append(format.sections, parseSection(own))
		}
	}
	return format
}

// builtInFormats are stored by number alone. The currency of 5 to 8, 42 and 44 is that of whoever opens the file.
var builtInFormats = func() map[int]*numberFormat {
	formats := map[int]*numberFormat{}
	for code, ids := range map[string][]int{
		"0": {1, 59}, "0.00": {2, 60}, "0%": {9, 67}, "0.00%": {10, 68}, "@": {49}, "[h]:mm:ss": {46},
		"#,##0":      {3, 5, 6, 23, 24, 37, 38, 41, 42, 61},
		"#,##0.00":   {4, 7, 8, 25, 26, 39, 40, 43, 44, 62},
		"yyyy-mm-dd": {14, 15, 17, 22, 27, 30, 31, 36, 50, 52, 57},
		"m-d":        {16, 28, 29, 51, 53, 54, 58},
		"h:mm:ss":    {18, 19, 20, 21, 32, 33, 34, 35, 45, 47, 55, 56},
	} {
		for _, id := range ids {
			formats[id] = parseFormat(code)
		}
	}
	return formats
}()

func builtInFormat(id int) *numberFormat { return builtInFormats[id] }

// sectionFor returns the section with which to format a number. If the matching section has no digits, like the dash
// for zero in #,##0;-#,##0;"-", the first section is used, so that the number is not lost. A format of words alone,
// such as "是";;"否", gives its word.
func (f *numberFormat) sectionFor(number float64) *section {
	if f == nil || len(f.sections) == 0 {
		return &general
	}
	chosen := f.choose(number)
	switch {
	case chosen.kind != literalSection:
		return chosen
	case chosen.word != "" && !slices.ContainsFunc(f.sections, func(s section) bool { return s.kind == digitSection }):
		return chosen
	case f.sections[0].kind == literalSection:
		return &general
	}
	return &f.sections[0]
}

// choose returns the section that a spreadsheet would use: by its condition, or else in the order positive, negative,
// zero.
func (f *numberFormat) choose(number float64) *section {
	for i := range f.sections {
		s := &f.sections[i]
		var fits bool
		switch last := i == len(f.sections)-1; {
		case s.condition.operator != "":
			fits = s.condition.holds(number)
		case last:
			fits = true
		case i == 0:
			fits = number > 0 || number == 0 && len(f.sections) == 2
		default:
			fits = number < 0
		}
		if fits {
			return s
		}
	}
	return &general
}

// reversesSign recognises -0;0 and (0);0, by which a ledger shows its credits as positive.
func (f *numberFormat) reversesSign() bool {
	if f == nil || len(f.sections) < 2 {
		return false
	}
	positive, negative := &f.sections[0], &f.sections[1]
	return positive.condition.operator == "" && positive.minus && negative.kind == digitSection && !negative.minus
}

// condition is the [>=10000] that a section may begin with.
type condition struct {
	operator string
	operand  float64
}

func parseCondition(text string) condition {
	operand := strings.TrimLeft(text, "<>=")
	number, _ := strconv.ParseFloat(strings.TrimSpace(operand), 64)
	return condition{operator: text[:len(text)-len(operand)], operand: number}
}

func (c condition) holds(number float64) bool {
	return number < c.operand && strings.Contains(c.operator, "<") ||
		number == c.operand && strings.Contains(c.operator, "=") ||
		number > c.operand && strings.Contains(c.operator, ">")
}
