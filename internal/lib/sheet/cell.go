package sheet

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// clean normalizes a cell, so that texts that look the same compare equal. It also removes text guards and null
// markers.
func clean(cell string) string {
	for i := range len(cell) {
		if cell[i] < ' ' || cell[i] > '~' {
			cell = norm.NFC.String(strings.Map(normalizeRune, cell))
			break
		}
	}
	return unguard(strings.TrimSpace(cell))
}

// normalizeRune is a mapping for strings.Map that drops invisible characters and turns no-break spaces into spaces.
func normalizeRune(r rune) rune {
	switch r {
	case '\n', '\t':
		return r
	case '\u00a0', '\u202f':
		return ' '
	case '\ufeff', '\u200b', '\u200e', '\u200f', '\u202a', '\u202b', '\u202c', '\u202d', '\u202e':
		return -1
	}
	if unicode.IsControl(r) {
		return -1
	}
	return r
}

// IsError reports whether a cell shows a formula's failure in place of a value.
func IsError(cell string) bool {
	switch cell {
	case "#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!":
		return true
	}
	return false
}

// IsPlaceholder reports whether a cell is one of the ways to write that a number or a date is missing.
func IsPlaceholder(cell string) bool {
	if len(cell) > len("0000-00-00 00:00:00") {
		return false
	}
	switch strings.ToLower(cell) {
	case "", "-", "--", "–", "—", "——", "/", "?", "n/a", "na", "nan", "nat", "null", "none", "nil", `\n`, "unknown",
		"无", "暂无", "未知", "空", "0000-00-00", "0000-00-00 00:00:00":
		return true
	}
	return IsError(cell)
}

func isFilled(cell string) bool { return cell != "" }

// trimEnd drops the empty cells at the end of a row.
func trimEnd(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isDigits(text string) bool { return text != "" && leadingDigits(text) == len(text) }

func leadingDigits(text string) (digits int) {
	for digits < len(text) && isDigit(text[digits]) {
		digits++
	}
	return digits
}
