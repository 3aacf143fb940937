package sheet_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

func zipped(t testing.TB, parts map[string]string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range parts {
		part, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		require.NoError(t, err)
		_, err = io.WriteString(part, content)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return file.Bytes()
}

// relationships takes kinds and targets in turn.
func relationships(pairs ...string) string {
	list := "<Relationships>"
	for i := 0; i < len(pairs); i += 2 {
		list += fmt.Sprintf(`<Relationship Id="r%d" Type="http://purl.oclc.org/ooxml/officeDocument/relationships/%s" Target="%s"/>`, i, pairs[i], pairs[i+1])
	}
	return list + "</Relationships>"
}

// bookParts makes a strict workbook that lies outside xl/. Its style 1 has the format.
func bookParts(rows, afterRows, format string) map[string]string {
	return map[string]string{
		"_rels/.rels":              relationships("officeDocument", "/book/main.xml"),
		"book/main.xml":            `<workbook><sheets><sheet name="S" r:id="r0"/></sheets></workbook>`,
		"book/_rels/main.xml.rels": relationships("worksheet", "../sheet.xml", "styles", "styles.xml", "sharedStrings", "strings.xml"),
		"sheet.xml":                "<worksheet><sheetData>" + rows + "</sheetData>" + afterRows + "</worksheet>",
		"book/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="176" formatCode="` + html.EscapeString(format) + `"/></numFmts>` +
			`<cellStyleXfs><xf numFmtId="9"/></cellStyleXfs><cellXfs><xf/><xf numFmtId="176"/></cellXfs>` +
			`<dxfs><dxf><numFmt numFmtId="176" formatCode="0%"/></dxf></dxfs></styleSheet>`,
	}
}

// rowsOf makes rows of text from lines such as "a,b". A line may begin with the row's attributes and a >.
func rowsOf(lines ...string) string {
	var rows strings.Builder
	for _, line := range lines {
		if !strings.Contains(line, ">") {
			line = ">" + line
		}
		attributes, cells, _ := strings.Cut(line, ">")
		rows.WriteString("<row " + attributes + ">")
		for cell := range strings.SplitSeq(cells, ",") {
			rows.WriteString(`<c t="inlineStr"><is><t>` + cell + "</t></is></c>")
		}
		rows.WriteString("</row>")
	}
	return rows.String()
}

func mergesOf(ranges ...string) string {
	return `<mergeCells><mergeCell ref="` + strings.Join(ranges, `"/><mergeCell ref="`) + `"/></mergeCells>`
}

func openTable(t testing.TB, content []byte, options sheet.Options, marks sheet.Landmarks) *sheet.Table {
	table, err := sheet.Open(bytes.NewReader(content), int64(len(content)), options, marks)
	require.NoError(t, err)
	t.Cleanup(table.Close)
	return table
}

// linesOf reads the rest of a table as lines such as "a,b", with a ^ before each repeated cell.
func linesOf(t testing.TB, table *sheet.Table) (lines []string) {
	for {
		row, err := table.Next()
		if errors.Is(err, io.EOF) {
			return lines
		}
		require.NoError(t, err)
		require.Nil(t, row.Fault)
		for column := range row.Cells {
			if row.Repeated(column) {
				row.Cells[column] = "^" + row.Cells[column]
			}
		}
		lines = append(lines, strings.Join(row.Cells, ","))
	}
}
