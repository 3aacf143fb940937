package importing

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
)

// ReasonColumns counts the columns (line, code and reason) that a download of rejects puts before the file's own. It is 0
// unless the file is corrected rejects. The rejects of corrected rejects have those columns twice.
func ReasonColumns(headers []string) (count int) {
	width := len(sheet.RejectHeaders)
	for len(headers) > count+width && slices.EqualFunc(headers[count:count+width], sheet.RejectHeaders, strings.EqualFold) {
		count += width
	}
	return count
}

// ColumnNames returns the DistinctNames of a table's columns.
func ColumnNames(table *sheet.Table, maxLength int) []string {
	headers := make([]string, len(table.Headers))
	for at := range headers {
		headers[at] = table.Name(at)
	}
	return DistinctNames(headers, maxLength)
}

// DistinctNames makes headers unique, so that options and reports can refer to each column. A file's own columns get the
// same names in its rejects, even if one of them is called code.
func DistinctNames(headers []string, maxLength int) []string {
	reasons := ReasonColumns(headers)
	names := slices.Clone(headers[:reasons])
	for _, header := range headers[reasons:] {
		names = append(names, roster.UnusedName(header, names[reasons:], maxLength))
	}
	return names
}

// headersDigest identifies a set of headers, in any order and letter case. It is empty for a file without headers, because
// the next such file may have entirely different columns.
func headersDigest(names []string) string {
	var keys []string
	for _, name := range names[ReasonColumns(names):] {
		keys = append(keys, field.Key(name))
	}
	for len(keys) > 0 && isUnnamed(keys[len(keys)-1]) { // A spreadsheet adds and drops empty columns at the end.
		keys = keys[:len(keys)-1]
	}
	if len(keys) == 0 {
		return ""
	}
	slices.Sort(keys)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(keys, "\n"))))
}

func isUnnamed(name string) bool { return strings.TrimRight(name, "0123456789") == "column_" }
