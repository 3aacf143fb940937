package phone

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const minDigits, maxDigits = 7, 17 // The maximum is E.164's 15 digits after a 00 prefix.

var (
	digitGroup = regexp.MustCompile(`[+＋]?[0-9０-９]+`)
	groupGap   = regexp.MustCompile(`^[\p{Zs}\p{Pd}\p{Cf}\t.()（）/／\\_＿|~～·・．,，、]{0,3}$`)
)

// MaskTyped is Mask for free text. It also masks anything that Parse accepts in the region, even inside a word. Do not
// use it on IDs or tokens, where it would sometimes find a number by chance.
func MaskTyped(text, region string) string {
	if countDigits(text) < minDigits || isTimestamp(text) {
		return text
	}
	text = Mask(text)
	var masked strings.Builder
	done := 0
	eachTyped(text, region, func(start, end int, _ Number) {
		masked.WriteString(text[done:start] + hideDigits(text[start:end]))
		done = end
	})
	return masked.String() + text[done:]
}

// FindAll returns the phone numbers in free text.
func FindAll(text, region string) (numbers []Number) {
	if !isTimestamp(text) {
		eachTyped(text, region, func(_, _ int, number Number) { numbers = append(numbers, number) })
	}
	return numbers
}

func eachTyped(text, region string, visit func(start, end int, number Number)) {
	for groups := digitGroup.FindAllStringIndex(text, -1); len(groups) > 0; {
		number, taken := leadingNumber(text, groups, region)
		if taken > 0 {
			visit(groups[0][0], groups[taken-1][1], number)
		} else {
			eachConcatenated(text, groups[0][0], groups[0][1], region, visit)
		}
		groups = groups[max(taken, 1):]
	}
}

// eachConcatenated visits the numbers at the start of a run of digits, but only if there are at least two. A single
// match may be the start of an order number, by chance.
func eachConcatenated(text string, start, end int, region string, visit func(start, end int, number Number)) {
	if countDigits(text[start:end]) < 2*minDigits {
		return
	}
	first, from := firstNumber(text[start:end], region)
	for at := start + from; from > 0; {
		number, length := firstNumber(text[at:end], region)
		if length == 0 {
			return
		}
		if at == start+from {
			visit(start, at, first)
		}
		visit(at, at+length, number)
		at += length
	}
}

// firstNumber returns the shortest number that a group of digits begins with, and its length in bytes, or 0.
func firstNumber(group, region string) (Number, int) {
	digits := 0
	for at, r := range group {
		if unicode.IsDigit(r) {
			digits++
		}
		if digits > maxDigits {
			break
		}
		if length := at + utf8.RuneLen(r); digits >= minDigits {
			if number, err := Parse(group[:length], region); err == nil {
				return number, length
			}
		}
	}
	return "", 0
}

// isTimestamp reports whether text is a date or a time, whose digits form a valid mobile number in some countries.
func isTimestamp(text string) bool {
	return slices.ContainsFunc([]string{time.DateOnly, time.RFC3339, "2006/1/2"}, func(layout string) bool {
		_, err := time.Parse(layout, text)
		return err == nil
	})
}

// leadingNumber returns the number formed by the first groups of digits and the count of those groups, or 0 if there is
// none.
func leadingNumber(text string, groups [][]int, region string) (Number, int) {
	input := ""
	for i, at := range groups {
		if i > 0 && !groupGap.MatchString(text[groups[i-1][1]:at[0]]) {
			break
		}
		input += text[at[0]:at[1]]
		digits := countDigits(input)
		if digits > maxDigits {
			break
		}
		if digits >= minDigits {
			if number, err := Parse(input, region); err == nil {
				return number, i + 1
			}
		}
	}
	return "", 0
}

func countDigits(text string) (digits int) {
	for _, r := range text {
		if unicode.IsDigit(r) {
			digits++
		}
	}
	return digits
}
