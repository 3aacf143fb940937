package sheet

import (
	"bytes"
	"errors"
	"io"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/xls"
)

// book is a workbook of any format. It returns cells as they are stored, and displayRows formats them as the sheet
// displays them.
type book interface {
	sheets() []sheetInfo
	// openSheet begins the sheet at an index of sheets. It may be called again, after which the earlier grid is not used.
	openSheet(index int) (grid, error)
	Close() error
}

type sheetInfo struct {
	name   string
	hidden bool
}

// grid is one sheet of a book.
type grid interface {
	// readLayout is called before the first row, and only for the sheet that is imported. It may go through the whole sheet.
	readLayout(into *layout) error
	// nextRow returns the rows from the top down, and then io.EOF. It may leave out empty ones, and reuse the slice of cells.
	nextRow() (storedRow, error)
}

type storedRow struct {
	// line counts from 1.
	line int
	// outlined is set for a row inside an outline group, which can be collapsed.
	hidden, outlined bool
	cells            []storedCell
	// fault says why the cells cannot be trusted, if they cannot.
	fault *problem.Problem
}

type cellKind uint8

const (
	textCell   cellKind = iota // Also TRUE, FALSE and errors such as #N/A.
	numberCell                 // Its value is spelled as strconv.ParseFloat reads it.
	uncalculatedCell
)

type storedCell struct {
	// column counts from 0.
	column int
	kind   cellKind
	value  string
	// format is nil for General.
	format *numberFormat
}

// openBook detects a workbook's format from its content. It returns a nil book for delimited text.
func (t *Table) openBook(file io.ReaderAt, size int64) (book, error) {
	magic := make([]byte, 8)
	if _, err := file.ReadAt(magic, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch {
	case bytes.HasPrefix(magic, []byte("PK\x03\x04")):
		return openXLSX(file, size)
	case xls.Is(magic):
		return t.openXLS(file, size)
	case bytes.HasPrefix(magic, []byte("%PDF")):
		return nil, errNotATable.New()
	}
	return t.openMarkup(file, size)
}
