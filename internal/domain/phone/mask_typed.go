package phone

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const fewestDigits, mostDigits = 7, 17 // The most is E.164's, after 00.

var (
	digitGroup = regexp.MustCompile(`[+＋]?[0-9０-９]+`)
	groupGap   = regexp.MustCompile(`^[\p{Zs}\p{Pd}\p{Cf}\t.()（）/／\\_＿|~～·・．,，、]{0,3}$`)
)

// MaskTyped is Mask for what people wrote: it also finds whatever Parse would read in a region, even inside a word. It
// is not for IDs and tokens, in which it would now and then find a number by chance.
func MaskTyped(text, region string) string {
	if countDigits(text) < fewestDigits || isMoment(text) {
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

// FindAll returns the numbers that people wrote in a text.
func FindAll(text, region string) (numbers []Number) {
	if !isMoment(text) {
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
			eachRunTogether(text, groups[0][0], groups[0][1], region, visit)
		}
		groups = groups[max(taken, 1):]
	}
}

// eachRunTogether visits the numbers that a group of digits begins with, if there are several. One alone may be the
// start of an order's number, by chance.
func eachRunTogether(text string, start, end int, region string, visit func(start, end int, number Number)) {
	if countDigits(text[start:end]) < 2*fewestDigits {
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
		if digits > mostDigits {
			break
		}
		if length := at + utf8.RuneLen(r); digits >= fewestDigits {
			if number, err := Parse(group[:length], region); err == nil {
				return number, length
			}
		}
	}
	return "", 0
}

// isMoment spares dates and times, which have the digits of a mobile number in some countries.
func isMoment(text string) bool {
	return slices.ContainsFunc([]string{time.DateOnly, time.RFC3339, "2006/1/2"}, func(layout string) bool {
		_, err := time.Parse(layout, text)
		return err == nil
	})
}

// leadingNumber returns the number that the first groups of digits spell, and how many they are, or 0.
func leadingNumber(text string, groups [][]int, region string) (Number, int) {
	spelling := ""
	for i, at := range groups {
		if i > 0 && !groupGap.MatchString(text[groups[i-1][1]:at[0]]) {
			break
		}
		spelling += text[at[0]:at[1]]
		digits := countDigits(spelling)
		if digits > mostDigits {
			break
		}
		if digits >= fewestDigits {
			if number, err := Parse(spelling, region); err == nil {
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
