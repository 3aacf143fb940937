package sheet

// shownRows makes of a grid's stored cells what the sheet shows.
type shownRows struct {
	grid   grid
	layout layout
	mark   DecimalMark
	scales [MaxColumns + 1]int
	// total is the text so far. Cells that share one long string may hold far more than the workbook unpacks to.
	total int64
}

func (s *shownRows) next() (Row, error) {
	stored, err := s.grid.nextRow()
	if err != nil {
		return Row{}, err
	}
	// The rows of a folded group are the details of its total, which nobody meant to leave out.
	row := Row{Line: stored.line, hidden: stored.hidden && (s.layout.filtered || !stored.outlined)}
	size := 0
	for _, cell := range stored.cells {
		if cell.kind == uncalculatedCell {
			row.Fault = errUncalculated.New(cell.column + 1)
			continue
		}
		text := s.show(cell)
		if text == "" {
			continue
		}
		column := min(cell.column, MaxColumns) // One cell past the limit is enough to be refused for.
		row.Cells = append(row.Cells, make([]string, max(0, column+1-len(row.Cells)))...)
		row.Cells[column] = text
		size += len(text)
	}
	switch s.total += int64(size); {
	case s.total > maxUnpackedBytes:
		return Row{}, errWorkbookTooLarge.New()
	case size > maxRowBytes:
		return Row{}, errRowTooLong.New(row.Line, maxRowBytes>>20)
	}
	return row, nil
}

func (s *shownRows) show(cell storedCell) string {
	if cell.kind == numberCell {
		return s.showNumber(cell.value, cell.format)
	}
	return clean(cell.value)
}
