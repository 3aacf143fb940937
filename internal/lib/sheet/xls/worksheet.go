package xls

const maxMergedRanges = 200_000

// Range is a block of cells, counted from 0, with its last row and column included.
type Range struct{ FirstRow, LastRow, FirstColumn, LastColumn uint16 }

// Worksheet reads the rows of one sheet.
type Worksheet struct {
	Merged []Range
	// Filtered is set if a filter is in force.
	Filtered bool

	book *Book
	rows []rowExtent
	// calculated is false if the formulas' stored results are only placeholders.
	calculated bool
	batch
}

// rowExtent says between which offsets a row's records lie, and how many bytes they take up.
type rowExtent struct {
	start, end uint32
	bytes      int32
	// outlined is set for a row inside an outline group, which can be collapsed.
	hidden, outlined bool
}

// OpenSheet goes through a sheet once, since its merged ranges come after its cells, and its cells in any order.
func (b *Book) OpenSheet(sheet Sheet) (*Worksheet, error) {
	w := &Worksheet{book: b, calculated: b.calculated}
	r := readRecords(b.stream, sheet.start, sheet.end)
	r.next()
	if !isBOF(r.id) {
		r.fail(ErrDamaged)
	}
	for walk := (walker{recordReader: r}); walk.next() && r.id != recordEOF; {
		if walk.inRow {
			w.extendRow(walk.row, r)
		} else {
			w.readLayout(r)
		}
	}
	return w, r.err
}

func (w *Worksheet) row(index int) *rowExtent {
	if index >= len(w.rows) {
		w.rows = append(w.rows, make([]rowExtent, index+1-len(w.rows))...)
	}
	return &w.rows[index]
}

//nolint:gosec // A stream's size has 32 bits, and a record's 16.
func (w *Worksheet) extendRow(index int, r *recordReader) {
	row := w.row(index)
	if row.bytes == 0 {
		row.start = uint32(r.start)
	}
	row.end = uint32(r.end)
	row.bytes += int32(len(r.whole))
	if row.bytes > maxRowBytes {
		r.fail(ErrTooLarge)
	}
	if isFormula(r.id) && !w.calculated {
		r.skip(6) // The row, the column and the style.
		w.calculated = w.book.version == biff2 || !isPlaceholderResult(r.bits(8))
	}
}

func (w *Worksheet) readLayout(r *recordReader) {
	const outlineLevel, rowIsHidden = 0x07, 0x20
	switch r.id {
	case recordRow:
		row := w.row(r.number(2))
		r.skip(10)
		flags := r.number(1)
		row.hidden, row.outlined = flags&rowIsHidden != 0, flags&outlineLevel != 0
	case recordFilterMode, recordAutoFilter:
		w.Filtered = true
	case recordMergedCells:
		for count := r.number(2); count > 0 && r.more(); count-- {
			w.Merged = append(w.Merged, Range{r.word(), r.word(), r.word(), r.word()})
		}
		if len(w.Merged) > maxMergedRanges {
			r.fail(ErrTooLarge)
		}
	}
}

// walker goes through a sheet's records, passing over the charts in it, whose records look like cells.
type walker struct {
	*recordReader
	// inRow is set for a record that holds cells of row, or the rest of one.
	inRow bool
	row   int
	// afterFormula is set until the next cell, since other records may come between a formula and its text.
	afterFormula bool
}

func (w *walker) next() bool {
	for depth := 0; w.recordReader.next(); {
		switch {
		case isBOF(w.id):
			depth, w.inRow = depth+1, false
		case depth > 0 && w.id == recordEOF:
			depth--
		case depth == 0:
			w.classify()
			return w.err == nil
		}
	}
	return false
}

func (w *walker) classify() {
	switch {
	case isCell(w.id) && len(w.rest) < 2:
		w.fail(ErrDamaged)
	case isCell(w.id):
		w.inRow = true
		w.row = int(w.rest[0]) | int(w.rest[1])<<8
		w.afterFormula = isFormula(w.id)
	case w.id == recordString || w.id == recordString2:
		w.inRow, w.afterFormula = w.afterFormula, false
	case w.id != recordContinue:
		w.inRow = false
	}
}
