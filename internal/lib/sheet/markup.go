package sheet

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

const markupSampleBytes = 16 << 10

var (
	errWebArchive = problem.Define(problem.Invalid, "file_web_archive",
		"this is a single-file web page (MHTML); open it in Excel or WPS and save it as .xlsx",
		"这是单个文件网页（MHTML）；请用 Excel 或 WPS 打开后另存为 .xlsx")
	errMarkupTooLarge = problem.Define(problem.Invalid, "markup_too_large",
		"the file has a row, a picture or a script that is too large to read; open it in Excel or WPS and save it as .xlsx",
		"文件中的某一行、图片或脚本过大，无法读取；请用 Excel 或 WPS 打开后另存为 .xlsx")
)

var (
	webArchive   = regexp.MustCompile(`(?is)^\s*(?:[\w-]+:[^\n]*\n(?:[ \t][^\n]*\n)*)*content-type:\s*multipart/related`)
	xmlWorkbook  = regexp.MustCompile(`^\s*(?:<[?!][^>]*>\s*)*<(?:\w+:)?Workbook\b`)
	otherXML     = regexp.MustCompile(`(?i)^\s*<\?xml`)
	pageStart    = regexp.MustCompile(`(?i)^\s*<(?:!--|!doctype\s|(?:html|head|body|meta|title|link|style|script|div|table|tr)[\s/>])`)
	tableFollows = regexp.MustCompile(`(?is)^\s*[^,;\t"\r\n<]*<[a-z?].*<t(?:able|r)[\s>].*<t[dh][\s>]`)
	ownEncoding  = regexp.MustCompile(`(?i)<(?:meta\s[^>]*charset|\?xml\s[^>]*encoding)\s*=\s*["']?([\w-]+)`)
)

// markup is a file of HTML or XML, which back offices export under the name .xls.
type markup struct {
	table *Table
	file  io.ReaderAt
	size  int64
	// declared is the encoding that the file names, if it is a known one.
	declared string
}

// openMarkup returns no book for a file that is not markup.
func (t *Table) openMarkup(file io.ReaderAt, size int64) (book, error) {
	_, offset, err := readByteOrderMark(file)
	if err != nil {
		return nil, err
	}
	start := make([]byte, markupSampleBytes)
	read, err := file.ReadAt(start, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	// Tags are ASCII in every encoding once the zero bytes of UTF-16 are removed. PHP leaves a byte order mark for each
	// included file.
	start = bytes.TrimLeft(bytes.ReplaceAll(start[:read], []byte{0}, nil), "\ufeff")
	m := markup{table: t, file: file, size: size}
	if match := ownEncoding.FindSubmatch(start); match != nil && isByteEncoding(string(match[1])) {
		m.declared = string(match[1])
	}
	switch {
	case webArchive.Match(start):
		return nil, errWebArchive.New()
	case xmlWorkbook.Match(start):
		return openXMLBook(m)
	case pageStart.Match(start), tableFollows.Match(start):
		return openPage(m)
	case otherXML.Match(start):
		return nil, errNotATable.New()
	}
	return nil, nil
}

// isByteEncoding reports whether name is a known encoding other than UTF-16, which programs declare in files that they
// then save as something else.
func isByteEncoding(name string) bool {
	lower := strings.ToLower(name)
	return CheckEncoding(name) == nil && lower != "unicode" && !strings.HasPrefix(lower, "utf-16")
}

func (m markup) text() (io.Reader, error) { return m.table.decode(m.file, m.size, m.declared) }

// checkDecoded gives a row a fault if it has bytes of another encoding.
func (m markup) checkDecoded(row storedRow) storedRow {
	if slices.ContainsFunc(row.cells, func(cell storedCell) bool { return hasDecodingError(cell.value) }) {
		row.fault = errUndecodable.New(row.line, m.table.Encoding).At("encoding")
	}
	return row
}

// namedFormats maps the format names of Excel's markup to equivalent format codes.
var namedFormats = map[string]string{
	"general date": "yyyy-mm-dd hh:mm", "long date": "yyyy-mm-dd", "medium date": "yyyy-mm-dd", "short date": "yyyy-mm-dd",
	"long time": "hh:mm:ss", "medium time": "hh:mm", "short time": "hh:mm",
	"fixed": "0.00", "standard": "#,##0.00", "currency": "#,##0.00", "euro currency": "#,##0.00",
	"percent": "0.00%", "scientific": "0.00E+00",
	"general": "", "general number": "", "yes/no": "", "true/false": "", "on/off": "",
}

// markupFormats parses each number format once.
type markupFormats map[string]*numberFormat

func (f markupFormats) parse(code string) (*numberFormat, error) {
	if named, ok := namedFormats[strings.ToLower(code)]; ok {
		code = named
	}
	if code == "" || len(code) > maxFormatCodeBytes {
		return nil, nil
	}
	if f[code] == nil {
		if len(f) >= maxFormatCodes {
			return nil, errWorkbookTooLarge.New()
		}
		f[code] = parseFormat(code)
	}
	return f[code], nil
}
