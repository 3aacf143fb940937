package sheet_test

import (
	"bytes"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

func TestAnXLSFileOfAnyKindIsNotHeldInMemory(t *testing.T) {
	const rows = 1000
	note := strings.Repeat("x", 24_000)
	shared, cells := [][]byte{record(0xFC, uint32(rows), uint32(rows))}, [][]byte{}
	for row := range rows {
		shared = append(shared, record(0x3C, len(note), "\x00", note))
		cells = append(cells, phoneRecord(row), sharedRecord(row, 1, row), record(0x204, row, 2, 0, len(note)/2, "\x00", note[:len(note)/2]))
	}
	xmlRow := "<Row><Cell><Data>13800138000</Data></Cell><Cell><Data>" + note + "</Data></Cell></Row>"
	for kind, content := range map[string][]byte{
		"binary": biff8(bytes.Join(shared, nil), cells...),
		"HTML":   []byte("<table>" + strings.Repeat("<tr><td>13800138000<td>"+note, rows)),
		"XML":    []byte("<Workbook><Worksheet>" + strings.Repeat(xmlRow, rows) + "</Worksheet></Workbook>"),
	} {
		table, held := memoryHeldBy(t, content)
		require.Less(t, held, int64(sheet.MaxMemory/2), kind)
		require.Equal(t, note, table.Sample[0].Cells[1], kind)
		runtime.KeepAlive(content)
	}
}
