package sheet_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

func TestGuardsAreDroppedAndNullsAreBlank(t *testing.T) {
	for cell, want := range map[string]string{
		"`12.50": "12.50", "`SUCCESS": "SUCCESS", "`": "", "`NULL": "", "`code`": "`code`", `="007"`: "007",
		"'2026-03-01 10:00": "2026-03-01 10:00", "'11010119900101123X": "11010119900101123X", "'SO001": "SO001", "'张伟": "张伟",
		"'CNY": "CNY", "'ann@example.com": "ann@example.com", "'=1+1": "=1+1",
		"'t Hart": "'t Hart", "'T HART": "'T HART", "'s-Hertogenbosch": "'s-Hertogenbosch", "'Aisea": "'Aisea", "'90s": "'90s", "'好'": "'好'",
		"NULL": "", `\N`: "", "0000-00-00": "", "00-00-0000": "", "0000/00/00 00:00:00": "", "1900/1/0": "",
		"0001-01-01 00:00:00": "", "0001/1/1 0:00:00": "", "1/1/0001 12:00:00 AM": "", "0001-01-01T00:00:00+08:00": "", "1/1/2001": "1/1/2001",
		"Null": "Null", "00000000": "00000000", "0.0.0": "0.0.0", "0": "0",
	} {
		table := openTable(t, []byte("`phone,`note\n`13800138000,"+cell+"\n"), sheet.Options{}, landmarks)
		require.Equal(t, []string{"phone", "note"}, table.Headers)
		require.Equal(t, []string{"13800138000," + want}, linesOf(t, table), cell)
	}
}

func written(t require.TestingT, format sheet.Format, cells ...any) []byte {
	var file bytes.Buffer
	table, err := format(&file, []string{"phone", "a", "b"}[:len(cells)+1])
	require.NoError(t, err)
	require.NoError(t, errors.Join(table.Write(append([]any{"13800138000"}, cells...)...), table.Close()))
	return file.Bytes()
}

func TestAnyTextComesBackFromAnExport(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"'", "`", "=", `"`, " ", "-", ",", "NULL", `\N`, "0000-00-00", "1", "t Hart", "张", "_x0041_"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.TrimSpace(strings.Join(rapid.SliceOfN(pieces, 1, 4).Draw(t, "pieces"), ""))
		for _, format := range []sheet.Format{sheet.NewCSV, sheet.NewXLSX} {
			rows, err := read(written(t, format, text), sheet.Options{})
			require.NoError(t, err)
			require.Equal(t, text, rows[0].Cells[1])
		}
	})
}

func TestExportedTextThatLooksLikeAValueStaysText(t *testing.T) {
	for _, text := range []string{"123", "-5", "1/2", "2024-05-01", "5月1日", "MAR1", "May 1, 2024", "1 PM", "(12)", "$5", "１２", "3万"} {
		for _, format := range []sheet.Format{sheet.NewCSV, sheet.NewXLSX} {
			table := openTable(t, written(t, format, text, sheet.Decimal("123")), sheet.Options{}, landmarks)
			row, survey := table.Sample[0], table.Survey()
			require.Equal(t, text, row.Cells[1])
			require.True(t, row.MarkedAsText(1), text)
			require.False(t, row.MarkedAsText(2))
			survey.AddText(row.Line, 1, text)
			kind, _ := survey.Type(1)
			require.Equal(t, field.Text, kind)
		}
	}
	require.Contains(t, string(written(t, sheet.NewCSV, "Room 12", "May")), ",Room 12,May\r\n")
}
