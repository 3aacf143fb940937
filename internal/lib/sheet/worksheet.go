package sheet

import (
	"encoding/xml"
	"regexp"
	"strconv"
	"strings"
)

// sheetColumns is the number of columns in an Excel sheet.
const sheetColumns = 16384

// A workbook spells a character that XML cannot hold as _x000D_.
var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// worksheet reads the rows of one sheet of an xlsx file.
type worksheet struct {
	*workbook
	part    string
	xml     *elementReader
	line    int
	cells   []storedCell
	content cellContent
}

func (w *worksheet) nextRow() (storedRow, error) {
	start, err := w.xml.find("row")
	if err != nil {
		return storedRow{}, err
	}
	line, _ := strconv.ParseInt(attribute(start, "r"), 10, 32) // A row need not say where it is.
	w.line = max(int(line), w.line+1)
	if err := w.readCells(); err != nil {
		return storedRow{}, err
	}
	hidden, level := isTrue(attribute(start, "hidden")), attribute(start, "outlineLevel")
	return storedRow{line: w.line, hidden: hidden, outlined: level != "" && level != "0", cells: w.cells}, nil
}

func (w *worksheet) readCells() error {
	clear(w.cells)
	w.cells = w.cells[:0]
	for depth, column, size := w.xml.depth, 0, 0; w.xml.depth >= depth; {
		token, err := w.xml.token()
		if err != nil {
			return asDamaged(err)
		}
		element, ok := token.(xml.StartElement)
		if !ok || element.Name.Local != "c" {
			continue
		}
		column = columnOf(attribute(element, "r"), column+1)
		if column > sheetColumns || len(w.cells) == sheetColumns {
			return errDamagedWorkbook.New()
		}
		cell, err := w.readCell(element)
		if err != nil {
			return err
		}
		size += len(cell.value)
		if size > maxRowBytes {
			return errRowTooLong.New(w.line, maxRowBytes>>20)
		}
		cell.column = column - 1
		if cell.value != "" || cell.kind == uncalculatedCell {
			w.cells = append(w.cells, cell)
		}
	}
	return nil
}

// columnOf returns the column of a reference, counted from 1: 28 for AB7. It returns otherwise for a cell that has no
// reference.
func columnOf(reference string, otherwise int) (column int) {
	for i := 0; i < min(len(reference), 4) && 'A' <= reference[i] && reference[i] <= 'Z'; i++ {
		column = column*26 + int(reference[i]-'A') + 1
	}
	if column == 0 {
		return otherwise
	}
	return column
}

func (w *worksheet) readCell(element xml.StartElement) (cell storedCell, err error) {
	if err := w.xml.readContent(&w.content); err != nil {
		return cell, err
	}
	style, _ := strconv.Atoi(attribute(element, "s"))
	cell = storedCell{value: string(w.content.value), format: w.styles.formatOf(style)}
	switch kind := attribute(element, "t"); {
	case w.content.hasText && (kind == "inlineStr" || cell.value == ""): // Some programs write a value beside the text.
		cell.value = string(w.content.text)
	case cell.value == "":
		if w.content.hasFormula && kind != "str" {
			cell.kind = uncalculatedCell
		}
	case kind == "" || kind == "n":
		cell.kind = numberCell
	case kind == "b":
		cell.value = strings.ToUpper(strconv.FormatBool(cell.value != "0" && cell.value != "false"))
	case kind == "s":
		cell.value, err = w.sharedString(cell.value)
	}
	cell.value = unescape(cell.value)
	return cell, err
}

func (w *worksheet) sharedString(index string) (string, error) {
	at, err := strconv.Atoi(strings.TrimSpace(index))
	if err != nil {
		return "", errDamagedWorkbook.New()
	}
	return w.strings.at(at)
}

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseInt(escape[2:6], 16, 32)
		return string(rune(code))
	})
}
