package sheet

import (
	"cmp"
	"errors"
	"io"
	"math"
	"strconv"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet/xls"
)

// binaryBook is an .xls file of the binary kind.
type binaryBook struct {
	*xls.Book
	table *Table

	// The styles and the strings are read with the first sheet, since a list of the sheets needs neither.
	loaded  bool
	styles  cellStyles
	strings sharedStrings
}

func (t *Table) openXLS(file io.ReaderAt, size int64) (book, error) {
	if err := cmp.Or(CheckEncoding(t.options.Encoding), CheckEncoding(t.options.Legacy)); err != nil {
		return nil, err
	}
	b := &binaryBook{table: t}
	var err error
	if b.Book, err = xls.Open(file, size, t.charsetOfCodePage); err != nil {
		return nil, b.toProblem(err)
	}
	return b, nil
}

// toProblem converts an error of the xls package to a problem for the user.
func (b *binaryBook) toProblem(err error) error {
	switch {
	case errors.Is(err, xls.ErrDamaged):
		return errDamagedWorkbook.New()
	case errors.Is(err, xls.ErrEncrypted):
		return errEncrypted.New()
	case errors.Is(err, xls.ErrNotAWorkbook):
		return errNotATable.New()
	case errors.Is(err, xls.ErrTooLarge):
		return errWorkbookTooLarge.New()
	case errors.Is(err, xls.ErrUndecodable):
		return errWorkbookUndecodable.New(b.table.Encoding).At("encoding")
	}
	return err
}

func (b *binaryBook) sheets() []sheetInfo {
	infos := make([]sheetInfo, len(b.Sheets))
	for i, entry := range b.Sheets {
		infos[i] = sheetInfo{name: entry.Name, hidden: entry.Hidden}
	}
	return infos
}

func (b *binaryBook) openSheet(index int) (grid, error) {
	if !b.loaded {
		if err := b.load(); err != nil {
			return nil, b.toProblem(err)
		}
	}
	rows, err := b.OpenSheet(b.Sheets[index])
	return &binarySheet{binaryBook: b, rows: rows}, b.toProblem(err)
}

func (b *binaryBook) load() error {
	b.loaded = true
	for _, format := range b.Formats() {
		if format.Code != "" {
			if err := b.styles.defineFormat(format.ID, format.Code); err != nil {
				return err
			}
		}
		if err := b.styles.addStyle(format.ID); err != nil {
			return err
		}
	}
	return b.EachSharedText(func(text string) error { return b.strings.add([]byte(text)) })
}

func (b *binaryBook) Close() error { return b.strings.Close() }

type binarySheet struct {
	*binaryBook
	rows  *xls.Worksheet
	cells []storedCell
}

func (s *binarySheet) readLayout(into *layout) error {
	into.date1904, into.filtered = s.Date1904, s.rows.Filtered
	for _, merged := range s.rows.Merged {
		cells := area{top: int(merged.FirstRow) + 1, bottom: int(merged.LastRow) + 1, left: int(merged.FirstColumn), right: int(merged.LastColumn)}
		if err := into.addMerge(cells); err != nil {
			return err
		}
	}
	return nil
}

func (s *binarySheet) nextRow() (storedRow, error) {
	row, err := s.rows.Next()
	if err != nil {
		return storedRow{}, s.toProblem(err)
	}
	clear(s.cells)
	s.cells = s.cells[:0]
	size := 0
	for _, stored := range row.Cells {
		cell, err := s.convert(stored)
		if err != nil {
			return storedRow{}, err
		}
		size += len(cell.value)
		if size > maxRowBytes {
			return storedRow{}, errRowTooLong.New(row.Index+1, maxRowBytes>>20)
		}
		s.cells = append(s.cells, cell)
	}
	return storedRow{line: row.Index + 1, hidden: row.Hidden, outlined: row.Outlined, cells: s.cells}, nil
}

func (s *binarySheet) convert(stored xls.Cell) (cell storedCell, err error) {
	cell = storedCell{column: stored.Column, value: stored.Text, format: s.styles.formatOf(stored.Style)}
	switch {
	case stored.Kind == xls.Shared:
		cell.value, err = s.strings.at(stored.Shared)
	case stored.Kind == xls.Uncalculated:
		cell.kind = uncalculatedCell
	case math.IsNaN(stored.Number) || math.IsInf(stored.Number, 0):
		cell.value = "#NUM!"
	case stored.Kind == xls.Number:
		cell.kind, cell.value = numberCell, formatStoredNumber(stored.Number)
	}
	return cell, err
}

// formatStoredNumber formats a number as xlsx stores it: in plain digits, or with an exponent if it has more digits than a
// float keeps.
func formatStoredNumber(number float64) string {
	if math.Abs(number) >= 1e15 {
		return strconv.FormatFloat(number, 'E', -1, 64)
	}
	return strconv.FormatFloat(cmp.Or(number, 0), 'f', -1, 64) // Never -0.
}
