// Package sheet reads and writes tables as spreadsheets save them: CSV, TSV and xlsx.
//
// Both directions stream, in memory that does not grow with the rows. A damaged row spoils only itself. What a file
// leaves ambiguous is settled by an option or refused with a problem that names the option.
package sheet

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/problem"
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

// Options settle what a file leaves ambiguous. Each may be empty.
type Options struct {
	Encoding    string
	Sheet       string
	DateOrder   DateOrder
	DecimalMark DecimalMark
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

// Row is one row, with its cells trimmed.
type Row struct {
	// Line is where the row begins, counted from 1 as an editor or a spreadsheet shows it.
	Line  int
	Cells []string
	// Fault says why the cells cannot be trusted, if they cannot.
	Fault *problem.Problem
}

// RejectedRow is a row that an import left out, with the reason in every language.
type RejectedRow struct {
	Line   int              `json:"line"`
	Reason *problem.Problem `json:"reason"`
	Cells  []string         `json:"cells"`
}

// Malformed reports whether the row was rejected before any of its cells was understood.
func (r RejectedRow) Malformed() bool {
	return errors.Is(r.Reason, errUnclosedQuote) || errors.Is(r.Reason, errTooManyCells) || errors.Is(r.Reason, errUncalculated)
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

	options   Options
	landmarks Landmarks
	separator string // Empty in a workbook.
	// selfChecking is set for Unicode, where a row that decodes is sound even if another does not.
	selfChecking bool
	source       rowSource
	// top holds the titles and the header as they were written.
	top, ahead []Row
	rows       int
}

// Open finds the table in a file. The format is told from the content.
func Open(file io.ReaderAt, size int64, options Options, landmarks Landmarks) (*Table, error) {
	if size > MaxFileBytes {
		return nil, ErrFileTooLarge.New(MaxFileBytes >> 20)
	}
	magic := make([]byte, 8)
	if _, err := file.ReadAt(magic, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	t := &Table{options: options, landmarks: landmarks}
	open := t.openText
	switch {
	case bytes.HasPrefix(magic, []byte("PK\x03\x04")):
		open = t.openWorkbook
	case bytes.HasPrefix(magic, []byte("\xd0\xcf\x11\xe0")): // The container of both .xls and encrypted workbooks.
		return nil, errOldOrEncrypted.New()
	case bytes.HasPrefix(magic, []byte("%PDF")):
		return nil, errNotATable.New()
	}
	if err := open(file, size); err != nil {
		return nil, err
	}
	if err := t.findHeader(); err != nil {
		return nil, err
	}
	return t, nil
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
		return t.fit(row), nil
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
