package sheet_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// requireValidTable reads a file as a list and as a report. It must give whole rows in order, or a fault with a message.
func requireValidTable(t *testing.T, content []byte, options sheet.Options) {
	for _, report := range []bool{false, true} {
		marks := landmarks
		marks.Report = report
		table, err := sheet.Open(bytes.NewReader(content), int64(len(content)), options, marks)
		for line := 0; err == nil; {
			var row sheet.Row
			if row, err = table.Next(); err == nil {
				require.Greater(t, row.Line, line)
				require.True(t, row.Fault != nil || len(row.Cells) == len(table.Headers))
				require.True(t, utf8.ValidString(strings.Join(row.Cells, ",")))
				line = row.Line
			}
		}
		table.Close()
		require.True(t, errors.Is(err, io.EOF) || problem.From(err) != nil, "a file's fault must have a message: %v", err)
	}
}

func FuzzText(f *testing.F) {
	f.Add([]byte("name,contact,,city\n,phone,mail,\n`Ann,13800138000,\"a\n\"\"b\",NULL\nTotal,1"), "CN")
	f.Add([]byte("sep=;\rphone;\xd5\xc5\r13800138000;'1"), "TW")
	f.Fuzz(func(t *testing.T, content []byte, region string) {
		requireValidTable(t, content, sheet.Options{Legacy: sheet.EncodingOf(region)})
	})
}

// FuzzWorksheet changes the XML, which changing the packed file seldom reaches.
func FuzzWorksheet(f *testing.F) {
	f.Add(rowsOf("phone,a,", ",b,c", `hidden="1" outlineLevel="1">13800138000,d`, `r="9">13800138001`), filter+mergesOf("A1:A2", "B1:C1", "B3:B9"), "", true)
	f.Add(`<row r="9223372036854775807"><c r="B2" s="1"><v>1.5</v></c><c t="s"><v>0</v></c><c><f>A1</f></c></row><row><c t="b"><v>1</v></c></row>`,
		"", "<si><r><t>a_x000D_</t></r><rPh><t>b</t></rPh></si>", false)
	f.Fuzz(func(t *testing.T, rows, afterRows, shared string, skip bool) {
		parts := bookParts(rows, afterRows, "0.00")
		parts["book/strings.xml"] = "<sst>" + shared + "</sst>"
		requireValidTable(t, zipped(t, parts), sheet.Options{Hidden: map[bool]sheet.HiddenRows{true: sheet.SkipHidden}[skip]})
	})
}
