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

// ReasonColumns counts the columns that a download of rejects put before a file's own. It is 0 unless the file is mended
// rejects, and those of mended rejects have the columns twice.
func ReasonColumns(headers []string) (count int) {
	width := len(RejectHeaders)
	for len(headers) > count+width && slices.EqualFunc(headers[count:count+width], RejectHeaders, strings.EqualFold) {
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

// DistinctNames returns the names by which options and reports know some columns. Those of a file's own are the same in
// its rejects, even if one is called code.
func DistinctNames(headers []string, maxLength int) []string {
	reasons := ReasonColumns(headers)
	names := slices.Clone(headers[:reasons])
	for _, header := range headers[reasons:] {
		names = append(names, roster.UnusedName(header, names[reasons:], maxLength))
	}
	return names
}

// headersDigest is the same for the same headers in any order and letter case. It is empty for a bare list, whose columns may
// hold anything next time.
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
