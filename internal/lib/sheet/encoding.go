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

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/simplifiedchinese"
)

const utf8Name = "utf-8"

var byteOrderMarks = map[string]string{"\xef\xbb\xbf": utf8Name, "\xff\xfe": "utf-16le", "\xfe\xff": "utf-16be"}

// The regions whose Windows does not use windows-1252.
var codePages = map[string]string{
	"gbk":          "CN SG",
	"big5":         "TW HK MO",
	"shift_jis":    "JP",
	"euc-kr":       "KR KP",
	"windows-874":  "TH",
	"windows-1250": "AL BA CZ HR HU ME PL RO RS SI SK MD TM",
	"windows-1251": "BG BY KG KZ MK MN RU TJ UA",
	"windows-1253": "CY GR",
	"windows-1254": "AZ TR UZ",
	"windows-1255": "IL",
	"windows-1256": "AE AF BH DZ EG IQ IR JO KW LB LY MA OM PK PS QA SA SD SY TN YE",
	"windows-1257": "EE LT LV",
	"windows-1258": "VN",
}

// EncodingOf returns the encoding that Excel saves a plain CSV file in, in a region such as CN.
func EncodingOf(region string) string {
	for name, regions := range codePages {
		if slices.Contains(strings.Fields(regions), strings.ToUpper(region)) {
			return name
		}
	}
	return "windows-1252"
}

// CheckEncoding says why a name cannot be Options.Encoding, if it cannot.
func CheckEncoding(name string) error {
	if found, err := htmlindex.Get(name); name != "" && (err != nil || found == encoding.Replacement) {
		return errUnknownEncoding.New(name).At("encoding")
	}
	return nil
}

// decode returns a file's text and sets Encoding. Declared is the encoding that the file itself names, if any, which
// takes the place of Options.Legacy. Bytes that do not fit come out as utf8.RuneError.
func (t *Table) decode(file io.ReaderAt, size int64, declared string) (io.Reader, error) {
	name, start, err := readByteOrderMark(file)
	if err != nil {
		return nil, err
	}
	name = cmp.Or(name, t.options.Encoding)
	if name == "" {
		if name, err = unicodeOr(cmp.Or(declared, t.options.Legacy), io.NewSectionReader(file, 0, size)); err != nil {
			return nil, err
		}
	}
	if err := CheckEncoding(name); err != nil {
		return nil, err
	}
	charset, _ := htmlindex.Get(name)
	t.Encoding, _ = htmlindex.Name(charset)
	t.selfChecking = strings.HasPrefix(t.Encoding, "utf-")
	if charset == simplifiedchinese.GBK { // Its successor reads the same bytes, and the rare characters of names too.
		charset = simplifiedchinese.GB18030
	}
	return charset.NewDecoder().Reader(io.NewSectionReader(file, start, size-start)), nil
}

func readByteOrderMark(file io.ReaderAt) (name string, length int64, err error) {
	start := make([]byte, utf8.UTFMax)
	if _, err := file.ReadAt(start, 0); err != nil && !errors.Is(err, io.EOF) {
		return "", 0, err
	}
	for mark, name := range byteOrderMarks {
		if bytes.HasPrefix(start, []byte(mark)) {
			return name, int64(len(mark)), nil
		}
	}
	return "", 0, nil
}

// unicodeOr returns utf-8 for a file that is, and legacy for any other. It refuses a file that is UTF-8 for the most
// part, since legacy might well take those bytes, and make nonsense of them.
func unicodeOr(legacy string, file io.Reader) (string, error) {
	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, 64<<10), maxRowBytes)
	lines.Split(splitLongLines)
	var sound, unsound, firstUnsound int
	for line := 1; lines.Scan(); line++ {
		switch text := lines.Bytes(); {
		case !utf8.Valid(text):
			unsound++
			firstUnsound = cmp.Or(firstUnsound, line)
		case !isASCII(text):
			sound++
		}
	}
	switch {
	case unsound == 0:
		return utf8Name, lines.Err()
	case sound > unsound:
		return "", errPartlyUTF8.New(firstUnsound).At("encoding").WithHint("give utf-8")
	case legacy == "":
		return "", errUndecodable.New(firstUnsound, utf8Name).At("encoding")
	}
	return legacy, lines.Err()
}

// splitLongLines cuts a line that has no room, as a web page's may not, between two characters.
func splitLongLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if advance, line, err = splitLines(data, atEOF); advance > 0 || len(data) < maxRowBytes {
		return advance, line, err
	}
	end := len(data) - 1
	for end > len(data)-utf8.UTFMax && !utf8.RuneStart(data[end]) {
		end--
	}
	return end, data[:end], nil
}

func isASCII(text []byte) bool {
	return !slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf })
}
