package sheet

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gogs/chardet"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

const (
	evidenceBytes = 32 << 10
	// The detector passes no judgement on ten characters or fewer, so it is shown each of them this often.
	evidenceRepeats = 12
)

// credence is an encoding that the detector may name, and the confidence that it is believed from.
type credence struct {
	charset string
	least   int
}

// The detector expects prose, and lists of names mislead it: it takes Chinese ones for Korean, and gives 10 to whatever
// the bytes do not rule out. Of equal guesses the first here is taken.
var credible = []credence{
	{"UTF-8", 25},
	{"UTF-16LE", 100},
	{"UTF-16BE", 100},
	{"GB18030", 11},
	{"Big5", 50},
	{"Shift_JIS", 80},
	{"EUC-KR", 100},
	{"windows-1252", 20},
	{"ISO-8859-1", 20},
	{"windows-1251", 30},
}

// CheckEncoding says why a name cannot be Options.Encoding, if it cannot.
func CheckEncoding(name string) error {
	if found, err := htmlindex.Get(name); name != "" && (err != nil || found == encoding.Replacement) {
		return errUnknownEncoding.New(name).At("encoding")
	}
	return nil
}

// encodingOf returns the named encoding, or else the detector's. With neither it returns UTF-8, in which other text
// fails to decode instead of turning into nonsense, and says that it is not sure.
func encodingOf(file io.Reader, name string) (found encoding.Encoding, sure bool, err error) {
	if name != "" {
		found, _ = htmlindex.Get(name)
		return found, true, CheckEncoding(name)
	}
	evidence, err := wordsBeyondASCII(file)
	if err != nil {
		return nil, false, err
	}
	guesses, _ := chardet.NewTextDetector().DetectAll(bytes.Repeat(evidence, evidenceRepeats)) // It fails by having none.
	rank := func(guess chardet.Result) int {
		return slices.IndexFunc(credible, func(c credence) bool { return c.charset == guess.Charset && c.least <= guess.Confidence })
	}
	if guesses = slices.DeleteFunc(guesses, func(guess chardet.Result) bool { return rank(guess) < 0 }); len(guesses) == 0 {
		return unicode.UTF8, false, nil
	}
	best := slices.MaxFunc(guesses, func(a, b chardet.Result) int { return cmp.Or(a.Confidence-b.Confidence, rank(b)-rank(a)) })
	found, err = htmlindex.Get(best.Charset)
	return found, true, err
}

// wordsBeyondASCII gathers what the detector can judge by, which in a customer list may begin far down.
func wordsBeyondASCII(file io.Reader) ([]byte, error) {
	var evidence []byte
	isWide := func(b byte) bool { return b >= utf8.RuneSelf }
	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, evidenceBytes), maxRowBytes)
	lines.Split(splitLines)
	for len(evidence) < evidenceBytes && lines.Scan() {
		if !slices.ContainsFunc(lines.Bytes(), isWide) {
			continue
		}
		for word := range bytes.FieldsFuncSeq(lines.Bytes(), func(r rune) bool { return strings.ContainsRune(",;\t\"", r) }) {
			if slices.ContainsFunc(word, isWide) {
				evidence = append(append(evidence, word...), ' ')
			}
		}
	}
	if err := lines.Err(); !errors.Is(err, bufio.ErrTooLong) { // Reading the rows reports that, with its line.
		return evidence, err
	}
	return evidence, nil
}
