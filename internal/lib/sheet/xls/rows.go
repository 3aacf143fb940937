package xls

import (
	"bufio"
	"bytes"
	"io"
	"slices"
)

const (
	// maxRowBytes limits the records of one row, and batchBytes those of the rows that are loaded at once.
	maxRowBytes = 1 << 20
	batchBytes  = 4 << 20
	// maxReadBytes limits the total read, since a sheet that was written column by column is scanned once for each
	// batch.
	maxReadBytes = 2 << 30
	// A sheet has 256 columns, though some programs write more. A cell that is written twice counts twice.
	maxCellsInRow = 1 << 14
)

// Row is a row that has cells.
type Row struct {
	// Index is counted from 0.
	Index int
	// Outlined is set for a row inside an outline group, which can be collapsed.
	Hidden, Outlined bool
	// Cells lasts until the next row. It is in the order of the columns.
	Cells []Cell
}

// batch holds the records of the next rows, in the order of the rows.
type batch struct {
	gathered []byte
	ordered  *recordReader
	cells    []Cell
	// The rows from nextRow on are yet to be read, and those from endRow on yet to be gathered.
	nextRow, endRow int
	readBytes       int64
}

// Next returns the next row, or io.EOF.
func (w *Worksheet) Next() (Row, error) {
	for w.nextRow < len(w.rows) && w.rows[w.nextRow].bytes == 0 {
		w.nextRow++
	}
	if w.nextRow == len(w.rows) {
		return Row{}, io.EOF
	}
	if w.nextRow >= w.endRow {
		if err := w.loadBatch(); err != nil {
			return Row{}, err
		}
	}
	index, r := w.nextRow, w.ordered
	w.nextRow++
	w.cells = w.cells[:0]
	for end := r.end + int64(w.rows[index].bytes); r.end < end && r.next(); {
		w.cells = w.appendCells(w.cells, r)
		if len(w.cells) > maxCellsInRow {
			r.fail(ErrTooLarge)
		}
	}
	extent := w.rows[index]
	return Row{Index: index, Hidden: extent.hidden, Outlined: extent.outlined, Cells: sortCells(w.cells)}, r.err
}

// loadBatch copies the records of as many rows as fit a batch, each to its row's place.
func (w *Worksheet) loadBatch() error {
	from, to, size := int64(w.rows[w.nextRow].start), int64(0), 0
	var places []int
	for w.endRow = w.nextRow; w.endRow < len(w.rows) && size+int(w.rows[w.endRow].bytes) <= batchBytes; w.endRow++ {
		places = append(places, size)
		if row := w.rows[w.endRow]; row.bytes > 0 {
			from, to = min(from, int64(row.start)), max(to, int64(row.end))
			size += int(row.bytes)
		}
	}
	w.readBytes += to - from
	if w.readBytes > maxReadBytes {
		return ErrTooLarge
	}
	w.gathered = slices.Grow(w.gathered[:0], size)[:size]
	walk := walker{recordReader: readRecords(w.book.stream, from, to)}
	for walk.end < to && walk.next() {
		if walk.inRow && w.nextRow <= walk.row && walk.row < w.endRow {
			place := &places[walk.row-w.nextRow]
			*place += copy(w.gathered[*place:], walk.whole)
		}
	}
	w.ordered = &recordReader{source: bufio.NewReaderSize(bytes.NewReader(w.gathered), min(size, bufferBytes))}
	return walk.err
}

// sortCells sorts cells by column. Of those in the same column it keeps the last, as Excel does.
func sortCells(cells []Cell) []Cell {
	slices.SortStableFunc(cells, func(a, b Cell) int { return a.Column - b.Column })
	kept := cells[:0]
	for i, cell := range cells {
		if i+1 == len(cells) || cells[i+1].Column != cell.Column {
			kept = append(kept, cell)
		}
	}
	return kept
}
