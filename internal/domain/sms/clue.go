package sms

import (
	"strings"
	"unicode/utf8"
)

// SearchHint returns a part of wanted that one of a recipient's values must hold if their text holds wanted, or "" if the
// template's own words could spell all of it. It lets a search pass over most recipients without rendering them.
func (t *Template) SearchHint(wanted string) string {
	fixed := []string{signed(t.signature, false), signed(t.signature, true), t.mainlandClosing, t.abroadClosing}
	valuesMeet := false
	for i, s := range t.slots {
		fixed, valuesMeet = append(fixed, s.before, s.fallback), valuesMeet || i > 0 && s.before == ""
	}
	covered := make([]bool, len(wanted))
	for _, words := range fixed {
		cover(covered, wanted, words)
	}
	var clue string
	for start, end := 0, 0; start < len(wanted); start = end + 1 {
		for end = start; end < len(wanted) && !covered[end]; {
			end++
		}
		if end-start > len(clue) {
			clue = wanted[start:end]
		}
	}
	if valuesMeet { // More than one character could lie across two values.
		_, size := utf8.DecodeRuneInString(clue)
		return clue[:size]
	}
	return clue
}

// cover marks the bytes of wanted that could be those of words, wherever the two overlap.
func cover(covered []bool, wanted, words string) {
	for offset := 1 - len(words); offset < len(wanted); offset++ {
		start, end := max(offset, 0), min(offset+len(words), len(wanted))
		if strings.HasPrefix(words[start-offset:], wanted[start:end]) {
			for i := start; i < end; i++ {
				covered[i] = true
			}
		}
	}
}
