package htmltable

import (
	"cmp"
	"strings"
)

// table is an open table element. A table inside a cell is either part of that cell's text, or the real table of a page
// that uses tables for layout. It is taken for real once it has a second filled cell, unless it is inside a row of
// data.
type table struct {
	number int
	// isReal is set once the table is known to be real. Until then, pendingText has the text of its only filled cell.
	isReal      bool
	pendingText string
	// inDataRow is set for a table inside a row of data, which stays a part of its cell however much it holds.
	inDataRow bool
	// lastFilled is how many cells were filled in its last row that had any.
	lastFilled int

	inRow, hidden bool
	cells         []Cell
	rowBytes      int

	inCell bool
	cell   attributes
	text   []byte
}

func (r *Reader) innermost() *table { return r.open[len(r.open)-1] }

func (r *Reader) startTable() {
	if len(r.open) > 0 && !r.innermost().inCell { // The table before it was left open.
		r.endTable()
	}
	r.tables++
	t := &table{number: r.tables, isReal: len(r.open) == 0}
	if !t.isReal {
		outer := r.innermost()
		t.inDataRow = outer.inDataRow || outer.lastFilled > 2 || outer.lastFilled == 2 && len(filled(outer.cells)) > 0
	}
	r.open = append(r.open, t)
	r.skippedTag = ""
}

func (r *Reader) endTable() {
	if len(r.open) == 0 {
		return
	}
	r.endRow()
	t := r.innermost()
	r.open = r.open[:len(r.open)-1]
	r.openBytes -= len(t.pendingText)
	r.addText(asLine(t.pendingText))
}

func (r *Reader) endTables() {
	for len(r.open) > 0 {
		r.endTable()
	}
}

// endGroup ends a table's head, body or foot, which no cell reaches out of.
func (r *Reader) endGroup() {
	r.endRow()
	if len(r.open) > 0 && r.innermost().isReal {
		r.placer.endGroup()
	}
}

func (r *Reader) startRow(row attributes) {
	if len(r.open) == 0 {
		r.startTable()
	}
	r.endRow()
	t := r.innermost()
	t.inRow, t.hidden = true, row.style.hidden
}

func (r *Reader) endRow() {
	if len(r.open) == 0 || !r.innermost().inRow {
		return
	}
	r.endCell()
	t := r.innermost()
	cells, texts := t.cells, filled(t.cells)
	r.openBytes -= t.rowBytes
	t.inRow = false
	t.cells, t.rowBytes = make([]Cell, 0, len(cells)), 0
	t.lastFilled = cmp.Or(len(texts), t.lastFilled)
	switch {
	case t.isReal:
	case t.inDataRow:
		r.addTextTo(r.open[len(r.open)-2], asLine(strings.Join(texts, " ")))
		return
	case len(texts) == 0:
		return
	case len(texts) == 1 && t.pendingText == "":
		t.pendingText = texts[0]
		r.openBytes += len(t.pendingText)
		return
	default:
		r.promoteInnermost()
	}
	r.emit(Row{Table: t.number, Cells: cells, Hidden: t.hidden})
}

// promoteInnermost marks the innermost table as real. The rows around it are then page layout, and their text is emitted as
// titles.
func (r *Reader) promoteInnermost() {
	for _, t := range r.open {
		if t.pendingText != "" {
			r.emit(Row{Table: t.number, Cells: []Cell{{Text: t.pendingText, columns: 1, rows: 1}}})
		}
		for _, text := range append(filled(t.cells), string(t.text)) {
			r.addLoose([]byte("\n" + text))
		}
		r.openBytes -= t.rowBytes + len(t.pendingText)
		*t = table{number: t.number, isReal: true, inRow: t.inRow, inCell: t.inCell, lastFilled: t.lastFilled, cell: attributes{columns: 1, rows: 1}}
	}
}

func (r *Reader) startCell(cell attributes) {
	if len(r.open) == 0 || !r.innermost().inRow {
		r.startRow(attributes{})
	}
	r.endCell()
	t := r.innermost()
	t.inCell, t.cell = true, cell
	r.grow(t, cellBytes+len(cell.number)+len(cell.text)+len(cell.style.format))
}

func (r *Reader) endCell() {
	r.skippedTag = ""
	r.hidden.depth = 0
	if len(r.open) == 0 || !r.innermost().inCell {
		return
	}
	t := r.innermost()
	text := strings.TrimSpace(cmp.Or(t.cell.text, string(t.text)))
	t.cells = append(t.cells, Cell{Text: text, Number: t.cell.number, Format: t.cell.style.format, columns: t.cell.columns, rows: t.cell.rows})
	t.inCell, t.text = false, t.text[:0]
}

func (r *Reader) grow(t *table, size int) {
	t.rowBytes += size
	r.openBytes += size
}

func filled(cells []Cell) (texts []string) {
	for _, cell := range cells {
		if cell.Text != "" {
			texts = append(texts, cell.Text)
		}
	}
	return texts
}
