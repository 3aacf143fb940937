package sheet

import (
	"regexp"
	"strings"
	"unicode"
)

type sectionKind uint8

const (
	// generalSection shows all that is stored. So do fractions and exponents, under which a phone must keep its digits.
	generalSection sectionKind = iota
	digitSection
	literalSection
	dateSection
	clockSection
	durationSection
)

// section is one of the parts of a format between its semicolons.
type section struct {
	kind      sectionKind
	condition condition
	// digits is the width that 00000 pads to. Decimals are padded to minDecimals, and rounded to maxDecimals.
	digits, minDecimals, maxDecimals int
	// scale is the power of ten that the number is divided by.
	scale                             int
	percent, minus, credit, hidesYear bool
	// prefix and suffix are the texts around the digits that change their meaning, such as $ and 万.
	prefix, suffix string
	// hasUnit is set if the suffix names a power of ten.
	hasUnit bool
	// word is all that a literalSection shows, such as 是.
	word string
}

var general section

var (
	dateCodes  = regexp.MustCompile(`yy|dd|mmm`)
	clockCodes = regexp.MustCompile(`h+:m|m:s`)
	elapsed    = regexp.MustCompile(`^(?i:h+|m+|s+)$`)
)

// sectionParts is a section taken apart.
type sectionParts struct {
	// mask runs from the first digit to the last, with an underscore for a literal dot and a space for any other literal.
	mask string
	// before and after are the literal texts around the mask, and codes the unquoted characters in lower case.
	before, after, codes string
	locale               string
	commas               int
	exact, elapsed       bool
}

func parseSection(tokens []string) section {
	var s section
	var p sectionParts
	for _, token := range tokens {
		switch lower := strings.ToLower(token); {
		case token[0] == '_' || token[0] == '*':
		case token[0] == '"':
			p.addLiteral(strings.Trim(token, `"`))
		case token[0] == '\\' || token[0] == '!':
			p.addLiteral(token[1:])
		case token[0] == '[':
			p.addBracket(strings.Trim(token, "[]"), &s)
		case lower == "general", strings.HasPrefix(token, "G/"), lower == "e+", lower == "e-":
			p.exact = true
			p.addDigit("#")
		case token == "0", token == "#", token == "?":
			p.addDigit(token)
		case token == "." && p.after == "":
			p.mask += token
		case token == "," && p.mask != "":
			p.commas++
		case token == "%":
			s.percent = true
		default:
			p.codes += lower
			p.addLiteral(token)
		}
	}
	s.kind = p.kind()
	switch s.kind {
	case digitSection, generalSection:
		s.readMask(p)
		s.readAffixes(p)
	case literalSection:
		if strings.ContainsFunc(p.before, unicode.IsLetter) {
			s.word = clean(p.before)
		}
	case dateSection:
		s.hidesYear = !strings.ContainsAny(p.codes, "ye")
	case clockSection, durationSection:
	}
	return s
}

func (p *sectionParts) addLiteral(text string) {
	if p.mask == "" {
		p.before += text
	} else {
		p.after += text
	}
}

func (p *sectionParts) addDigit(placeholder string) {
	switch {
	case p.after == ".":
		p.mask += "_"
	case p.after != "":
		p.exact = p.exact || p.after == "/" && strings.HasSuffix(p.codes, "/") // A fraction.
		p.mask += " "
	case p.commas > 0: // Between digits a comma only groups them.
		p.mask += ","
		p.commas = 0
	}
	p.mask += placeholder
	p.after = ""
}

// addBracket parses a currency such as [$€-407], a condition such as [>=100], or an elapsed time such as [h].
func (p *sectionParts) addBracket(text string, s *section) {
	switch {
	case strings.HasPrefix(text, "$"):
		sign, locale, _ := strings.Cut(text[1:], "-")
		p.locale = strings.ToUpper(strings.TrimLeft(locale, "0"))
		p.addLiteral(sign)
	case strings.IndexAny(text, "<>=") == 0:
		s.condition = parseCondition(text)
	case elapsed.MatchString(text):
		p.elapsed = true
	}
}

// kind classifies a section. Letters count as date or time codes only where there are no digits, or in runs such as yy
// and h:m, because formats often leave text unquoted, as in 0.00 USD.
func (p *sectionParts) kind() sectionKind {
	hasDigits := strings.ContainsAny(p.mask, "0#?")
	has := func(letters string) bool { return !hasDigits && strings.ContainsAny(p.codes, letters) }
	switch {
	case p.elapsed:
		return durationSection
	case has("yd"), dateCodes.MatchString(p.codes):
		return dateSection
	case has("hs"), clockCodes.MatchString(p.codes):
		return clockSection
	case has("mea"):
		return dateSection
	case !hasDigits, strings.Trim(p.mask, "?") == "" && strings.HasSuffix(p.before, "-"): // "-"?? only aligns its dash.
		return literalSection
	case p.exact, strings.HasPrefix(p.after, "/") && strings.Contains(p.codes, "/"):
		return generalSection
	}
	return digitSection
}
