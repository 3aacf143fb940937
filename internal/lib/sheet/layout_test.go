package sheet_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

func TestAMergedCellIsInEveryRowThatItCovers(t *testing.T) {
	rows := rowsOf("May list,May list,May list", "", "store,phone,amount,note",
		"East,13800138000,90", "stale,13800138001,,late", ",,", ",Total,90", "West,13800138002,5,a", ",13800138003,6,b")
	content := zipped(t, bookParts(rows, mergesOf("C4:C6", "A1:C2", "$A$4:$A$7", "nonsense"), ""))
	table := openTable(t, content, sheet.Options{}, landmarks)
	require.Equal(t, []string{"East,13800138000,90,", "^East,13800138001,^90,late", "West,13800138002,5,a", ",13800138003,6,b"}, linesOf(t, table))
	require.Len(t, table.Titles, 1)
	require.Equal(t, []string{"May list"}, table.Titles[0].Cells)
}

func TestMergesAreFoundBehindAPrefixAndInAnyNumber(t *testing.T) {
	const pairs, columns = 1500, 100 // More than fit in memory.
	var lines, ranges []string
	for pair := range pairs {
		lines = append(lines, fmt.Sprintf("13800138000,sheetData %d", pair), "13800138001")
		for column := range columns {
			letters := strings.TrimPrefix(string([]rune{'@' + rune((column+1)/26), 'A' + rune((column+1)%26)}), "@")
			ranges = append(ranges, fmt.Sprintf("%[1]s%[2]d:%[1]s%[3]d", letters, 2*pair+1, 2*pair+2))
		}
	}
	slices.Reverse(ranges)
	parts := bookParts(rowsOf(lines...), mergesOf(ranges...), "")
	parts["sheet.xml"] = strings.NewReplacer("</", "</x:", "<", "<x:").Replace(parts["sheet.xml"])
	got := linesOf(t, openTable(t, zipped(t, parts), sheet.Options{}, landmarks))
	require.Len(t, got, 2*pairs)
	for pair := range pairs {
		require.Equal(t, fmt.Sprintf("13800138001,^sheetData %d", pair), got[2*pair+1])
	}
}

const filter = `<autoFilter ref="A1:B9"><filterColumn colId="1"/></autoFilter>`

func TestHiddenRowsNeedAChoice(t *testing.T) {
	rows := rowsOf("phone,store", `hidden="1">13800138000,East`, "13800138001", `hidden="true">13800138002,West`, `hidden="1">`, `hidden="1">Total,3`)
	for _, after := range []string{"", filter} {
		content := zipped(t, bookParts(rows, after+mergesOf("B2:B3"), ""))
		_, err := read(content, sheet.Options{})
		require.ErrorContains(t, err, "hidden_rows: rows are hidden in the sheet, by a filter or by hand (2 in all, the first on line 2)")

		skipping := openTable(t, content, sheet.Options{Hidden: sheet.SkipHidden}, landmarks)
		require.Len(t, skipping.Sample, 1)
		require.Equal(t, []string{"13800138001,East"}, linesOf(t, skipping), "the first row that is read has the merged cell as its own")
		require.Equal(t, 2, skipping.HiddenRows)

		including := openTable(t, content, sheet.Options{Hidden: sheet.IncludeHidden}, landmarks)
		require.Equal(t, []string{"13800138000,East", "13800138001,^East", "13800138002,West"}, linesOf(t, including))
		require.Zero(t, including.HiddenRows)
	}
}

func TestCollapsedRowsAreReadUnlessAFilterIsOn(t *testing.T) {
	rows := rowsOf(`hidden="1">Template 7`, "phone", `hidden="1" outlineLevel="1">13800138000`, "13800138001", `hidden="1">`)
	unfiltered := bookParts(rows, `<autoFilter ref="A2:A4"/>`, "")
	require.Len(t, linesOf(t, openTable(t, zipped(t, unfiltered), sheet.Options{}, landmarks)), 2)

	inTable, advanced := bookParts(rows, "", ""), bookParts(rows, "", "")
	inTable["_rels/sheet.xml.rels"], inTable["table.xml"] = relationships("table", "table.xml"), "<table>"+filter+"</table>"
	advanced["sheet.xml"] = strings.Replace(advanced["sheet.xml"], "<sheetData>", `<sheetPr filterMode="1"/><sheetData>`, 1)
	for _, parts := range []map[string]string{bookParts(rows, filter, ""), inTable, advanced} {
		_, err := read(zipped(t, parts), sheet.Options{})
		require.Equal(t, "rows_hidden", problem.From(err).Code)
	}
}

func TestAnInlineStringWinsOverAValueBesideIt(t *testing.T) {
	row := `<row><c><v>13800138000</v></c><c t="inlineStr"><v>1.0</v><is><t>1.</t></is></c><c t="inlineStr"><v>a</v></c><c t="n"><v>2</v><is><t/></is></c></row>`
	require.Equal(t, []string{"13800138000,1.,a,2"}, linesOf(t, openTable(t, zipped(t, bookParts(row, "", "")), sheet.Options{}, landmarks)))
}

func TestADocumentThatIsNoWorkbookIsNotATable(t *testing.T) {
	_, err := read(zipped(t, map[string]string{"_rels/.rels": relationships("officeDocument", "word/document.xml"), "word/document.xml": "<document/>"}), sheet.Options{})
	require.Equal(t, "file_not_a_table", problem.From(err).Code)
}
