package intake

import (
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/roster"
	"github.com/hongyan-sms/hongyan/internal/sheet"
)

var noteFromTitles = problem.Define(problem.Invalid, "from_headings",
	"not a column of the file: taken from the title or the heading above each row", "并非文件中的列：取自各行上方的标题")

// section is a field that titles and headings give for the rows below them, such as 币别：美元 or 已收款. It gets a
// column of its own, so that rejected rows keep it.
type section struct {
	// read returns what a title or a heading says, if anything.
	read    func(cells []string) string
	current string
}

type sections []*section

// findSections judges by the start of a table, and adds the columns.
func findSections(table *sheet.Table, c *columns, g *groups, n *notation) (found sections) {
	add := func(name string, read func([]string) string) {
		s := &section{read: read}
		for _, title := range table.Titles {
			s.hear(title.Cells)
		}
		heads := func(row sheet.Row) bool { return g.kindOf(row.Cells) == headingRow && read(row.Cells) != "" }
		if s.current == "" && !slices.ContainsFunc(table.Sample, heads) {
			return
		}
		c.give(len(c.names), name)
		c.notes[len(c.names)] = noteFromTitles.New()
		c.names, found = append(c.names, roster.UnusedName(name, c.names, longestHeader)), append(found, s)
	}
	// Beside 原币, a title can only name the currency of the accounts.
	isOwn := func(at int) bool { return markOf(c.names[at]) == markedOwn || n.inHeader(c.names[at]) != "" }
	if !c.has(currencyField) && !slices.ContainsFunc(c.all(moneyFields...), isOwn) {
		add(currencyField, func(cells []string) string { return n.inTitle(strings.Join(cells, " ")) })
	}
	add(statusField, statusHeading)
	return found
}

func statusHeading(cells []string) string {
	text := strings.Trim(strings.Join(cells, ""), ":：【】[]")
	if len(text) > longestHeader || statusWords[statusKey(text)] == unknownStatus || ageBand.MatchString(text) {
		return ""
	}
	return text
}

func (s *section) hear(cells []string) {
	if said := s.read(cells); said != "" {
		s.current = said
	}
}

// take notes a heading, or gives a row of data its sections.
func (all sections) take(kind rowKind, row *sheet.Row) {
	for _, s := range all {
		switch {
		case row.Fault != nil:
		case kind == headingRow:
			s.hear(row.Cells)
		case kind == dataRow:
			row.Cells = append(row.Cells, s.current)
		}
	}
}
