package sheet

import (
	"slices"
	"strings"
)

// findListHeader returns the header of a list, and the rows that it takes up: one, or two where a cell spans both or
// the groups tell whose the columns are. Any other row of group names is only a title. It returns -1 for a bare list.
func (l Landmarks) findListHeader(rows []Row) (header Row, first, last int) {
	best := l.headerAmong(rows)
	if best < 0 {
		return Row{}, -1, -1
	}
	for upper := max(best-1, 0); upper <= best && upper+1 < len(rows); upper++ {
		merged, tall := l.mergeHeaders(rows[upper], rows[upper+1])
		needsGroups := merged != nil && upper < best && l.needsGroups(rows[upper], rows[best])
		if needsGroups || tall && l.isOneHeader(rows[upper], rows[upper+1], rows[upper+2:]) {
			return Row{Line: rows[upper].Line, Cells: merged}, upper, upper + 1
		}
	}
	return rows[best], best, best
}

// needsGroups reports whether a header would be misread without the row above it.
func (l Landmarks) needsGroups(upper, header Row) bool {
	for column, name := range header.Cells {
		if l.IsHeader(name) && slices.Contains(header.Cells[:column], name) || l.isGroupAt(upper, column) {
			return true
		}
	}
	return false
}

// isGroupAt leaves out a label with its value beside it, such as "Store" and "East".
func (l Landmarks) isGroupAt(row Row, column int) bool {
	if l.IsGroup == nil || column >= len(row.Cells) || !l.IsGroup(row.Cells[column]) {
		return false
	}
	return column+1 == len(row.Cells) || row.Cells[column+1] == "" || row.Cells[column+1] == row.Cells[column]
}

// isOneHeader tells a merged header from a title over a header, and from a header over a row that lacks its key.
func (l Landmarks) isOneHeader(upper, lower Row, data []Row) bool {
	isFilledAt := func(column int) func(Row) bool {
		return func(row Row) bool { return column < len(row.Cells) && row.Cells[column] != "" }
	}
	spansBoth := lower.hasRepeats()
	for column, group := range upper.Cells {
		switch {
		case group == "":
		case !isFilledAt(column)(lower) || lower.Cells[column] == group:
			spansBoth = spansBoth || slices.ContainsFunc(data, isFilledAt(column))
		case l.isGroupAt(upper, column) && isFilledAt(column+1)(lower):
		case l.IsHeader(group) && !slices.ContainsFunc(lower.Cells, l.IsHeader):
			return false
		}
	}
	return spansBoth
}

// OwnName is Name without the group that a column has in a header of two rows.
func (t *Table) OwnName(column int) string {
	if isTwoRows := len(t.top) == len(t.Titles)+2; isTwoRows {
		if lower := t.top[len(t.top)-1].Cells; column < len(lower) && lower[column] != "" {
			return strings.Join(strings.Fields(lower[column]), " ")
		}
	}
	return t.Name(column)
}

// headerAmong returns the index of the header, or -1 for a bare list.
func (l Landmarks) headerAmong(rows []Row) int {
	firstData := slices.IndexFunc(rows, func(row Row) bool {
		return slices.ContainsFunc(row.Cells, l.IsKey) && !slices.ContainsFunc(row.Cells, l.IsHeader)
	})
	above, keyColumn := rows, -1
	if firstData >= 0 {
		above, keyColumn = rows[:firstData], slices.IndexFunc(rows[firstData].Cells, l.IsKey)
	}
	best, bestScore := -1, 0
	for i, row := range above[:min(len(above), mostTitleRows)] {
		known := count(row.Cells, l.IsHeader)
		// A row with digits where the keys are is data with a damaged key.
		damaged := known == 0 && keyColumn >= 0 && keyColumn < len(row.Cells) && isMostlyDigits(row.Cells[keyColumn])
		if damaged || slices.ContainsFunc(row.Cells, l.IsKey) {
			continue
		}
		// Export details such as "Name: May list" and a row of group names use known words too, but fill fewer cells.
		score := known + count(row.Cells, isFilled) - count(row.Cells, isMostlyDigits)
		if known > 0 {
			score += MaxColumns
		}
		if score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}
