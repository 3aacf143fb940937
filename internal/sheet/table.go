// Package sheet reads and writes tables as spreadsheets save them: CSV, TSV and xlsx.
//
// Both directions stream, in memory that does not grow with the rows. A damaged row spoils only itself. What a file
// leaves ambiguous is settled by an option or refused with a problem that names the option.
package sheet

import (
	"cmp"
	"errors"
	"io"
	"slices"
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

// The layout of a table is judged by this much of its beginning.
const (
	sampleRows  = 1000
	sampleBytes = 1 << 20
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

// Landmarks are how the caller's kind of table is told from the titles and totals around it.
type Landmarks struct {
	// IsHeader reports whether a cell names a column that the caller knows.
	IsHeader func(cell string) bool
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

	options   Options
	landmarks Landmarks
	separator string // Empty in a workbook.
	// selfChecking is set for Unicode, where a row that decodes is sound even if another does not.
	selfChecking bool
	source       rowSource
	// book and shown are nil for delimited text.
	book  book
	shown *shownRows
	// top holds the titles and the header as they were written.
	top, ahead []Row
	rows       int
}

// Open finds the table in a file. The format is told from the content. The table must be closed.
func Open(file io.ReaderAt, size int64, options Options, landmarks Landmarks) (*Table, error) {
	if size > MaxFileBytes {
		return nil, ErrFileTooLarge.New(MaxFileBytes >> 20)
	}
	t := &Table{options: options, landmarks: landmarks}
	if err := t.open(file, size); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (t *Table) open(file io.ReaderAt, size int64) error {
	found, err := t.openBook(file, size)
	if err != nil {
		return err
	}
	if t.book = found; found == nil {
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
	if t != nil && t.shown != nil {
		_ = t.shown.layout.Close()
	}
}

// Scale returns the power of ten that a column's number format has divided its cells by, without showing a unit: 4 where
// 123400 is read as 12.34. It is 0 for any other column, and covers the Sample and the rows read so far.
func (t *Table) Scale(column int) int {
	if t.shown == nil {
		return 0
	}
	return t.shown.scales[column]
}

// Name returns a column's header on one line, or column_3 if the third column has none.
func (t *Table) Name(column int) string {
	return cmp.Or(strings.Join(strings.Fields(t.Headers[column]), " "), "column_"+strconv.Itoa(column+1))
}

// Next returns the next row of data, or io.EOF. A row with no fault has exactly one cell for each column.
func (t *Table) Next() (Row, error) {
	for {
		row, err := t.take()
		if err != nil {
			return Row{}, err
		}
		if row.Fault != nil && !t.selfChecking && row.Fault.Is(errUndecodable) {
			return Row{}, row.Fault
		}
		if row.Fault == nil && t.isFurniture(row.Cells) {
			t.Skipped++
			continue
		}
		if t.rows++; t.rows > MaxRows {
			return Row{}, errTooManyRows.New(MaxRows)
		}
		switch {
		case !row.hidden, t.options.Hidden == IncludeHidden:
			return t.fit(row), nil
		case t.options.Hidden != SkipHidden:
			return Row{}, t.askAboutHidden(row)
		}
		t.HiddenRows++
	}
}

func (t *Table) take() (Row, error) {
	if len(t.ahead) == 0 {
		return nextFilled(t.source)
	}
	row := t.ahead[0]
	t.ahead = t.ahead[1:]
	return row, nil
}

// fit refuses a row whose cells have slid past the last named column, as an unquoted separator makes them do.
func (t *Table) fit(row Row) Row {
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
	for len(row.Cells) < width {
		row.Cells = append(row.Cells, "")
	}
	return row
}

func nextFilled(source rowSource) (Row, error) {
	for {
		row, err := source.next()
		if err != nil || row.Fault != nil || slices.ContainsFunc(row.Cells, isFilled) {
			return row, err
		}
	}
}

// readSample returns the first rows that are not empty.
func readSample(source rowSource, most int) ([]Row, error) {
	var sample []Row
	for size := 0; len(sample) < most && size < sampleBytes; {
		row, err := nextFilled(source)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		sample = append(sample, row)
		for _, cell := range row.Cells {
			size += len(cell) + 1
		}
	}
	return sample, nil
}
