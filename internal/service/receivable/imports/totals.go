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
	// Only so many totals in a row are kept, which leaves room for one in each currency.
	mostTotalRows     = 20
	mostSubtotalCells = 60_000
)

var (
	subtotalLabel = regexp.MustCompile(`(?i)小\pZ*[计計]|本[页頁月日]|^sub-? ?total|^total for |^page total`)
	// These rows hold no sum of the rows above them.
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
	// customer is that of the run of data at hand. Mixed is set once a run has had two.
	customer string
	mixed    bool
}

func newTotalRows(table *sheet.Table, c columns) *totalRows {
	t := &totalRows{columns: c}
	for _, title := range table.Titles {
		t.addWords(title)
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
	t.hasData, t.trailing, t.customer = true, nil, name
	t.running, t.below, t.between = nil, nil, t.between || t.below != nil
}

// addOther takes a row that is no data.
func (t *totalRows) addOther(kind rowKind, row sheet.Row) {
	isFigure := func(at int) bool {
		_, ok := roughly(row.Cells[at])
		return ok && hasDigit(row.Cells[at])
	}
	if kind == totalRow && slices.ContainsFunc(t.all(moneyFields...), isFigure) {
		t.addTotal(row)
	} else {
		t.addWords(row)
	}
}

func (t *totalRows) addWords(row sheet.Row) {
	switch found := totalsWritten(row.Cells); {
	case found == nil, len(t.above)+len(t.below) >= mostTotalRows:
	case t.hasData:
		t.below = append(t.below, found)
	default:
		t.above = append(t.above, found)
	}
}

// inWords returns the totals in words that are of the whole file. Where groups have them, one is the last group's.
func (t *totalRows) inWords() []writtenTotal {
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
	case isOther, isRunning && (!t.hasData || t.trailing != nil), len(t.leading)+len(t.trailing) >= mostTotalRows:
	case !t.hasData:
		t.leading = append(t.leading, row)
	case t.trailing != nil:
		t.trailing = append(t.trailing, row)
	default:
		t.trailing, t.firstLabel = []sheet.Row{row}, cmp.Or(t.firstLabel, labelOf(row))
		if t.groups++; t.groups*len(figures) <= mostSubtotalCells {
			t.subtotals = append(t.subtotals, figures)
		}
	}
}

// grand returns the rows that may total the whole file.
func (t *totalRows) grand() []sheet.Row {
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
