package phone

import (
	"regexp"
	"unicode"
)

// inText matches a number in E.164, or a mainland mobile number as people type it.
var inText = regexp.MustCompile(`\+\d{7,15}\b|\b(?:86)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}\b`)

// Mask hides four digits of every phone number in a text: +8613800138000 becomes +86138****8000.
func Mask(text string) string { return inText.ReplaceAllStringFunc(text, hideDigits) }

func hideDigits(number string) string {
	const shown, hidden = 4, 4
	masked, digits := []rune(number), 0
	for i := len(masked) - 1; i >= 0 && digits < shown+hidden; i-- {
		if unicode.IsDigit(masked[i]) {
			digits++
			if digits > shown {
				masked[i] = '*'
			}
		}
	}
	return string(masked)
}
