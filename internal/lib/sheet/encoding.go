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

// codePages lists, by encoding, the regions where Windows does not use windows-1252.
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

// CheckEncoding returns an error if name is not valid as Options.Encoding.
func CheckEncoding(name string) error {
	if found, err := htmlindex.Get(name); name != "" && (err != nil || found == encoding.Replacement) {
		return errUnknownEncoding.New(name).At("encoding")
	}
	return nil
}

// decode returns a file's text in UTF-8 and sets Encoding. declared is the encoding that the file itself names, if any,
// and replaces Options.Legacy. Invalid bytes are decoded as utf8.RuneError.
func (t *Table) decode(file io.ReaderAt, size int64, declared string) (io.Reader, error) {
	name, start, err := readByteOrderMark(file)
	if err != nil {
		return nil, err
	}
	name = cmp.Or(name, t.options.Encoding)
	if name == "" {
		if name, err = detectEncoding(cmp.Or(declared, t.options.Legacy), io.NewSectionReader(file, 0, size)); err != nil {
			return nil, err
		}
	}
	if err := CheckEncoding(name); err != nil {
		return nil, err
	}
	charset, _ := htmlindex.Get(name)
	t.Encoding, _ = htmlindex.Name(charset)
	t.isUnicode = strings.HasPrefix(t.Encoding, "utf-")
	if charset == simplifiedchinese.GBK { // GB18030 is a superset, with the rare characters of names.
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

// detectEncoding returns utf-8 if the whole file is valid UTF-8, and otherwise legacy. It refuses a file that is mostly
// UTF-8, since the legacy encoding might accept those bytes and garble them.
func detectEncoding(legacy string, file io.Reader) (string, error) {
	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, 64<<10), maxRowBytes)
	lines.Split(splitLongLines)
	var valid, invalid, firstInvalid int
	for line := 1; lines.Scan(); line++ {
		switch text := lines.Bytes(); {
		case !utf8.Valid(text):
			invalid++
			firstInvalid = cmp.Or(firstInvalid, line)
		case !isASCII(text):
			valid++
		}
	}
	switch {
	case invalid == 0:
		return utf8Name, lines.Err()
	case valid > invalid:
		return "", errPartlyUTF8.New(firstInvalid).At("encoding").WithHint("give utf-8")
	case legacy == "":
		return "", errUndecodable.New(firstInvalid, utf8Name).At("encoding")
	}
	return legacy, lines.Err()
}

// splitLongLines is splitLines, but cuts a line that overflows the buffer, as a web page's may, between two characters.
func splitLongLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	advance, line, err = splitLines(data, atEOF)
	if advance > 0 || len(data) < maxRowBytes {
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
