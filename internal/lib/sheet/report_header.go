package sheet

import (
	"regexp"
	"slices"
	"strings"
)

// labelled matches a detail such as "Date: May", and not a header such as "Time (h:mm)".
var labelled = regexp.MustCompile(`^[^(（\[]*[:：]`)

// findReportHeader returns the header of a report and the indexes of its first and last rows. It takes the row with the
// most known headers, and then a pair of rows if joining them gives more, as 已收 above 金额 does.
func (l Landmarks) findReportHeader(rows []Row) (header Row, first, last int) {
	top := rows[:min(len(rows), maxTitleRows)]
	bestScore := -MaxColumns
	for i, row := range top {
		score := count(row.Cells, l.IsHeader)*MaxColumns + count(row.Cells, isFilled) - 2*count(row.Cells, l.isValue)
		if score > bestScore {
			header, bestScore = row, score
			first, last = i, i
		}
	}
	single, known := first, count(header.Cells, l.IsHeader)
	for i := 1; i < len(top); i++ {
		merged, spansRows := l.mergeHeaders(top[i-1], top[i])
		more := count(merged, l.IsHeader)
		completes := spansRows && first == last && (i == single || i-1 == single) && slices.ContainsFunc(top[i].Cells, l.IsHeader)
		if more > known || more == known && completes {
			header = Row{Line: top[i-1].Line, Cells: merged}
			first, last = i-1, i
			known = more
		}
	}
	return header, first, last
}

func (l Landmarks) isValue(cell string) bool {
	_, isNumber := Number(cell, Point)
	return isNumber || l.IsKey(cell)
}

// mergeHeaders joins two rows into one header, with a line break between a group's name and a column's: 已收 above 金额 and
// 日期 gives "已收\n金额" and "已收\n日期". A merged cell may have its text in its first cell or in all of them. spansRows
// reports that some cell spans both rows. It returns nil if the rows are not of that shape.
func (l Landmarks) mergeHeaders(upper, lower Row) (merged []string, spansRows bool) {
	// If a cell is merged over both rows, they belong together even if a cell looks like a label.
	joined := lower.hasRepeats()
	isDetail := func(cell string) bool { return l.isValue(cell) || !joined && labelled.MatchString(cell) }
	// One cell alone is a title, unless it is a group that begins further in.
	start := slices.IndexFunc(upper.Cells, isFilled)
	hasGroups := count(upper.Cells, isFilled) > 1 || start > 0 && l.isGroupAt(upper, start)
	if !hasGroups || count(lower.Cells, isFilled) < 2 {
		return nil, false
	}
	for _, row := range []Row{upper, lower} {
		if row.Fault != nil || slices.ContainsFunc(row.Cells, isDetail) {
			return nil, false
		}
	}
	width := max(len(upper.Cells), len(lower.Cells))
	merged = make([]string, width)
	groups, names := append(slices.Clone(upper.Cells), merged...), append(slices.Clone(lower.Cells), merged...)
	group, wide := "", false
	for at := range merged {
		switch name := names[at]; {
		case name == "" || name == groups[at]:
			merged[at] = groups[at]
			group = ""
			spansRows = spansRows || groups[at] != ""
		case groups[at] == "" || groups[at] == group:
			merged[at] = strings.TrimSpace(group + "\n" + name)
			wide = wide || group != ""
		default:
			group = groups[at]
			merged[at] = group + "\n" + name
		}
	}
	if !wide && !joined {
		return nil, false
	}
	return merged, spansRows
}

// isRepeatedHeader recognises a title or the header on a later page of a report.
func (t *Table) isRepeatedHeader(cells []string) bool {
	cells = trimEnd(cells)
	return slices.ContainsFunc(t.headerRows, func(row Row) bool { return slices.EqualFunc(cells, trimEnd(row.Cells), strings.EqualFold) })
}

// IsDate reports whether a cell is written as a date, in any order. A serial number is not.
func IsDate(cell string) bool {
	_, ok := splitDate(cell)
	return ok
}

// CurrencySign returns the sign or code that a number is written with, if any.
func CurrencySign(cell string) string { return splitNumeral(cell).currency }
