package imports

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
)

const (
	// maxTotalRows limits the consecutive total rows that are kept. It leaves room for one in each currency.
	maxTotalRows     = 20
	maxSubtotalCells = 60_000
)

var (
	subtotalLabel = regexp.MustCompile(`(?i)小\pZ*[计計]|本[页頁月日]|^sub-? ?total|^total for |^page total`)
	// otherTotalLabel matches rows such as 本年累计 and averages, which are not sums of the rows above them.
	otherTotalLabel = regexp.MustCompile(`(?i)[年月期季度史]\pZ*累\pZ*[计計]|平均|percent|average`)
	// A running total that names no period should end as the sum of the file.
	runningLabel = regexp.MustCompile(`累\pZ*[计計]`)
	periodLabel  = regexp.MustCompile(`本[月日]`)
)

// totalRows gathers a file's own totals as it is read.
type totalRows struct {
	columns
	// leading has those above the first row of data, and trailing those below the latest.
	leading, trailing []sheet.Row
	// groups counts the runs of data that end in a total, and subtotals has the amounts of the first total below each.
	groups    int
	subtotals [][]string
	// firstLabel is that of the first of them.
	firstLabel string

	// running is the 累计 below the latest row of data.
	running *sheet.Row
	// above and below have the rows of totals in words, and between is set if one stood among the data.
	above, below [][]writtenTotal
	between      bool

	hasData bool
	// customer is the customer of the current run of data rows. mixed is set once a run has had two customers.
	customer string
	mixed    bool
}

func newTotalRows(table *sheet.Table, c columns) *totalRows {
	t := &totalRows{columns: c}
	for _, title := range table.Titles {
		t.addWritten(title)
	}
	return t
}

func labelOf(row sheet.Row) string {
	if at := slices.IndexFunc(row.Cells, isText); at >= 0 {
		return row.Cells[at]
	}
	return ""
}

func (t *totalRows) addData(row sheet.Row) {
	name := t.cell(row.Cells, customerField)
	if t.hasData && t.trailing == nil && name != t.customer {
		t.mixed = true
	}
	t.hasData = true
	t.customer = name
	t.between = t.between || t.below != nil
	t.trailing, t.running, t.below = nil, nil, nil
}

// addNonData records a total or a heading.
func (t *totalRows) addNonData(kind rowKind, row sheet.Row) {
	isFigure := func(at int) bool {
		_, ok := approxAbs(row.Cells[at])
		return ok && hasDigit(row.Cells[at])
	}
	if kind == totalRow && slices.ContainsFunc(t.all(moneyFields...), isFigure) {
		t.addTotal(row)
	} else {
		t.addWritten(row)
	}
}

func (t *totalRows) addWritten(row sheet.Row) {
	switch found := parseWrittenTotals(row.Cells); {
	case found == nil, len(t.above)+len(t.below) >= maxTotalRows:
	case t.hasData:
		t.below = append(t.below, found)
	default:
		t.above = append(t.above, found)
	}
}

// writtenTotals returns the totals written in text that cover the whole file. If groups have such totals, the first below the
// data belongs to the last group and is left out.
func (t *totalRows) writtenTotals() []writtenTotal {
	if t.between {
		return slices.Concat(t.below[min(1, len(t.below)):]...)
	}
	return slices.Concat(slices.Concat(t.above, t.below)...)
}

func (t *totalRows) addTotal(row sheet.Row) {
	row.Cells = xslices.Map(row.Cells, func(cell string) string { return fmt.Sprintf("%.65s", cell) }) // No amount is as long.
	figures := make([]string, 0, len(moneyFields))
	for _, at := range t.all(moneyFields...) {
		figures = append(figures, row.Cells[at])
	}
	isOther := otherTotalLabel.MatchString(labelOf(row))
	isRunning := !isOther && runningLabel.MatchString(labelOf(row))
	if isRunning && t.hasData {
		t.running = &row
	}
	switch {
	case isOther, isRunning && (!t.hasData || t.trailing != nil), len(t.leading)+len(t.trailing) >= maxTotalRows:
	case !t.hasData:
		t.leading = append(t.leading, row)
	case t.trailing != nil:
		t.trailing = append(t.trailing, row)
	default:
		t.trailing = []sheet.Row{row}
		t.firstLabel = cmp.Or(t.firstLabel, labelOf(row))
		t.groups++
		if t.groups*len(figures) <= maxSubtotalCells {
			t.subtotals = append(t.subtotals, figures)
		}
	}
}

// grandTotals returns the rows that may total the whole file.
func (t *totalRows) grandTotals() []sheet.Row {
	rows := slices.Concat(t.trailing, t.leading)
	if t.groups > 1 && len(t.trailing) > 0 && t.endsGroup(t.trailing[0]) {
		rows = rows[1:]
	}
	return slices.DeleteFunc(rows, func(row sheet.Row) bool {
		label := labelOf(row)
		return subtotalLabel.MatchString(label) && (t.groups > 1 || len(t.trailing) == 0 || t.running != nil && !periodLabel.MatchString(label))
	})
}

// endsGroup reports whether the first total below the last row is like those that end the other groups.
func (t *totalRows) endsGroup(row sheet.Row) bool {
	label := labelOf(row)
	return len(t.trailing) > 1 || label == t.firstLabel || t.customer != "" && strings.Contains(label, t.customer)
}

// byGroups reports whether the groups' totals are known to cover every row between them.
func (t *totalRows) byGroups() bool {
	return t.groups > 1 && t.groups == len(t.subtotals) && t.trailing != nil && !t.mixed
}
