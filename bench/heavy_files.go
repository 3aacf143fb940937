package main

import (
	"archive/zip"
	"bufio"
	"bytes"
	"fmt"
	"strings"
)

const (
	firstPhone     = 13_000_000_000
	wideAttributes = 199
	textLength     = 1000
	// A workbook's rows use one in this many of its shared texts.
	textsPerRow = 10
)

// wideCustomers is a CSV of the most columns, in which no text comes twice. Those of one customer in ten end in q.
func wideCustomers(count int) []byte {
	file := []byte("phone")
	for attribute := range wideAttributes {
		file = fmt.Appendf(file, ",a%d", attribute)
	}
	for n := range count {
		file = fmt.Appendf(file, "\n%d", firstPhone+n)
		spelled := strings.Map(func(digit rune) rune { return digit - '0' + 'q' }, fmt.Sprintf("%07d", n))
		for attribute := range wideAttributes {
			file = fmt.Appendf(file, ",%c%c-%s", 'A'+attribute/26, 'A'+attribute%26, spelled)
		}
	}
	return file
}

// workbookOfTexts is a small file that unpacks to so many long shared texts.
func workbookOfTexts(count int) []byte {
	const (
		sheetSpace = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
		linkSpace  = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
		links      = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">%s</Relationships>`
		link       = `<Relationship Id="%[1]s" Type="` + linkSpace + `/%[1]s" Target="%[2]s"/>`
	)
	var file bytes.Buffer
	archive, out := zip.NewWriter(&file), bufio.NewWriter(nil)
	begin := func(name, format string, particulars ...any) {
		_ = out.Flush() // Writing to memory cannot fail.
		part, _ := archive.Create(name)
		out.Reset(part)
		fmt.Fprintf(out, format, particulars...)
	}
	begin("_rels/.rels", links, fmt.Sprintf(link, "officeDocument", "xl/workbook.xml"))
	begin("xl/_rels/workbook.xml.rels", links, fmt.Sprintf(link, "worksheet", "sheet.xml")+fmt.Sprintf(link, "sharedStrings", "sharedStrings.xml"))
	begin("xl/workbook.xml", `<workbook %s xmlns:r=%q><sheets><sheet name="all" sheetId="1" r:id="worksheet"/></sheets></workbook>`, sheetSpace, linkSpace)

	begin("xl/sharedStrings.xml", `<sst %s><si><t>phone</t></si><si><t>note</t></si>`, sheetSpace)
	const digits = 7
	filler := strings.Repeat("x", textLength-digits)
	for n := range count {
		fmt.Fprintf(out, "<si><t>%s%0*d</t></si>", filler, digits, n)
	}
	fmt.Fprint(out, "</sst>")

	begin("xl/sheet.xml", `<worksheet %s><sheetData><row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>`, sheetSpace)
	for row := range count / textsPerRow {
		fmt.Fprintf(out, `<row><c><v>%d</v></c><c t="s"><v>%d</v></c></row>`, firstPhone+row, 2+row*textsPerRow)
	}
	fmt.Fprint(out, "</sheetData></worksheet>")
	_, _ = out.Flush(), archive.Close()
	return file.Bytes()
}
