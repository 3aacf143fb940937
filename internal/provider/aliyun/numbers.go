package aliyun

import (
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
)

// Aliyun writes +86 131 0555 0100 and +1 310 555 0100 alike. The OutId of a call abroad ends in this suffix, so that a
// report shows which number it is about.
const abroadSuffix = "-abroad"

func outID(label, to string) string {
	if phone.Number(to).Mainland() {
		return label
	}
	return label + abroadSuffix
}

// fromE164 formats a number as Aliyun expects it.
func fromE164(number string) string {
	return strings.TrimPrefix(strings.TrimPrefix(number, "+86"), "+")
}

// toE164 parses a number as Aliyun reports it.
func toE164(number string, abroad bool) string {
	masked := phone.IsMasked(number) // A masked number need not keep its length.
	if !abroad && (len(number) == 11 || masked) && (number[0] == '1' || number[0] == '*') {
		return "+86" + number
	}
	return "+" + strings.TrimLeft(number, "+0")
}

func mayBeANumber(spelling string) bool {
	_, err := phone.Parse(spelling, "")
	return err == nil || phone.IsMasked(spelling)
}
