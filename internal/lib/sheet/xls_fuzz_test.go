package sheet_test

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// readsOrRefuses holds a file to ending in rows in order or in a problem, with no great allocation on the way.
func readsOrRefuses(t *testing.T, content []byte) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	rows, err := readSome(content)
	runtime.ReadMemStats(&after)
	require.True(t, err == nil || problem.From(err) != nil, "%v", err)
	require.True(t, slices.IsSorted(rows))
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(sheet.MaxMemory+1000*len(content)))
}

func FuzzXLSContainer(f *testing.F) {
	f.Add(savedByLibreOffice(f))
	f.Fuzz(readsOrRefuses)
}

func FuzzXLSRecords(f *testing.F) {
	f.Add(biff8(
		slices.Concat(styleRecord(200), record(0x41E, 200, 4, "\x000.00"), record(0xFC, uint32(1), uint32(1), 2, "\x08", 1, "a"), record(0x3C, "\x01b\x00runs")),
		phoneRecord(0), sharedRecord(0, 1, 0), labelRecord(0, 2, "张"), record(0xBD, 1, 1, 0, uint32(6), 0, uint32(7), 2), record(0x205, 1, 3, 0, 1),
		formulaRecord(2, 1, "\x00\x00\x00\x00\x00\x00\xff\xff"), record(0x207, 1, "\x00a"), substream(0x600, 0x20),
		record(0x208, 1, make([]byte, 10), uint32(0x21)), record(0x9B), record(0xE5, 1, 0, 1, 0, 0)))
	f.Add(substream(0x500, 0x10, record(0x42, 936), record(0x41E, 5, "\x010"), styleRecord(5), phoneRecord(0), record(0x204, 0, 1, 0, 2, "\xd5\xc5")))
	f.Add(slices.Concat(record(0x09, 2, 0x10), record(0x1E, "\x01d"), record(0x04, 0, 0, "\x00\x00\x00\x01a"), record(0x02, 0, 2, "\x00\x00\x00", 7), record(0x0A)))
	f.Fuzz(readsOrRefuses)
}

func FuzzHTMLTable(f *testing.F) {
	for _, page := range pagesOfTheSameTable {
		f.Add([]byte(page))
	}
	f.Add([]byte(`<meta charset=gbk><style>.a{mso-number-format:"0\.0";display:none}</style><table><tr class=a><td rowspan=2 colspan=2 x:num="1" class=a>1<br><tbody><tr><td x:str=b>`))
	f.Fuzz(readsOrRefuses)
}

func FuzzXMLSpreadsheet(f *testing.F) {
	f.Add([]byte(xmlSpreadsheet))
	f.Fuzz(readsOrRefuses)
}

// readSome returns the lines of the first rows. One merged cell may fill millions.
func readSome(content []byte) (lines []int, err error) {
	table, err := sheet.Open(bytes.NewReader(content), int64(len(content)), sheet.Options{Legacy: "gbk", Hidden: sheet.IncludeHidden}, landmarks)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	for err == nil && len(lines) < 1000 {
		var row sheet.Row
		if row, err = table.Next(); err == nil {
			lines = append(lines, row.Line)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return lines, err
}
