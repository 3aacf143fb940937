// Package sheet reads CSV, TSV, xlsx, xls, HTML and XML tables as spreadsheets save them, and writes CSV and xlsx.
//
// Both directions stream, in memory that does not grow with the rows. A damaged row is rejected alone. What a file
// leaves ambiguous is decided by an option, or refused with a problem that names the option.
package sheet

import (
	"cmp"
	"io"
	"strconv"
	"strings"
)

// The limits of one file.
const (
	MaxFileBytes = 512 << 20
	MaxRows      = 5_000_000
	MaxColumns   = 200

	maxRowBytes      = 1 << 20
	maxUnpackedBytes = 2 << 30
)

// MaxMemory is the most memory that one open Table holds, whatever the file.
const MaxMemory = 32 << 20

// Options settle what a file leaves ambiguous. Each may be empty.
type Options struct {
	// Encoding is that of a text file. Without it, text that is not Unicode is in Legacy.
	Encoding    string
	Legacy      string
	Sheet       string
	DateOrder   DateOrder
	DecimalMark DecimalMark
	Hidden      HiddenRows
}

// Landmarks let the reader find the caller's table among the titles and totals around it.
type Landmarks struct {
	// IsHeader reports whether a cell names a column that the caller knows.
	IsHeader func(cell string) bool
	// IsGroup, which may be nil, reports whether a cell above several headers of a list changes what they mean.
	IsGroup func(cell string) bool
	// IsKey reports whether a cell holds what every row of data has, such as a phone number.
	IsKey func(cell string) bool
	// Report is set for a table that always has a header, which may be merged over two rows. Its totals and headings come
	// as rows, since only the caller can tell them from data.
	Report bool
}

// rowSource yields every row of a file, and then io.EOF.
type rowSource interface{ next() (Row, error) }

// Table is a file that is being read.
type Table struct {
	// Headers has one cell for each column, which is empty if the file does not name it.
	Headers []string
	// Sample holds the first rows below the header. Next returns them too.
	Sample []Row
	// Titles holds the rows above the header.
	Titles []Row
	// Encoding is what a text file is read as, and Sheet which sheet of a workbook is read.
	Encoding, Sheet string
	// Skipped counts the titles, totals and repeated headers so far.
	Skipped int
	// HiddenRows counts the rows that SkipHidden has left out so far.
	HiddenRows int

	file      io.ReaderAt
	size      int64
	options   Options
	landmarks Landmarks
	separator string // Empty in a workbook.
	// isUnicode is set for UTF-8 and UTF-16, where a row that decodes is correct even if another row does not.
	isUnicode bool
	source    rowSource
	// book and display are nil for delimited text.
	book     book
	display  *displayRows
	textRead int64
	// headerRows holds the titles and the header as they were written, and lookahead the sampled rows that Next has yet
	// to return.
	headerRows, lookahead []Row
	rows                  int
	// summaryLine is that of the last row of labels whose totals stand below them.
	summaryLine int
}

// Open finds the table in a file. The format is detected from the content. The table must be closed.
func Open(file io.ReaderAt, size int64, options Options, landmarks Landmarks) (*Table, error) {
	if size > MaxFileBytes {
		return nil, ErrFileTooLarge.New(MaxFileBytes >> 20)
	}
	t := &Table{file: file, size: size, options: options, landmarks: landmarks}
	if err := t.open(file, size); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Reopen returns another table of the same file, at its first row. It must be closed too.
func (t *Table) Reopen() (*Table, error) { return Open(t.file, t.size, t.options, t.landmarks) }

func (t *Table) open(file io.ReaderAt, size int64) error {
	found, err := t.openBook(file, size)
	if err != nil {
		return err
	}
	t.book = found
	if found == nil {
		err = t.openText(file, size)
	} else {
		err = t.openChosenSheet()
	}
	if err != nil {
		return err
	}
	return t.findHeader()
}

// Close removes the table's scratch files. They were only read from, so nothing is lost if that fails. A nil table has none.
func (t *Table) Close() {
	if t != nil && t.book != nil {
		_ = t.book.Close()
	}
	if t != nil && t.display != nil {
		_ = t.display.layout.Close()
	}
}

// Name returns a column's header on one line, or column_3 if the third column has none.
func (t *Table) Name(column int) string {
	return cmp.Or(strings.Join(strings.Fields(t.Headers[column]), " "), "column_"+strconv.Itoa(column+1))
}

// Next returns the next row of data, or io.EOF. A row with no fault has exactly one cell for each column.
func (t *Table) Next() (Row, error) {
	for {
		row, err := t.nextRaw()
		if err != nil {
			return Row{}, err
		}
		if row.Fault != nil && !t.isUnicode && row.Fault.Is(errUndecodable) {
			return Row{}, row.Fault
		}
		if row.Fault == nil && t.isNonData(row) {
			t.Skipped++
			continue
		}
		t.rows++
		if t.rows > MaxRows {
			return Row{}, errTooManyRows.New(MaxRows)
		}
		switch {
		case !row.hidden, t.options.Hidden == IncludeHidden:
			return t.fitToColumns(row), nil
		case t.options.Hidden != SkipHidden:
			return Row{}, t.hiddenRowsError(row)
		}
		t.HiddenRows++
	}
}

func (t *Table) nextRaw() (Row, error) {
	if len(t.lookahead) == 0 {
		return nextFilled(t.source)
	}
	row := t.lookahead[0]
	t.lookahead = t.lookahead[1:]
	return row, nil
}

// fitToColumns pads or trims a row to the table's width. It sets a fault if the row is too wide and has values past the last
// named column, as an unquoted separator causes.
func (t *Table) fitToColumns(row Row) Row {
	width := len(t.Headers)
	if len(row.Cells) > width {
		named := len(trimEnd(t.Headers))
		if named == 0 {
			named = width
		}
		if row.Fault == nil && len(trimEnd(row.Cells)) > named {
			row.Fault = errTooManyCells.New(len(row.Cells), width)
		}
		if row.Fault == nil {
			row.Cells = row.Cells[:width]
		}
	}
	row.Cells = append(row.Cells, make([]string, max(0, width-len(row.Cells)))...)
	return row
}
