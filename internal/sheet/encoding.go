package sheet

import (
	"bufio"
	"bytes"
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

// The detector expects prose, and its best guess for a list of Chinese names is Korean. So the first of these that it
// finds credible is taken. A confidence of 10 means only that the bytes do not rule an encoding out, which is enough
// for the one that Excel and WPS save in on the mainland.
var credible = []credence{
	{"UTF-8", 25},
	{"UTF-16LE", 100},
	{"UTF-16BE", 100},
	{"GB18030", 11},
	{"Big5", 50},
	{"Shift_JIS", 80},
	{"ISO-8859-1", 20},
	{"windows-1252", 20},
	{"GB18030", 10},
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
	for _, c := range credible {
		if slices.ContainsFunc(guesses, func(g chardet.Result) bool { return g.Charset == c.charset && g.Confidence >= c.least }) {
			found, err = htmlindex.Get(c.charset)
			return found, true, err
		}
	}
	return unicode.UTF8, false, nil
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
