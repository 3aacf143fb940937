package sheet

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
)

const (
	maxSheets = 1000
	// maxNameBytes is ample for the 31 characters that Excel allows a sheet's name.
	maxNameBytes = 512
)

// workbook is an xlsx file. It is read with the standard library, because the row iterator of excelize hides a cell's
// format, which alone tells a date from a number, and takes damaged XML for the end of the sheet.
type workbook struct {
	parts map[string]*zip.File
	// sheetParts has the part for each of infos.
	infos      []sheetInfo
	sheetParts []string
	date1904   bool

	// The styles and the strings are read with the first sheet, since a list of the sheets needs neither.
	stylesPart, stringsPart string
	loaded                  bool
	styles                  cellStyles
	strings                 sharedStrings
}

func openXLSX(file io.ReaderAt, size int64) (book, error) {
	parts, err := listParts(file, size)
	if err != nil {
		return nil, err
	}
	b := &workbook{parts: parts}
	index, err := b.findIndex()
	if err != nil {
		return nil, err
	}
	links, err := b.relationsOf(index)
	if err != nil {
		return nil, err
	}
	worksheets := map[string]string{}
	for _, link := range links {
		switch link.kind {
		case "worksheet":
			worksheets[link.id] = link.part
		case "styles":
			b.stylesPart = link.part
		case "sharedStrings":
			b.stringsPart = link.part
		}
	}
	return b, b.readIndex(index, worksheets)
}

func (b *workbook) readIndex(index string, worksheets map[string]string) error {
	isWorkbook := false
	err := b.eachElement(index, func(element xml.StartElement) error {
		switch element.Name.Local {
		case "workbook":
			isWorkbook = true
		case "workbookPr":
			b.date1904 = b.date1904 || isTrue(attribute(element, "date1904"))
		case "sheet":
			name, state := attribute(element, "name"), attribute(element, "state")
			if len(b.infos) == maxSheets || len(name) > maxNameBytes {
				return errWorkbookTooLarge.New()
			}
			if part := worksheets[attribute(element, "id")]; part != "" && !slices.Contains(b.sheetParts, part) { // A chart has none.
				b.infos = append(b.infos, sheetInfo{name: name, hidden: state == "hidden" || state == "veryHidden"})
				b.sheetParts = append(b.sheetParts, part)
			}
		}
		return nil
	})
	if err == nil && !isWorkbook { // Word's files are packed the same way.
		return errNotATable.New()
	}
	return err
}

func (b *workbook) sheets() []sheetInfo { return b.infos }

func (b *workbook) Close() error { return b.strings.Close() }

func (b *workbook) openSheet(index int) (grid, error) {
	if !b.loaded {
		b.loaded = true
		if err := errors.Join(b.readStyles(), b.readStrings()); err != nil {
			return nil, err
		}
	}
	content, err := b.stream(b.sheetParts[index])
	return &worksheet{workbook: b, part: b.sheetParts[index], xml: content}, err
}

func (b *workbook) readStyles() error {
	if b.parts[b.stylesPart] == nil {
		return nil
	}
	// Named styles and conditional formats have elements of the same names, in lists of their own.
	var list string
	return b.eachElement(b.stylesPart, func(element xml.StartElement) error {
		id, _ := strconv.Atoi(attribute(element, "numFmtId"))
		switch name := element.Name.Local; {
		case name == "numFmts", name == "cellXfs", name == "cellStyleXfs", name == "dxfs", name == "extLst":
			list = name
		case name == "numFmt" && list == "numFmts":
			return b.styles.defineFormat(id, attribute(element, "formatCode"))
		case name == "xf" && list == "cellXfs":
			return b.styles.addStyle(id)
		}
		return nil
	})
}

func (b *workbook) readStrings() error {
	if b.parts[b.stringsPart] == nil {
		return nil
	}
	items, err := b.stream(b.stringsPart)
	if err != nil {
		return err
	}
	var item cellContent
	for {
		if _, err := items.find("si"); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := items.readContent(&item); err != nil {
			return err
		}
		if err := b.strings.add(item.text); err != nil {
			return err
		}
	}
}
