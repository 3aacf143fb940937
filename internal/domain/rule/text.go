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

// matchTexts reads a constant as its writer meant it, where no stored value is spelled as they typed.
func (c *compiler) matchTexts(operator string, left, right value) Matcher {
	test := textTests[operator]
	switch {
	case operator == "==":
		left, right = c.spelledLike(right, left), c.spelledLike(left, right)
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

// spelledLike writes a constant as the values that it is compared with are stored: trimmed, and a phone in E.164.
func (c *compiler) spelledLike(model, v value) value {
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

// spacedTest looks for a part of a text. A space at either end of the part asks for the end of a word there, which the
// end of the text is too. Beside Chinese, which has no spaces between words, it asks for nothing.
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
