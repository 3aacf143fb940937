package rule

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
)

var textTests = map[string]func(text, other string) bool{
	"==":         func(text, other string) bool { return text == other },
	"contains":   strings.Contains,
	"startsWith": strings.HasPrefix,
	"endsWith":   strings.HasSuffix,
}

// matchTexts compiles a comparison of texts. A constant is first normalised to the form in which values are stored.
func (c *compiler) matchTexts(operator string, left, right value) Matcher {
	test := textTests[operator]
	switch {
	case operator == "==":
		left, right = c.normalizeFor(right, left), c.normalizeFor(left, right)
	case !right.constant:
	case left.isPhone && operator == "startsWith":
		prefixes := phone.Prefixes(right.text, c.Region)
		test = func(number, _ string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(number, prefix) })
		}
	case left.isPhone:
		right = constantText(phone.Compact(right.text))
	default:
		test = spacedTest(operator, right.text)
	}
	return c.compareTexts(test, left, right)
}

// normalizeFor converts a constant to the stored form of the values that it is compared with: trimmed, and in E.164 for
// a phone.
func (c *compiler) normalizeFor(model, v value) value {
	if !v.constant {
		return v
	}
	if model.isPhone {
		if number, err := phone.Parse(v.text, c.Region); err == nil {
			return constantText(string(number))
		}
	}
	return constantText(strings.TrimSpace(v.text))
}

// spacedTest returns a substring test. A space at either end of the substring requires a word boundary there, and the
// end of the text counts as one. A space next to a Chinese character is ignored, because Chinese has no spaces between
// words.
func spacedTest(operator, part string) func(text, _ string) bool {
	test, core := textTests[operator], strings.TrimSpace(part)
	if core == part || core == "" {
		return test
	}
	first, _ := utf8.DecodeRuneInString(core)
	last, _ := utf8.DecodeLastRuneInString(core)
	var before, after string
	if !strings.HasPrefix(part, core) && operator != "startsWith" && !unicode.Is(unicode.Han, first) {
		before = " "
	}
	if !strings.HasSuffix(part, core) && operator != "endsWith" && !unicode.Is(unicode.Han, last) {
		after = " "
	}
	wanted := before + core + after
	return func(text, _ string) bool { return test(before+text+after, wanted) }
}
