package sms

import (
	"strings"
	"unicode/utf8"
)

// SearchHint returns a substring of wanted that must occur in one of a recipient's values if their rendered text
// contains wanted. It returns "" if the template's fixed text could account for all of wanted. A search uses the hint
// to skip most recipients without rendering their texts.
func (t *Template) SearchHint(wanted string) string {
	fixed := []string{signaturePrefix(t.signature, false), signaturePrefix(t.signature, true), t.mainlandClosing, t.abroadClosing}
	adjacentValues := false
	for i, s := range t.slots {
		fixed = append(fixed, s.before, s.fallback)
		if i > 0 && s.before == "" {
			adjacentValues = true
		}
	}
	covered := make([]bool, len(wanted))
	for _, words := range fixed {
		cover(covered, wanted, words)
	}
	var hint string
	for start, end := 0, 0; start < len(wanted); start = end + 1 {
		for end = start; end < len(wanted) && !covered[end]; {
			end++
		}
		if end-start > len(hint) {
			hint = wanted[start:end]
		}
	}
	if adjacentValues { // A hint of several characters could span two adjacent values.
		_, size := utf8.DecodeRuneInString(hint)
		return hint[:size]
	}
	return hint
}

// cover marks each byte of wanted that could come from words, trying every alignment in which the two overlap.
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
