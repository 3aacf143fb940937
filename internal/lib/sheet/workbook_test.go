package sheet_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

func saved(t *testing.T, book *excelize.File) []byte {
	content, err := book.WriteToBuffer()
	require.NoError(t, err)
	return content.Bytes()
}

func TestANumberCellMeansWhatItsFormatSays(t *testing.T) {
	for _, c := range []struct {
		stored   float64
		builtIn  int
		custom   string
		date1904 bool
		want     string
	}{
		{stored: 13800138001, builtIn: 11, want: "13800138001"},
		{stored: 45413, builtIn: 14, want: "2024-05-01"},
		{stored: 43951, builtIn: 14, date1904: true, want: "2024-05-01"},
		{stored: 45413.75, custom: `yyyy"年"m"月"d"日"`, want: "2024-05-01 18:00:00"},
		{stored: 0.5, builtIn: 20, want: "12:00:00"},
		{stored: 30, custom: `0" days"`, want: "30"},
		{stored: 123, custom: "00000", want: "00123"},
		{stored: 1234.5, custom: `[Red]"¥"#,##0.00`, want: "¥1234.50"},
		{stored: 1.239, builtIn: 2, want: "1.24"},
		{stored: 0.07, builtIn: 9, want: "7%"},
		{stored: 0.30000000000000004, want: "0.3"},
	} {
		book, format := excelize.NewFile(), &excelize.Style{NumFmt: c.builtIn}
		if c.custom != "" {
			format.CustomNumFmt = &c.custom
		}
		style, err := book.NewStyle(format)
		require.NoError(t, errors.Join(err, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &c.date1904}),
			book.SetSheetRow("Sheet1", "A1", &[]any{13800138000, c.stored}), book.SetCellStyle("Sheet1", "B1", "B1", style)))
		rows, err := read(saved(t, book), sheet.Options{})
		require.NoError(t, err)
		require.Equal(t, []sheet.Row{{Line: 1, Cells: []string{"13800138000", c.want}}}, rows)
	}
}

func TestHiddenSheetsAndNotesArePassedOver(t *testing.T) {
	book := excelize.NewFile()
	for name, cell := range map[string]any{"Sheet1": "How to fill this in", "Old": 13800138000, "New": 13800138001} {
		_, err := book.NewSheet(name)
		require.NoError(t, errors.Join(err, book.SetCellValue(name, "A1", cell)))
	}
	require.NoError(t, book.SetSheetVisible("Old", false))
	for chosen, want := range map[string]string{"": "13800138001", "Old": "13800138000"} {
		rows, err := read(saved(t, book), sheet.Options{Sheet: chosen})
		require.NoError(t, err)
		require.Equal(t, []sheet.Row{{Line: 1, Cells: []string{want}}}, rows)
	}
}

func TestASheetThatBreaksOffIsNotTakenForAShortOne(t *testing.T) {
	book := excelize.NewFile()
	require.NoError(t, book.SetSheetCol("Sheet1", "A1", &[]any{13800138000, 13800138001}))
	whole := saved(t, book)
	parts, err := zip.NewReader(bytes.NewReader(whole), int64(len(whole)))
	require.NoError(t, err)
	var cut bytes.Buffer
	archive := zip.NewWriter(&cut)
	for _, part := range parts.File {
		from, err := part.Open()
		require.NoError(t, err)
		content, err := io.ReadAll(from)
		require.NoError(t, err)
		content, _, _ = bytes.Cut(content, []byte(`<row r="2"`))
		to, err := archive.Create(part.Name)
		require.NoError(t, err)
		_, err = to.Write(content)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	_, err = read(cut.Bytes(), sheet.Options{})
	require.Equal(t, "workbook_damaged", problem.From(err).Code)
}
