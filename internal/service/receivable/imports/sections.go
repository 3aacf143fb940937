package imports

import (
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
)

var noteFromTitles = problem.Define(problem.Invalid, "from_headings",
	"not a column of the file: taken from the title or the heading above each row", "并非文件中的列：取自各行上方的标题")

// section is a field that titles and headings give for the rows below them, such as 币别：美元 or 已收款. It gets a
// column of its own, so that rejected rows keep it.
type section struct {
	field string
	// read returns what a title or a heading says, if anything.
	read    func(cells []string) string
	current string
}

type sections []*section

// findSections finds in the sample the fields that headings give, and adds their columns. A currency in the titles is
// decided later, by resolveCurrency.
func findSections(table *sheet.Table, c *columns, g *groups, n *notation) (found sections) {
	starts := func(read func([]string) string) bool {
		return slices.ContainsFunc(table.Titles, func(row sheet.Row) bool { return read(row.Cells) != "" }) ||
			slices.ContainsFunc(table.Sample, func(row sheet.Row) bool { return g.kindOf(row.Cells) == headingRow && read(row.Cells) != "" })
	}
	if n.titlesApply(*c) && starts(n.inHeading) {
		c.addColumn(currencyField, noteFromTitles.New())
		found = append(found, &section{field: currencyField, read: n.inHeading})
	}
	if starts(statusHeading) {
		s := &section{field: statusField, read: statusHeading}
		for _, title := range table.Titles {
			s.readHeading(title.Cells)
		}
		c.addColumn(statusField, noteFromTitles.New())
		found = append(found, s)
	}
	return found
}

// titlesApply reports whether titles can give the rows' currency, because no column does. Beside 原币, a title can only
// name the home currency.
func (n *notation) titlesApply(c columns) bool {
	return !c.has(currencyField) && !slices.ContainsFunc(c.all(moneyFields...), func(at int) bool {
		return markOf(c.names[at]) == markedOriginal || n.inHeader(strings.Replace(normalizeSpacing(c.names[at]), "(元)", "", 1)) != ""
	})
}

func (c *columns) addColumn(field string, note *problem.Problem) {
	c.assign(len(c.names), field)
	c.notes[len(c.names)] = note
	c.names = append(c.names, roster.UnusedName(field, c.names, maxHeaderLength))
}

// provides reports whether a heading has given a field to the rows at hand.
func (all sections) provides(field string) bool {
	return slices.ContainsFunc(all, func(s *section) bool { return s.field == field && s.current != "" })
}

func statusHeading(cells []string) string {
	text := strings.Trim(strings.Join(cells, ""), ":：【】[]")
	if len(text) > maxHeaderLength || statusWords[statusKey(text)] == unknownStatus || ageBand.MatchString(text) {
		return ""
	}
	return text
}

func (s *section) readHeading(cells []string) {
	if value := s.read(cells); value != "" {
		s.current = value
	}
}

// apply reads a heading, or appends the current value of each section to a row of data.
func (all sections) apply(kind rowKind, row *sheet.Row) {
	for _, s := range all {
		switch {
		case row.Fault != nil:
		case kind == headingRow:
			s.readHeading(row.Cells)
		case kind == dataRow:
			row.Cells = append(row.Cells, s.current)
		}
	}
}
