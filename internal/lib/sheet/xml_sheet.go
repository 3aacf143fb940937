package sheet

import (
	"cmp"
	"errors"
	"io"
	"strings"
)

// xmlSheet reads the rows of one sheet of an xmlBook.
type xmlSheet struct {
	book  *xmlBook
	tags  *xmlTags
	index int
	// line and column are the last that were taken up, counted from 1.
	line, column int
	// A cell with no style has that of its row, or else of its column.
	columnStyles [MaxColumns + 1]string
	rowStyle     string
	cells        []storedCell
	// merges holds the merged ranges that begin in the last row read.
	merges []area
}

func (b *xmlBook) sheetAt(tags *xmlTags, index int) *xmlSheet {
	for tags.sheets <= index && tags.err == nil {
		tags.next()
	}
	return &xmlSheet{book: b, tags: tags, index: index}
}

func (s *xmlSheet) readLayout(into *layout) error {
	into.date1904, into.filtered = s.book.date1904, s.book.filtered[s.index]
	if !s.book.merged {
		return nil
	}
	tags, err := s.book.readTags()
	if err != nil {
		return err
	}
	for ahead := s.book.sheetAt(tags, s.index); err == nil; {
		_, err = ahead.nextRow()
		for _, merge := range ahead.merges {
			err = cmp.Or(err, into.addMerge(merge))
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (s *xmlSheet) nextRow() (storedRow, error) {
	for x := s.tags; !x.closes("worksheet") && x.next(); {
		if x.opens("column") && s.line == 0 {
			s.readColumn()
		} else if x.opens("row") {
			return s.readRow()
		}
	}
	return storedRow{}, cmp.Or(s.tags.err, io.EOF)
}

func (s *xmlSheet) readColumn() {
	first := max(s.tags.count("index"), s.column+1)
	s.column = first + s.tags.count("span")
	for column := first; column <= min(s.column, MaxColumns); column++ {
		s.columnStyles[column-1] = s.tags.attribute("styleid")
	}
}

func (s *xmlSheet) readRow() (storedRow, error) {
	x := s.tags
	row := storedRow{line: max(x.count("index"), s.line+1), hidden: isTrue(x.attribute("hidden"))}
	s.line = row.line + x.count("span")
	s.column = 0
	s.rowStyle = x.attribute("styleid")
	s.cells, s.merges = s.cells[:0], s.merges[:0]
	for size := 0; !x.closes("row") && x.next(); {
		if !x.opens("cell") {
			continue
		}
		cell := s.readCell(row.line)
		size += len(cell.value)
		if size > maxRowBytes || len(s.cells) == sheetColumns {
			return storedRow{}, errRowTooLong.New(row.line, maxRowBytes>>20)
		}
		s.cells = append(s.cells, cell)
	}
	row.cells = s.cells
	return s.book.checkDecoded(row), x.err
}

func (s *xmlSheet) readCell(line int) storedCell {
	x := s.tags
	cell := storedCell{column: cmp.Or(x.count("index"), s.column+1) - 1}
	across, down := x.count("mergeacross"), x.count("mergedown")
	s.column = cell.column + across + 1
	if across+down > 0 {
		s.merges = append(s.merges, area{top: line, bottom: line + down, left: cell.column, right: cell.column + across})
	}
	cell.format = s.book.styles[cmp.Or(x.attribute("styleid"), s.rowStyle, s.columnStyles[min(cell.column, MaxColumns)])]
	if x.attribute("formula") != "" {
		cell.kind = uncalculatedCell
	}
	for !x.closes("cell") && x.next() {
		if x.opens("comment") { // It has data of its own.
			x.content()
		} else if x.opens("data") {
			kind := x.attribute("type")
			cell.setXMLData(kind, x.content())
		}
	}
	return cell
}

func (c *storedCell) setXMLData(kind, value string) {
	switch bare := strings.TrimSpace(value); {
	case kind == "Number" && bare == "" && c.kind == uncalculatedCell:
	case kind == "Number" && isNumeral(bare):
		c.kind, c.value = numberCell, bare
	case kind == "Boolean":
		c.kind, c.value = textCell, "FALSE"
		if isTrue(bare) {
			c.value = "TRUE"
		}
	case kind == "DateTime":
		c.kind, c.value = textCell, formatTimestamp(bare)
	default:
		c.kind, c.value = textCell, value
	}
}

// formatTimestamp spells 2024-05-01T00:00:00.000 as other workbooks' dates are. A time alone is stored on day 0.
func formatTimestamp(stored string) string {
	day, clock, _ := strings.Cut(stored, "T")
	clock, _, _ = strings.Cut(clock, ".")
	switch {
	case day == "1899-12-31" || day == "1899-12-30":
		day = ""
	case clock == "00:00:00":
		clock = ""
	}
	return strings.TrimSpace(day + " " + clock)
}
