package sheet

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// maxTitleRows is how many rows of titles and export details may precede the header.
const maxTitleRows = 50

var (
	totalLabel   = regexp.MustCompile(`^(?:\p{Han}{0,6}(?:[合总總小共累] *[计計]|汇总|总数)|共 *\d+ *[条人行位]|(?i:(?:grand |sub-? ?)?totals?|sum)\PL*$)`)
	summaryLabel = regexp.MustCompile(`^总\p{Han}{0,4}[单笔]数$`)
	ruledLine    = regexp.MustCompile("^[-=_+|:`~ ]{3,}$")
)

// findHeader reads the beginning of the source, fills Headers, Titles and Sample, and positions the table at its first
// row of data.
func (t *Table) findHeader() error {
	rows, err := readSample(t.source, sampleRows)
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		return errEmpty.New()
	}
	if header, first, last := t.landmarks.findHeader(rows); first >= 0 {
		t.Headers = header.Cells
		t.Titles = rows[:first]
		t.Skipped = first
		t.headerRows = rows[:last+1]
		rows = rows[last+1:]
		switch {
		case header.Fault == nil:
		case len(header.Cells) == 1 && len(rows) > 0 && slices.ContainsFunc(rows[0].Cells, t.landmarks.IsKey):
			t.Headers = []string{""} // A one-column list does not need its unreadable header.
		case header.Fault.Is(errUndecodable):
			return header.Fault
		default:
			return errInHeader.New(header.Line, header.Fault)
		}
		if len(rows) > 0 && t.landmarks.repeatsHeader(rows[0].Cells, t.Headers) {
			t.Skipped++
			rows = rows[1:]
		}
	}
	if err := t.setColumnCount(rows); err != nil {
		return err
	}
	t.lookahead = rows
	for _, row := range rows {
		if row.hidden && t.options.Hidden == SkipHidden {
			continue
		}
		row = t.fitToColumns(row)
		if row.Fault == nil && !t.isNonData(row) {
			t.Sample = append(t.Sample, row)
		}
	}
	return nil
}

// setColumnCount sizes Headers to the number of columns, of which the header may name only some.
func (t *Table) setColumnCount(rows []Row) error {
	width, used := len(t.Headers), len(trimEnd(t.Headers))
	for _, row := range rows {
		if t.separator == "" { // A workbook has no separators to shift its cells, so each belongs to a column.
			width = max(width, len(row.Cells))
		}
	}
	if t.Headers == nil && t.separator != "" {
		width, _ = commonWidth(rows)
		used = width
	}
	if used > MaxColumns {
		return errTooManyColumns.New(MaxColumns)
	}
	t.Headers = append(t.Headers, make([]string, width-len(t.Headers))...)
	t.Headers = withRejectHeaders(t.Headers[:min(width, MaxColumns)])
	return nil
}

// findHeader returns the header and the indexes of its first and last rows, which are -1 for a list with no header.
func (l Landmarks) findHeader(rows []Row) (header Row, first, last int) {
	if l.Report {
		return l.findReportHeader(rows)
	}
	return l.findListHeader(rows)
}

// repeatsHeader recognises the header given again in another language.
func (l Landmarks) repeatsHeader(cells, headers []string) bool {
	known := count(cells, l.IsHeader)
	return known > 0 && known >= count(headers, l.IsHeader) && !slices.ContainsFunc(cells, l.IsKey)
}

// isNonData reports whether a row is not data: a total, a ruled line such as -----, or a repeated title or header. In
// a report, totals are left for the caller to recognise.
func (t *Table) isNonData(row Row) bool {
	cells, first := row.Cells, row.firstOwnCell()
	if t.landmarks.Report {
		return t.isRepeatedHeader(cells) || ruledLine.MatchString(first) && !slices.ContainsFunc(cells, t.landmarks.isValue)
	}
	looksLikeNonData := t.isSummary(row, first) || t.isRepeatedHeader(cells) || slices.EqualFunc(trimEnd(cells), trimEnd(t.Headers), strings.EqualFold) ||
		!isDigit(first[0]) && (totalLabel.MatchString(first) || ruledLine.MatchString(first))
	return looksLikeNonData && !slices.ContainsFunc(cells, t.landmarks.IsKey)
}

// isSummary recognises the end of a payment service's bill: a row of labels such as 总交易单数, and then a row of their
// totals.
func (t *Table) isSummary(row Row, first string) bool {
	if strings.HasPrefix(first, "总") && summaryLabel.MatchString(first) {
		t.summaryLine = row.Line
		return true
	}
	return t.summaryLine > 0 && row.Line == t.summaryLine+1 && t.landmarks.isValue(first)
}

func isMostlyDigits(cell string) bool {
	characters := []rune(cell)
	return count(characters, unicode.IsDigit)*2 > len(characters)
}

// commonWidth returns the commonest number of cells, and how many rows have it.
func commonWidth(rows []Row) (width, times int) {
	seen := map[int]int{}
	for _, row := range rows {
		cells := len(row.Cells)
		seen[cells]++
		if seen[cells] > times {
			width, times = cells, seen[cells]
		}
	}
	return width, times
}

func count[T any](items []T, matches func(T) bool) (matched int) {
	for _, item := range items {
		if matches(item) {
			matched++
		}
	}
	return matched
}
