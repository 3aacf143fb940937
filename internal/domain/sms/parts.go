package sms

import (
	"strings"
	"unicode/utf16"
)

// Alphabet is how a text is coded on the air.
type Alphabet int

// The alphabets.
const (
	GSM Alphabet = iota
	UCS2
)

// The capacity of a single-part message, and of each part of a concatenated message, which loses some to a header.
const (
	gsmSingle, gsmMultipart = 160, 153
	ucsSingle, ucsMultipart = 70, 67
)

// Parts is how many messages a text is billed as. The mainland bills Latin text like Chinese.
func Parts(text string, mainland bool) int {
	cuts, _ := alphabetOf(text, mainland).pack(text)
	return len(cuts) + 1
}

// Length is how many characters a text is billed as.
func Length(text string, mainland bool) int {
	_, length := alphabetOf(text, mainland).pack(text)
	return length
}

// Split cuts a text into the parts that it is billed as.
func Split(text string, mainland bool) (alphabet Alphabet, parts []string) {
	alphabet = alphabetOf(text, mainland)
	cuts, _ := alphabet.pack(text)
	start := 0
	for _, cut := range cuts {
		parts = append(parts, text[start:cut])
		start = cut
	}
	return alphabet, append(parts, text[start:])
}

func alphabetOf(text string, mainland bool) Alphabet {
	if mainland || strings.ContainsFunc(text, func(r rune) bool { return gsmUnits(r) == 0 }) {
		return UCS2
	}
	return GSM
}

// pack returns where each part but the first begins. It never splits a character between two parts.
func (a Alphabet) pack(text string) (cuts []int, total int) {
	units, single, multipart := gsmUnits, gsmSingle, gsmMultipart
	if a == UCS2 {
		units, single, multipart = utf16.RuneLen, ucsSingle, ucsMultipart
	}
	filled := 0
	for i, r := range text {
		size := units(r)
		if filled+size > multipart {
			cuts = append(cuts, i)
			filled = 0
		}
		total += size
		filled += size
	}
	if total <= single {
		return nil, total
	}
	return cuts, total
}
