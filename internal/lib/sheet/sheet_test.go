package sheet_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

var landmarks = sheet.Landmarks{
	IsHeader: func(cell string) bool { return cell == "phone" },
	IsKey:    func(cell string) bool { return len(cell) == 11 && strings.HasPrefix(cell, "138") },
}

func read(content []byte, options sheet.Options) (rows []sheet.Row, err error) {
	table, err := sheet.Open(bytes.NewReader(content), int64(len(content)), options, landmarks)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	for err == nil {
		var row sheet.Row
		if row, err = table.Next(); err == nil {
			rows = append(rows, row)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return rows, err
}

func TestListsOfChineseNamesInGBK(t *testing.T) {
	surnames, given := []rune("王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗"), []rune("伟芳娜秀英敏静丽强磊军洋勇艳杰娟涛梓涵鑫")
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{5, 10, 50, 500} {
		for range 20 {
			file, names := "name,phone\r\n", make([]string, size)
			for i := range names {
				names[i] = string([]rune{surnames[random.IntN(len(surnames))], given[random.IntN(len(given))]})
				file += fmt.Sprintf("%s,138%08d\r\n", names[i], i)
			}
			content, err := simplifiedchinese.GBK.NewEncoder().String(file)
			require.NoError(t, err)
			rows, err := read([]byte(content), sheet.Options{Legacy: sheet.EncodingOf("CN")})
			require.NoError(t, err)
			for i, row := range rows {
				require.Equal(t, names[i], row.Cells[0])
			}
		}
	}
}

func TestStrayQuotesSwallowNoRow(t *testing.T) {
	rows, err := read([]byte("phone,note\n13800138000,\"open\n13800138001,plain\n13800138002,close\"\n13800138003,\"two\nlines\"\n"), sheet.Options{})
	require.NoError(t, err)
	require.Len(t, rows, 4)
	require.Equal(t, "quote_unclosed", rows[0].Fault.Code)
	require.Equal(t, sheet.Row{Line: 5, Cells: []string{"13800138003", "two\nlines"}}, rows[3])
}

func TestNumbers(t *testing.T) {
	for cell, want := range map[string]sheet.Decimal{
		"1,234.50": "1234.50", "(12)": "-12", "￥80": "80", "１２": "12", "12,34,567": "1234567", "1.5e-3": "0.0015", ".5": "0.5",
		"00123": "", "1234567890123456": "", "12E3": "", "1,23": "", "+8613800138000": "",
	} {
		got, ok := sheet.Number(cell, sheet.Point)
		if require.Equal(t, want != "", ok, cell); ok {
			require.Equal(t, want, got, cell)
		}
	}
}

func TestDates(t *testing.T) {
	for cell, want := range map[string]string{
		"2024/5/1": "2024-05-01 00:00", "1.5.2024": "2024-05-01 00:00", "May 1st, 2024": "2024-05-01 00:00", "20240501": "2024-05-01 00:00",
		"2024年5月1日 下午2:30": "2024-05-01 14:30", "2024-05-01T08:00:00+08:00": "2024-05-01 00:00", "45413.5": "2024-05-01 12:00",
		"2024-02-30": "", "soon": "",
	} {
		got, ok := sheet.Time(cell, sheet.DayFirst, time.UTC)
		if require.Equal(t, want != "", ok, cell); ok {
			require.Equal(t, want, got.Format("2006-01-02 15:04"), cell)
		}
	}
}

func twoSheets(t testing.TB) []byte {
	book := excelize.NewFile()
	_, err := book.NewSheet("VIP")
	require.NoError(t, err)
	for name, number := range map[string]int{"Sheet1": 13800138000, "VIP": 13800138001} {
		require.NoError(t, errors.Join(book.SetCellValue(name, "A1", "phone"), book.SetCellValue(name, "A2", number)))
	}
	content, err := book.WriteToBuffer()
	require.NoError(t, err)
	return content.Bytes()
}

func TestAWorkbookWithTwoTablesNeedsAChoice(t *testing.T) {
	_, err := read(twoSheets(t), sheet.Options{})
	require.ErrorContains(t, err, `sheet: several sheets hold a table; choose one of "Sheet1", "VIP"`)
	rows, err := read(twoSheets(t), sheet.Options{Sheet: "vip"})
	require.NoError(t, err)
	require.Equal(t, []sheet.Row{{Line: 2, Cells: []string{"13800138001"}}}, rows)
}

func TestLimitsAreMetBeforeAnythingIsUnpacked(t *testing.T) {
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", Method: zip.Deflate, UncompressedSize64: 3 << 30})
	require.NoError(t, errors.Join(err, archive.Close()))
	_, err = read(bomb.Bytes(), sheet.Options{})
	require.Equal(t, "workbook_too_large", problem.From(err).Code)

	_, err = sheet.Open(nil, sheet.MaxFileBytes+1, sheet.Options{}, landmarks)
	require.ErrorIs(t, err, sheet.ErrFileTooLarge)
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("title\nphone;name\r13800138000;\"a\"\"b\"\n合计;1"))
	f.Add([]byte("\xff\xfep\x00"))
	f.Add(twoSheets(f))
	f.Fuzz(func(t *testing.T, content []byte) {
		if _, err := read(content, sheet.Options{}); err != nil {
			require.NotNil(t, problem.From(err), "a file's fault must have a message: %v", err)
		}
		sheet.Number(string(content), sheet.Comma)
		sheet.Time(string(content), sheet.DayFirst, time.UTC)
	})
}
