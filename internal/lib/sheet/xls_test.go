package sheet_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// displayedRows returns a table's rows of data, each as its cells between bars or as the code of its fault.
func displayedRows[Content string | []byte](t *testing.T, content Content, options sheet.Options) (shown []string) {
	t.Helper()
	rows, err := read([]byte(content), options)
	require.NoError(t, err)
	for _, row := range rows {
		if row.Fault != nil {
			row.Cells = []string{row.Fault.Code}
		}
		shown = append(shown, strings.Join(row.Cells, "|"))
	}
	return shown
}

func problemOf[Content string | []byte](t *testing.T, content Content, options sheet.Options) string {
	t.Helper()
	_, err := read([]byte(content), options)
	require.NotNil(t, problem.From(err), "%v", err)
	return problem.From(err).Code
}

func savedByLibreOffice(t testing.TB) []byte {
	content, err := os.ReadFile("testdata/customers.xls")
	require.NoError(t, err)
	return content
}

func TestABinaryWorkbookIsWhatItsSheetShows(t *testing.T) {
	content := savedByLibreOffice(t)
	require.Equal(t, []string{"说明", "客户"}, sheet.Names(bytes.NewReader(content), int64(len(content)), sheet.Options{}))
	require.Equal(t, "rows_hidden", problemOf(t, content, sheet.Options{}))
	require.Equal(t, []string{"13800138000|张伟|上海|1990-05-01|-1234.50", "13800138001|Zoë 𠮷田|上海|#N/A|33.33"},
		displayedRows(t, content, sheet.Options{Hidden: sheet.SkipHidden}))
	require.Equal(t, []string{"13800138009"}, displayedRows(t, content, sheet.Options{Sheet: "去年"}))
}

func TestTheCellsOfABinaryWorkbook(t *testing.T) {
	const text, truth, cause = "\x00\x00\x00\x00\x00\x00\xff\xff", "\x01\x00\x01\x00\x00\x00\xff\xff", "\x02\x00\x07\x00\x00\x00\xff\xff"
	dated := slices.Concat(styleRecord(0), styleRecord(14), styleRecord(200), record(0x41E, 200, 5, "\x0000000"))
	for name, c := range map[string]struct {
		globals []byte
		cells   [][]byte
		want    string
	}{
		"packed numbers": {
			cells: [][]byte{record(0xBD, 0, 1, 0, int32(-7<<2|2), 0, int32(1999<<2|3), 0, uint32(0x3FF80000), 3), record(0x27E, 0, 4, 0, uint32(0x3FF80001))},
			want:  "-7|19.99|1.5|0.015",
		},
		"no number":      {cells: [][]byte{numberRecord(0, 1, math.NaN())}, want: "#NUM!"},
		"truth, failure": {cells: [][]byte{record(0x205, 0, 1, 0, "\x01\x00"), record(0x205, 0, 2, 0, "\x17\x01")}, want: "TRUE|#REF!"},
		"formats":        {dated, [][]byte{record(0x203, 0, 1, 1, 45413.0), record(0x203, 0, 2, 2, 123.0)}, "2024-05-01|00123"},
		"days from 1904": {append(record(0x22, 1), dated...), [][]byte{record(0x203, 0, 1, 1, 43951.0)}, "2024-05-01"},
		"a format shorter than it says": {
			append(record(0x41E, 200, 6, "\x0000000"), styleRecord(200)...), [][]byte{numberRecord(0, 1, 7)}, "00007",
		},
		"results of formulas": {
			cells: [][]byte{
				formulaRecord(0, 1, 0.0), formulaRecord(0, 2, truth), formulaRecord(0, 3, cause),
				formulaRecord(0, 4, text), record(0x4BC, 0), record(0x207, 3, "\x00a"), record(0x3C, "\x01", wideChars("张伟")),
			},
			want: "0|TRUE|#DIV/0!|a张伟",
		},
		"a zero that Excel worked out": {record(0x1C1, 0), [][]byte{formulaRecord(0, 1, 0.0)}, "0"},
		"a cell written twice":         {cells: [][]byte{labelRecord(0, 2, "b"), labelRecord(0, 1, "old"), labelRecord(0, 1, "a")}, want: "a|b"},
		"a chart's numbers": {
			cells: [][]byte{substream(0x600, 0x20, numberRecord(0, 1, 9)), labelRecord(0, 2, "b")}, want: "|b",
		},
		"shared texts across records": {
			slices.Concat(
				record(0xFC, uint32(3), uint32(3), 5, "\x0c", 1, uint32(2), "Zo\xeb"), record(0x3C, "\x01", wideChars("𠮷")[:1]),
				record(0x3C, "\x01", wideChars("𠮷")[1:], "ru"), record(0x3C, "nsph"), record(0x3C, 1, "\x00"), record(0x3C, "\x00b", 1, "\x00c")),
			[][]byte{sharedRecord(0, 1, 0), sharedRecord(0, 2, 1), sharedRecord(0, 3, 2)},
			"Zoë𠮷|b|c",
		},
	} {
		content := biff8(c.globals, append(c.cells, phoneRecord(0))...)
		require.Equal(t, []string{"13800138000|" + c.want}, displayedRows(t, content, sheet.Options{}), name)
	}
}

