package htmltable

import "slices"

// maxColumns is how many columns are tracked for merges. No caller accepts a wider table.
const maxColumns = 256

// Merge is a cell that spans others, with its last line and column included.
type Merge struct{ FirstLine, LastLine, FirstColumn, LastColumn int }

// placer assigns lines to rows and columns to cells. A cell moves right past the cells from above that span its row.
type placer struct {
	line, table int
	// spanning has the cells that reach into the next row, by column, and ended those that have yet to be reported.
	spanning, ended []Merge
}

func (p *placer) place(row Row) Row {
	if row.Table != p.table {
		p.endGroup()
	}
	p.line++
	p.table = row.Table
	above := p.spanning
	cells := row.Cells[:0]
	column := 0
	for _, cell := range row.Cells {
		for ; len(above) > 0 && above[0].FirstColumn <= column; above = above[1:] {
			column = max(column, above[0].LastColumn+1)
		}
		cell.Column = column
		if cell.Text != "" {
			cells = append(cells, cell)
		}
		column += cell.columns
		if len(above) > 0 { // A cell does not cover another.
			column = min(column, above[0].FirstColumn)
		}
		if cell.Column < maxColumns && (cell.rows > 1 || cell.columns > 1) {
			p.spanning = append(p.spanning, Merge{p.line, p.line + cell.rows - 1, cell.Column, min(column, maxColumns) - 1})
		}
	}
	p.endWhere(func(merge Merge) bool { return merge.LastLine == p.line })
	slices.SortFunc(p.spanning, func(a, b Merge) int { return a.FirstColumn - b.FirstColumn })
	row.Line, row.Cells, row.Merges = p.line, cells, p.ended
	p.ended = nil
	return row
}

func (p *placer) endGroup() { p.endWhere(func(Merge) bool { return true }) }

func (p *placer) endWhere(ends func(Merge) bool) {
	p.spanning = slices.DeleteFunc(p.spanning, func(merge Merge) bool {
		if !ends(merge) {
			return false
		}
		merge.LastLine = p.line
		p.ended = append(p.ended, merge)
		return true
	})
}

// end returns an empty row that reports the last merges.
func (p *placer) end() Row {
	p.endGroup()
	return p.place(Row{Table: p.table})
}
