package sheet

import (
	"slices"
	"strings"
)

// findListHeader returns the header of a list and the indexes of its first and last rows, which are -1 if there is no
// header. The header takes two rows if a cell spans both, or if the upper row says whose the columns are, as 推荐人 does
// above 姓名 and 手机. Any other row of group names is treated as a title.
func (l Landmarks) findListHeader(rows []Row) (header Row, first, last int) {
	best := l.bestHeaderRow(rows)
	if best < 0 {
		return Row{}, -1, -1
	}
	for upper := max(best-1, 0); upper <= best && upper+1 < len(rows); upper++ {
		merged, spansRows := l.mergeHeaders(rows[upper], rows[upper+1])
		needsGroups := merged != nil && upper < best && l.needsGroups(rows[upper], rows[best])
		if needsGroups || spansRows && l.isTwoRowHeader(rows[upper], rows[upper+1], rows[upper+2:]) {
			return Row{Line: rows[upper].Line, Cells: merged}, upper, upper + 1
		}
	}
	return rows[best], best, best
}

// needsGroups reports whether a header would be misread without the row above it: it repeats a name, or lies under a
// group that changes its meaning.
func (l Landmarks) needsGroups(upper, header Row) bool {
	for column, name := range header.Cells {
		if l.IsHeader(name) && slices.Contains(header.Cells[:column], name) || l.isGroupAt(upper, column) {
			return true
		}
	}
	return false
}

// isGroupAt reports whether a cell names a group of columns. A label with its value beside it, such as "Store" and
// "East", does not.
func (l Landmarks) isGroupAt(row Row, column int) bool {
	if l.IsGroup == nil || column >= len(row.Cells) || !l.IsGroup(row.Cells[column]) {
		return false
	}
	return column+1 == len(row.Cells) || row.Cells[column+1] == "" || row.Cells[column+1] == row.Cells[column]
}

// isTwoRowHeader reports whether two rows form one header. They do not if they are a title over a header, or a header over
// a row of data that lacks its key.
func (l Landmarks) isTwoRowHeader(upper, lower Row, data []Row) bool {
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
	if isTwoRows := len(t.headerRows) == len(t.Titles)+2; isTwoRows {
		if lower := t.headerRows[len(t.headerRows)-1].Cells; column < len(lower) && lower[column] != "" {
			return strings.Join(strings.Fields(lower[column]), " ")
		}
	}
	return t.Name(column)
}

// bestHeaderRow returns the index of the row above the data that is most like a header, or -1 if there is none.
func (l Landmarks) bestHeaderRow(rows []Row) int {
	firstData := slices.IndexFunc(rows, func(row Row) bool {
		return slices.ContainsFunc(row.Cells, l.IsKey) && !slices.ContainsFunc(row.Cells, l.IsHeader)
	})
	above, keyColumn := rows, -1
	if firstData >= 0 {
		above, keyColumn = rows[:firstData], slices.IndexFunc(rows[firstData].Cells, l.IsKey)
	}
	best, bestScore := -1, 0
	for i, row := range above[:min(len(above), maxTitleRows)] {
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
