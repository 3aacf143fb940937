package sheet

import (
	"archive/zip"
	"bufio"
	"compress/flate"
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
)

// sheetRows is the number of rows in an Excel sheet, including the header.
const sheetRows = 1 << 20

const (
	openXML      = "http://schemas.openxmlformats.org/"
	mainSpace    = openXML + "spreadsheetml/2006/main"
	relationType = openXML + "officeDocument/2006/relationships"
	contentType  = "application/vnd.openxmlformats-officedocument.spreadsheetml."

	sheetStart = xml.Header + `<worksheet xmlns="` + mainSpace + `"><sheetViews><sheetView workbookViewId="0">` +
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>` +
		`<sheetFormatPr defaultColWidth="18" defaultRowHeight="15"/><sheetData>`
	sheetEnd = `</sheetData></worksheet>`
	// Style 1 is text, which stays text when it is edited, style 2 a date, and style 3 has two decimals.
	styles = `<styleSheet xmlns="` + mainSpace + `"><numFmts><numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/></numFmts>` +
		`<fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf numFmtId="0" xfId="0"/>` +
		`<xf numFmtId="49" xfId="0" applyNumberFormat="1"/><xf numFmtId="164" xfId="0" applyNumberFormat="1"/>` +
		`<xf numFmtId="2" xfId="0" applyNumberFormat="1"/></cellXfs></styleSheet>`
)

// xlsxWriter sends rows out as they come, where the stream writer of excelize would hold the workbook until its end.
// Its bufio.Writer keeps the first error, so only the last write of a row is checked.
type xlsxWriter struct {
	archive      *zip.Writer
	out          *bufio.Writer
	headers      []any
	sheets, rows int
}

// NewXLSX begins a workbook. Rows that one sheet has no room for go on in the next, below the same header.
func NewXLSX(out io.Writer, headers []string) (Writer, error) {
	w := &xlsxWriter{archive: zip.NewWriter(out), headers: asCells(headers)}
	w.archive.RegisterCompressor(zip.Deflate, func(to io.Writer) (io.WriteCloser, error) { return flate.NewWriter(to, flate.BestSpeed) })
	return w, w.beginSheet()
}

func (w *xlsxWriter) beginSheet() error {
	w.sheets++
	w.rows = 0
	part, err := w.archive.Create(fmt.Sprintf("xl/worksheets/sheet%d.xml", w.sheets))
	if err != nil {
		return err
	}
	w.out = bufio.NewWriterSize(part, 64<<10)
	w.put(sheetStart)
	return w.Write(w.headers...)
}

func (w *xlsxWriter) endSheet() error {
	w.put(sheetEnd)
	return w.out.Flush()
}

func (w *xlsxWriter) put(pieces ...string) {
	for _, piece := range pieces {
		_, _ = w.out.WriteString(piece)
	}
}

func (w *xlsxWriter) Write(cells ...any) error {
	if w.rows == sheetRows {
		if err := w.endSheet(); err != nil {
			return err
		}
		if err := w.beginSheet(); err != nil {
			return err
		}
	}
	w.rows++
	row := strconv.Itoa(w.rows)
	w.put(`<row r="`, row, `">`)
	for i, cell := range cells {
		if cell != nil && cell != "" {
			w.put(`<c r="`, columnLetters(i), row, `"`)
			w.putValue(cell)
			w.put(`</c>`)
		}
	}
	_, err := w.out.WriteString(`</row>`)
	return err
}

func (w *xlsxWriter) putValue(cell any) {
	// Programs disagree about the serial numbers before 1 March 1900, so earlier dates are written as text.
	const firstPortableSerial = 61
	switch cell := cell.(type) {
	case int:
		w.put(`><v>`, strconv.Itoa(cell), `</v>`)
	case Decimal:
		if _, fraction, _ := strings.Cut(string(cell), "."); len(fraction) == 2 {
			w.put(` s="3"`)
		}
		w.put(`><v>`, string(cell), `</v>`)
	case Date:
		year, month, day := time.Time(cell).Date()
		serial := (time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() - serialEpoch.Unix()) / secondsInDay
		if serial < firstPortableSerial {
			w.putValue(time.Time(cell).Format(time.DateOnly))
			return
		}
		w.put(` s="2"><v>`, strconv.FormatInt(serial, 10), `</v>`)
	case time.Time: // A date cell has no place for the zone.
		w.putValue(cell.Format(time.RFC3339))
	case string:
		w.put(` s="1" t="inlineStr"><is><t xml:space="preserve">`)
		_ = xml.EscapeText(w.out, []byte(strings.ReplaceAll(addGuard(cell), "_x", "_x005F_x")))
		w.put(`</t></is>`)
	}
}

func columnLetters(index int) string {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if index < len(letters) {
		return letters[index : index+1]
	}
	return columnLetters(index/len(letters)-1) + columnLetters(index%len(letters))
}

func (w *xlsxWriter) Close() error {
	if err := w.endSheet(); err != nil {
		return err
	}
	each := func(format string) (all string) {
		for sheet := range w.sheets {
			all += fmt.Sprintf(format, sheet+1)
		}
		return all
	}
	const relations = `<Relationships xmlns="` + openXML + `package/2006/relationships">`
	for _, part := range [][2]string{
		{"xl/styles.xml", styles},
		{"xl/workbook.xml", `<workbook xmlns="` + mainSpace + `" xmlns:r="` + relationType + `"><bookViews><workbookView/></bookViews><sheets>` +
			each(`<sheet name="Sheet%[1]d" sheetId="%[1]d" r:id="rId%[1]d"/>`) + `</sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", relations + `<Relationship Id="rId0" Type="` + relationType + `/styles" Target="styles.xml"/>` +
			each(`<Relationship Id="rId%[1]d" Type="`+relationType+`/worksheet" Target="worksheets/sheet%[1]d.xml"/>`) + `</Relationships>`},
		{"_rels/.rels", relations + `<Relationship Id="rId1" Type="` + relationType + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
		{"[Content_Types].xml", `<Types xmlns="` + openXML + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + contentType + `sheet.main+xml"/>` +
			`<Override PartName="/xl/styles.xml" ContentType="` + contentType + `styles+xml"/>` +
			each(`<Override PartName="/xl/worksheets/sheet%d.xml" ContentType="`+contentType+`worksheet+xml"/>`) + `</Types>`},
	} {
		content, err := w.archive.Create(part[0])
		if err != nil {
			return err
		}
		if _, err := io.WriteString(content, xml.Header+part[1]); err != nil {
			return err
		}
	}
	return w.archive.Close()
}