// Libraries store a zero or an empty text for each formula. Read as a balance, that would settle every invoice.
func TestUncalculatedFormulasHaveNoResult(t *testing.T) {
	content := biff8(nil, phoneRecord(0), formulaRecord(0, 1, 0.0), phoneRecord(1), formulaRecord(1, 1, "\x03\x00\x00\x00\x00\x00\xff\xff"))
	require.Equal(t, []string{"formula_not_calculated", "formula_not_calculated"}, displayedRows(t, content, sheet.Options{}))
}

func TestASheetWrittenColumnByColumn(t *testing.T) {
	const rows = 30_000 // With their notes they are more than is gathered at once.
	note, cells, want := strings.Repeat("x", 60), [][]byte{}, make([]string, rows)
	for row := range rows {
		cells = append(cells, labelRecord(row, 1, note+strconv.Itoa(row)))
		want[row] = fmt.Sprintf("%d|%s%d", 13800138000+row, note, row)
	}
	for row := rows - 1; row >= 0; row-- {
		cells = append(cells, phoneRecord(row))
	}
	require.Equal(t, want, displayedRows(t, biff8(nil, cells...), sheet.Options{}))
}

func TestACollapsedGroupIsReadAndAFilterNeedsAChoice(t *testing.T) {
	collapsed := slices.Concat(record(0x208, 1, make([]byte, 10), uint32(0x21)), phoneRecord(0), phoneRecord(1))
	require.Len(t, displayedRows(t, biff8(nil, collapsed), sheet.Options{}), 2)
	require.Equal(t, "rows_hidden", problemOf(t, biff8(nil, record(0x9B), collapsed), sheet.Options{}))
}

func TestWorkbooksFromBeforeUnicode(t *testing.T) {
	const gbk = "\xd5\xc5\xce\xb0"
	cells := append(phoneRecord(0), record(0x204, 0, 1, 0, len(gbk), gbk)...)
	want := []string{"13800138000|张伟"}
	require.Equal(t, want, displayedRows(t, substream(0, 0x10, cells), sheet.Options{Legacy: "gbk"}))
	require.Equal(t, want, displayedRows(t, substream(0x500, 0x10, record(0x42, 936), cells), sheet.Options{Legacy: "big5"}))
	require.Equal(t, want, displayedRows(t, substream(0x500, 0x10, record(0x42, 1252), cells), sheet.Options{Encoding: "gbk"}))
	require.Equal(t, "workbook_encoding_mismatch", problemOf(t, substream(0, 0x10, record(0x204, 0, 0, 0, 2, "\xff\xff")), sheet.Options{Legacy: "gbk"}))

	excel2 := slices.Concat(record(0x09, 2, 0x10), record(0x1E, "\x07General"), record(0x1E, "\x06m/d/yy"),
		record(0x04, 0, 0, "\x00\x00\x00\x0b13800138000"), record(0x03, 0, 1, "\x00\x01\x00", 45413.0), record(0x02, 0, 2, "\x00\x00\x00", 7), record(0x0A))
	require.Equal(t, []string{"13800138000|2024-05-01|7"}, displayedRows(t, excel2, sheet.Options{}))
}

func TestBinaryFilesThatAreRefused(t *testing.T) {
	encrypted, book := new(bytes.Buffer), excelize.NewFile()
	require.NoError(t, book.Write(encrypted, excelize.Options{Password: "secret"}))
	whole, rows := savedByLibreOffice(t), biff8(nil, phoneRecord(0), phoneRecord(1))
	for i, c := range []struct {
		content []byte
		want    string
	}{
		{encrypted.Bytes(), "workbook_encrypted"},
		{biff8(record(0x2F, 1), phoneRecord(0)), "workbook_encrypted"},
		{bytes.Replace(whole, []byte("W\x00o\x00r\x00k\x00"), []byte("W\x00o\x00r\x00d\x00"), 1), "file_not_a_table"},
		{whole[:len(whole)/2], "workbook_damaged"},
		{rows[:len(rows)-len(phoneRecord(1))-4], "workbook_damaged"},
		{biff8(nil, phoneRecord(0), sharedRecord(0, 1, 5)), "workbook_damaged"},
		{biff8(nil), "file_empty"},
	} {
		require.Equal(t, c.want, problemOf(t, c.content, sheet.Options{}), i)
	}
}

// failingFile fails its nth read.
type failingFile struct {
	io.ReaderAt
	nth int
}

var errDisk = errors.New("the disk failed")

func (f *failingFile) ReadAt(into []byte, offset int64) (int, error) {
	if f.nth--; f.nth == 0 {
		return 0, errDisk
	}
	return f.ReaderAt.ReadAt(into, offset)
}

func TestAFailingDiskIsNotBlamedOnTheWorkbook(t *testing.T) {
	content := savedByLibreOffice(t)
	for nth := 1; ; nth++ {
		file := &failingFile{bytes.NewReader(content), nth}
		table, err := sheet.Open(file, int64(len(content)), sheet.Options{Sheet: "客户", Hidden: sheet.SkipHidden}, landmarks)
		table.Close()
		if file.nth > 0 {
			require.NoError(t, err)
			return
		}
		require.ErrorIs(t, err, errDisk, nth)
	}
}
