package sheet

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
)

const (
	maxSharedBytes = 256 << 20
	// The columns that a sheet has room for.
	sheetColumns = 16384
)

// A workbook spells a character that XML cannot hold as _x000D_.
var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// sharedStrings holds a workbook's texts end to end, which takes a fraction of the memory of a slice of strings.
type sharedStrings struct {
	text []byte
	ends []int32
}

func (b *workbook) readStrings(part string) error {
	if b.parts[part] == nil {
		return nil
	}
	items, err := b.stream(part)
	shared := &b.strings
	for err == nil {
		if _, err = items.find("si"); err == nil {
			shared.text, _, err = items.text(shared.text)
		} else if errors.Is(err, io.EOF) {
			return nil
		}
		if len(shared.text)+4*len(shared.ends) > maxSharedBytes {
			return errWorkbookTooLarge.New()
		}
		shared.ends = append(shared.ends, int32(len(shared.text))) //nolint:gosec // Bounded just above.
	}
	return err
}

func (s sharedStrings) at(index string) (string, error) {
	i, err := strconv.Atoi(strings.TrimSpace(index))
	if err != nil || i < 0 || i >= len(s.ends) {
		return "", errDamagedWorkbook.New()
	}
	if i == 0 {
		return string(s.text[:s.ends[0]]), nil
	}
	return string(s.text[s.ends[i-1]:s.ends[i]]), nil
}

// worksheet reads the rows of one sheet.
type worksheet struct {
	*workbook
	xml     *elements
	mark    DecimalMark
	line    int
	scratch []byte
	// total is the text so far. Cells that share one long string may hold far more than the workbook unpacks to.
	total int64
}

func (b *workbook) openSheet(entry sheetEntry, mark DecimalMark) (*worksheet, error) {
	content, err := b.stream(entry.part)
	return &worksheet{workbook: b, xml: content, mark: mark}, err
}

func (w *worksheet) next() (Row, error) {
	start, err := w.xml.find("row")
	if err != nil {
		return Row{}, err
	}
	line, _ := strconv.Atoi(attribute(start, "r")) // A row need not say where it is.
	w.line = max(line, w.line+1)
	row := Row{Line: w.line}
	for depth, column, size := w.xml.depth, 0, 0; w.xml.depth >= depth; {
		token, err := w.xml.token()
		if err != nil {
			return Row{}, damaged(err)
		}
		cell, ok := token.(xml.StartElement)
		if !ok || cell.Name.Local != "c" {
			continue
		}
		if column = columnOf(attribute(cell, "r"), column+1); column > sheetColumns {
			return Row{}, errDamagedWorkbook.New()
		}
		text, uncalculated, err := w.value(cell)
		size, w.total = size+len(text), w.total+int64(len(text))
		switch {
		case err != nil:
			return Row{}, err
		case w.total > maxUnpackedBytes:
			return Row{}, errWorkbookTooLarge.New()
		case size > maxRowBytes:
			return Row{}, errRowTooLong.New(w.line, maxRowBytes>>20)
		case uncalculated:
			row.Fault = errUncalculated.New(column)
		case text != "":
			column = min(column, MaxColumns+1) // One cell past the limit is enough to be refused for.
			row.Cells = append(row.Cells, make([]string, max(0, column-len(row.Cells)))...)
			row.Cells[column-1] = text
		}
	}
	return row, nil
}

// columnOf reads the 28 in AB7. A cell need not say where it is.
func columnOf(reference string, otherwise int) (column int) {
	for i := 0; i < min(len(reference), 4) && 'A' <= reference[i] && reference[i] <= 'Z'; i++ {
		column = column*26 + int(reference[i]-'A') + 1
	}
	if column == 0 {
		return otherwise
	}
	return column
}

func (w *worksheet) value(cell xml.StartElement) (text string, uncalculated bool, err error) {
	kind := attribute(cell, "t")
	if w.scratch, uncalculated, err = w.xml.text(w.scratch[:0]); err != nil || len(w.scratch) == 0 {
		return "", uncalculated && kind != "str", err
	}
	switch text = string(w.scratch); kind {
	case "", "n":
		return w.showNumber(text, attribute(cell, "s")), false, nil
	case "b":
		return strings.ToUpper(strconv.FormatBool(text != "0" && text != "false")), false, nil
	case "s":
		text, err = w.strings.at(text)
	}
	if strings.Contains(text, "_x") {
		text = escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
			code, _ := strconv.ParseInt(escape[2:6], 16, 32)
			return string(rune(code))
		})
	}
	return clean(text), false, err
}
