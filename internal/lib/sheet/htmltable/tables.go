package htmltable

import (
	"cmp"
	"strings"
)

// table is a table that has begun. One inside a cell is either a part of that cell's text, or the real table on a
// page that is laid out with tables.
type table struct {
	number int
	// ownRows is set once it is known to be a real table. Until then held has the text of its only filled cell.
	ownRows bool
	held    string
	// inData is set for a table inside a row of data, which stays a part of its cell however much it holds.
	inData bool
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
	t := &table{number: r.tables, ownRows: len(r.open) == 0}
	if !t.ownRows {
		outer := r.innermost()
		t.inData = outer.inData || outer.lastFilled > 2 || outer.lastFilled == 2 && len(filled(outer.cells)) > 0
	}
	r.open, r.hiding = append(r.open, t), ""
}

func (r *Reader) endTable() {
	if len(r.open) == 0 {
		return
	}
	r.endRow()
	t := r.innermost()
	r.open, r.openBytes = r.open[:len(r.open)-1], r.openBytes-len(t.held)
	r.addText(asLine(t.held))
}

func (r *Reader) endTables() {
	for len(r.open) > 0 {
		r.endTable()
	}
}

// endGroup ends a table's head, body or foot, which no cell reaches out of.
func (r *Reader) endGroup() {
	if r.endRow(); len(r.open) > 0 && r.innermost().ownRows {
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
	t.inRow, t.cells, t.rowBytes = false, make([]Cell, 0, len(cells)), 0
	t.lastFilled = cmp.Or(len(texts), t.lastFilled)
	switch {
	case t.ownRows:
	case t.inData:
		r.addTextTo(r.open[len(r.open)-2], asLine(strings.Join(texts, " ")))
		return
	case len(texts) == 0:
		return
	case len(texts) == 1 && t.held == "":
		t.held, r.openBytes = texts[0], r.openBytes+len(texts[0])
		return
	default:
		r.makeReal()
	}
	r.emit(Row{Table: t.number, Cells: cells, Hidden: t.hidden})
}

// makeReal takes the innermost table for a real one, and so the rows around it for the page's layout.
func (r *Reader) makeReal() {
	for _, t := range r.open {
		if t.held != "" {
			r.emit(Row{Table: t.number, Cells: []Cell{{Text: t.held, columns: 1, rows: 1}}})
		}
		for _, text := range append(filled(t.cells), string(t.text)) {
			r.addLoose([]byte("\n" + text))
		}
		r.openBytes -= t.rowBytes + len(t.held)
		*t = table{number: t.number, ownRows: true, inRow: t.inRow, inCell: t.inCell, lastFilled: t.lastFilled, cell: attributes{columns: 1, rows: 1}}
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
	if r.hiding, r.unseen.depth = "", 0; len(r.open) == 0 || !r.innermost().inCell {
		return
	}
	t := r.innermost()
	text := strings.TrimSpace(cmp.Or(t.cell.text, string(t.text)))
	t.cells = append(t.cells, Cell{Text: text, Number: t.cell.number, Format: t.cell.style.format, columns: t.cell.columns, rows: t.cell.rows})
	t.inCell, t.text = false, t.text[:0]
}

func (r *Reader) grow(t *table, size int) {
	t.rowBytes, r.openBytes = t.rowBytes+size, r.openBytes+size
}

func filled(cells []Cell) (texts []string) {
	for _, cell := range cells {
		if cell.Text != "" {
			texts = append(texts, cell.Text)
		}
	}
	return texts
}
