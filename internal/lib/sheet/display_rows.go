package sheet

import "slices"

// displayRows converts a grid's stored cells to the text that the sheet displays.
type displayRows struct {
	grid       grid
	layout     layout
	mark       DecimalMark
	skipHidden bool
	// merged holds the merged cells that reach down to the row at hand.
	merged  []mergedCell
	columns [MaxColumns + 1]columnFormat
	// total is the text read from all sheets. Cells that share one long string may hold far more than the workbook unpacks to.
	total *int64
}

type mergedCell struct {
	area
	text string
	// emitted is set once the cell has appeared in a row that is not skipped.
	emitted bool
}

func (t *Table) newDisplayRows(cells grid) *displayRows {
	return &displayRows{grid: cells, mark: t.options.DecimalMark, skipHidden: t.options.Hidden == SkipHidden, total: &t.textRead}
}

func (s *displayRows) next() (Row, error) {
	stored, err := s.grid.nextRow()
	if err != nil {
		return Row{}, err
	}
	// The rows of a collapsed outline group are the details of its total, so they do not count as hidden unless a
	// filter is on.
	row := Row{Line: stored.line, Fault: stored.fault, hidden: stored.hidden && (s.layout.filtered || !stored.outlined)}
	if len(stored.cells) > 0 {
		row.Cells = make([]string, 0, min(stored.cells[len(stored.cells)-1].column, MaxColumns)+1)
	}
	read := 0
	for _, cell := range stored.cells {
		s.putCell(cell, &row)
		read += len(cell.value)
	}
	if err := s.applyMerges(&row); err != nil {
		return Row{}, err
	}
	size := 0
	for _, text := range row.Cells {
		size += len(text)
	}
	*s.total += int64(max(read, size))
	switch {
	case *s.total > maxUnpackedBytes:
		return Row{}, errWorkbookTooLarge.New()
	case size > maxRowBytes:
		return Row{}, errRowTooLong.New(row.Line, maxRowBytes>>20)
	}
	return row, nil
}

func (s *displayRows) putCell(cell storedCell, row *Row) {
	column := min(cell.column, MaxColumns) // One cell past the limit is enough to get the file refused.
	switch cell.kind {
	case uncalculatedCell:
		row.Fault = errUncalculated.New(cell.column + 1)
	case numberCell:
		row.put(column, s.formatNumber(cell.value, cell.format, &s.columns[column]))
	case textCell:
		row.put(column, clean(cell.value))
		if cell.format != nil && cell.format.text {
			row.text.add(column)
		}
	}
}

// applyMerges copies a merged cell's text into each row that it covers, in its first column only. A row with no cells
// of its own stays empty, since it is only the lower half of a tall row.
func (s *displayRows) applyMerges(row *Row) error {
	s.merged = slices.DeleteFunc(s.merged, func(m mergedCell) bool { return m.bottom < row.Line })
	var taken columnSet
	for _, m := range s.merged {
		m.clearCovered(row, &taken)
	}
	err := s.layout.merges.popThrough(row.Line, func(a area) {
		if a.top == row.Line && a.left < len(row.Cells) && row.Cells[a.left] != "" && !taken.has(a.left) {
			m := mergedCell{area: a, text: row.Cells[a.left]}
			m.clearCovered(row, &taken)
			row.Cells[a.left] = m.text
			s.merged = append(s.merged, m)
		}
	})
	row.Cells = trimEnd(row.Cells)
	if len(row.Cells) == 0 {
		return err
	}
	for i := range s.merged {
		m := &s.merged[i]
		row.put(m.left, m.text)
		if m.emitted {
			row.repeated.add(m.left)
		}
		m.emitted = m.emitted || !row.hidden || !s.skipHidden
	}
	return err
}

// clearCovered empties the cells under a merged one, where some programs leave values that the sheet does not show.
func (m mergedCell) clearCovered(row *Row, taken *columnSet) {
	taken.add(m.left)
	if m.left < len(row.Cells) {
		clear(row.Cells[m.left:min(m.right+1, len(row.Cells))])
	}
}
