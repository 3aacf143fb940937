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

// How many units fit in a lone part, and in each of several, which lose some to a header.
const (
	gsmAlone, gsmJoined = 160, 153
	ucsAlone, ucsJoined = 70, 67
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
		parts, start = append(parts, text[start:cut]), cut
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
	units, alone, joined := gsmUnits, gsmAlone, gsmJoined
	if a == UCS2 {
		units, alone, joined = utf16.RuneLen, ucsAlone, ucsJoined
	}
	filled := 0
	for i, r := range text {
		size := units(r)
		if filled+size > joined {
			cuts, filled = append(cuts, i), 0
		}
		total, filled = total+size, filled+size
	}
	if total <= alone {
		return nil, total
	}
	return cuts, total
}
