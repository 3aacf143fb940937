package sheet_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// memoryHeldBy returns the memory that a table holds once its rows are sampled.
func memoryHeldBy(t *testing.T, content []byte) (*sheet.Table, int64) {
	before := liveBytes()
	table := openTable(t, content, sheet.Options{}, landmarks)
	return table, liveBytes() - before
}

func TestSharedTextGoesToAScratchFile(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	const texts = 4000
	text := func(i int) string { return strconv.Itoa(i) + strings.Repeat("x", i*5) }
	var shared, rows strings.Builder
	for i := range texts {
		shared.WriteString("<si><t>" + text(i) + "</t></si>")
		fmt.Fprintf(&rows, `<row><c><v>13800138000</v></c><c t="s"><v>%d</v></c></row>`, i*997%texts)
	}
	require.Greater(t, shared.Len(), sheet.MaxMemory)
	parts := bookParts(rows.String(), "", "")
	parts["book/strings.xml"] = "<sst>" + shared.String() + "</sst>"
	content := zipped(t, parts)
	clear(parts)
	shared.Reset()

	table, held := memoryHeldBy(t, content)
	require.Less(t, held, int64(sheet.MaxMemory/4))
	for i := range texts {
		row, err := table.Next()
		require.NoError(t, err)
		require.Equal(t, text(i*997%texts), row.Cells[1])
	}
	table.Close()
	left, err := os.ReadDir(scratch)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestTextOfAnyShapeStaysUnderTheMemoryLimit(t *testing.T) {
	for shape, line := range map[string]string{
		"empty cells": strings.Repeat(",", 300_000),
		"padding":     "," + strings.Repeat(" ", 1_000_000) + "a",
	} {
		content := []byte("phone,note\n" + strings.Repeat("13800138000"+line+"\n", 20))
		_, held := memoryHeldBy(t, content)
		require.Less(t, held, int64(sheet.MaxMemory/2), shape)
		runtime.KeepAlive(content)
	}
}

func TestAWorkbookThatWouldFillTheMemoryIsRefused(t *testing.T) {
	for part, content := range map[string]string{
		"sheet.xml":        "<worksheet><sheetData><row" + strings.Repeat(` a=""`, 100_000) + "/></sheetData></worksheet>",
		"book/strings.xml": "<sst><si>" + strings.Repeat("<r><t>"+strings.Repeat("x", 30_000)+"</t></r>", 100) + "</si></sst>",
		"book/styles.xml":  "<styleSheet><cellXfs>" + strings.Repeat("<xf/>", 300_000) + "</cellXfs></styleSheet>",
	} {
		parts := bookParts(rowsOf("13800138000"), "", "")
		parts[part] = content
		_, err := read(zipped(t, parts), sheet.Options{})
		require.Equal(t, "workbook_too_large", problem.From(err).Code, part)
	}
}

// The time for a cell should be alike at both widths.
func BenchmarkReadCell(b *testing.B) {
	const cells = 400_000
	for name, format := range map[string]sheet.Format{"csv": sheet.NewCSV, "xlsx": sheet.NewXLSX} {
		for _, width := range []int{10, sheet.MaxColumns} {
			headers, row := make([]string, width), make([]any, width)
			for i := range width {
				headers[i], row[i] = "column "+strconv.Itoa(i), []any{"上海", sheet.Decimal("12.50")}[i%2]
			}
			headers[0], row[0] = "phone", "13800138000"
			var file bytes.Buffer
			table, err := format(&file, headers)
			require.NoError(b, err)
			for range cells / width {
				require.NoError(b, table.Write(row...))
			}
			require.NoError(b, table.Close())
			b.Run(fmt.Sprintf("%s/%d", name, width), func(b *testing.B) {
				for b.Loop() {
					table := openTable(b, file.Bytes(), sheet.Options{}, landmarks)
					_, err := table.Next()
					for err == nil {
						_, err = table.Next()
					}
					require.ErrorIs(b, err, io.EOF)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*cells), "ns/cell")
			})
		}
	}
}
