package imports

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
)

var (
	totalLabel = regexp.MustCompile(`(?i)^[\[【<(（]?\s*[合总總小累]\pZ*[计計]($|\PL)|([合总總小累]\pZ*[计計]|汇总)\s*([(（].*|\PL*)$|` +
		`^([合总總累共][计計]|总)金?[额額]($|\PL)|^共计($|\PL)|^共\s*\d+\s*[条笔人行位]|^(grand |sub-? ?)?totals?\PL*$|^(sub-?)?total for `)
	// looseTotalLabel also matches the names of some companies, such as Total Energies.
	looseTotalLabel = regexp.MustCompile(`(?i)^(sub-?)?totals?\b|\btotals?\PL*$`)
	// ageBand and balanceLabel match headings that name no customer, such as "31-60 days" and 期初余额.
	ageBand      = regexp.MustCompile(`(?i)^(current|not (yet )?due|未到期)$|\d.*(past due|overdue|days|天)|^逾期`)
	balanceLabel = regexp.MustCompile(`(?i)期初|期末|结转|^(opening|closing) balance|(brought|carried) forward`)

	noteOncePerGroup = problem.Define(problem.Invalid, "once_per_group",
		"a blank cell takes the name that was given above it", "空白单元格沿用上方给出的名称")
	noteFromHeadings = problem.Define(problem.Invalid, "from_headings",
		"not a column of the file: taken from the heading above each group", "并非文件中的列：取自每组上方的标题行")
)

type rowKind int

const (
	dataRow rowKind = iota
	totalRow
	headingRow
)

// groups separates a report's data from its totals and headings, and fills each row with the values that are given once
// for its group.
type groups struct {
	columns
	// nested is set if a customer is named once for all its rows. inHeadings is set if the file has no customer column,
	// so that names can only be in heading rows.
	nested, inHeadings bool
	// shared lists the fields that are given along with the name, and current holds those of the group at hand.
	shared  []string
	current map[string]string
	// lastCode is the code that came with the latest name.
	lastCode string
}

// findGroups decides from the sample whether the rows are grouped by customer. It adds a column for customers that are
// named in headings.
func findGroups(table *sheet.Table, c *columns) *groups {
	g := &groups{columns: *c, nested: true, inHeadings: !c.has(customerField), current: map[string]string{}}
	if g.inHeadings {
		for _, title := range table.Titles {
			g.readLabels(title.Cells)
		}
	}
	first := maps.Clone(g.current)
	g.shared = []string{customerField, ownerField, termsField, currencyField}
	seen := map[string]bool{}
	var rows, blanks, repeats int
	for _, row := range table.Sample {
		name := g.cell(row.Cells, customerField)
		switch kind := g.kindOf(row.Cells); {
		case kind == headingRow:
			g.readHeading(row.Cells)
		case kind == totalRow:
		case name != "":
			rows++
			if seen[name] {
				repeats++
			}
			seen[name], g.current[customerField] = true, name
		case g.current[customerField] != "":
			rows++
			blanks++
			g.shared = slices.DeleteFunc(g.shared, func(name string) bool { return g.cell(row.Cells, name) != "" })
		default:
			rows++
		}
	}
	// If names are repeated, or hardly any is blank, a blank is a missing value and must not get the name above it.
	const maxRowsPerBlank = 20
	g.nested = blanks > repeats && blanks*maxRowsPerBlank >= rows && (!g.inHeadings || blanks*2 > rows)
	g.current = first
	if g.nested && g.inHeadings {
		c.of[customerField], c.notes[len(c.names)] = len(c.names), noteFromHeadings.New()
		c.names = append(c.names, roster.UnusedName(customerField, c.names, maxHeaderLength))
	} else if g.nested {
		c.notes[c.of[customerField]] = noteOncePerGroup.New()
	}
	return g
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

func isText(cell string) bool {
	return strings.ContainsFunc(cell, unicode.IsLetter) && !sheet.IsPlaceholder(cell) && sheet.CurrencySign(cell) == ""
}

// kindOf classifies a row. A date with an invoice number makes it data. A label such as 合计, or amounts with no text,
// make it a total. Text with neither a number nor a date is mostly a heading.
func (g *groups) kindOf(cells []string) rowKind {
	number, filled := g.cell(cells, numberField), 0
	for _, cell := range cells {
		if cell != "" {
			filled++
		}
	}
	holds := func(test func(string) bool, names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return test(g.cell(cells, name)) })
	}
	dated := filled > 1 && holds(looksLikeDate, dueDateField, invoiceDateField)
	if dated && hasDigit(number) {
		return dataRow
	}
	priced := holds(func(cell string) bool { return hasDigit(cell) && !isText(cell) }, amountField, openField, paidField)
	switch {
	case strings.Trim(strings.Join(cells, ""), "-–—=_ ") == "": // A ruled line.
		return totalRow
	case totalLabel.MatchString(number), (number == "" || !dated) && slices.ContainsFunc(cells, totalLabel.MatchString):
		return totalRow
	case dated, g.ledger && hasOpeningBalance(cells):
		return dataRow
	case priced && (looseTotalLabel.MatchString(number) || number == "" && slices.ContainsFunc(cells, looseTotalLabel.MatchString)):
		if g.nested && slices.ContainsFunc(cells, g.isCompanyNamedTotal) {
			return headingRow
		}
		return totalRow
	case number != "" && (priced || !g.isHeading(number, filled)):
		return dataRow
	case priced && !slices.ContainsFunc(cells, isText):
		return totalRow
	case priced && (!g.nested || slices.ContainsFunc(cells, balanceLabel.MatchString) || !g.inHeadings && g.cell(cells, customerField) == ""):
		return dataRow
	}
	return headingRow
}

// isCompanyNamedTotal reports whether a cell such as "Total Energies" names the next customer, and is not the total of the
// current group, of an age band or of a currency.
func (g *groups) isCompanyNamedTotal(cell string) bool {
	rest, found := strings.CutPrefix(strings.ToLower(cell), "total ")
	name := strings.ToLower(g.current[customerField])
	return found && (name == "" || !strings.Contains(rest, name)) && !ageBand.MatchString(rest) && money.CheckCurrency(strings.ToUpper(rest)) != nil
}

// isHeading reports whether text in the number column is a heading or a footer, such as 制表人：张三, and not a row that has
// only its number.
func (g *groups) isHeading(number string, filled int) bool {
	isWords := strings.Contains(number, " ") || !hasDigit(number) && (g.nested || len(number) > len([]rune(number)))
	return strings.ContainsAny(number, ":：") || filled == 1 && (isWords || g.nested && g.inHeadings)
}

// readLabels records labelled cells such as "客户：Acme", and returns the other texts.
func (g *groups) readLabels(cells []string) (rest []string) {
	for at := 0; at < len(cells); at++ {
		label, value, found := strings.Cut(strings.Replace(cells[at], "：", ":", 1), ":")
		if found && strings.TrimSpace(value) == "" && at+1 < len(cells) {
			at++
			value = cells[at]
		}
		switch fieldName, _ := vocabularies[Receivables].fieldOf(label); {
		case !found && cells[at] != "":
			rest = append(rest, cells[at])
		case found && fieldName != "":
			g.current[fieldName] = strings.TrimSpace(value)
		}
	}
	return rest
}

// readHeading starts a new group if a heading names a customer.
func (g *groups) readHeading(cells []string) {
	before := g.current
	g.current = map[string]string{}
	texts := slices.DeleteFunc(g.readLabels(cells), ageBand.MatchString)
	if len(texts) > 1 {
		texts = slices.DeleteFunc(texts, func(cell string) bool { return !isText(cell) })
	}
	switch own := g.cell(cells, customerField); {
	case g.current[customerField] != "":
	case slices.Contains(texts, own):
		g.current[customerField] = own
	case len(texts) > 0: // A code may come before the name.
		g.current[customerField] = texts[max(0, slices.IndexFunc(texts, func(cell string) bool { return !hasDigit(cell) }))]
	default:
		g.current = before
	}
	for _, name := range g.shared[1:] {
		if cell := g.cell(cells, name); cell != "" && cell != g.current[customerField] && slices.Contains(texts, cell) {
			g.current[name] = cell
		}
	}
}

// classify returns a row's kind, and fills in the values that it shares with its group. inherited reports that its customer
// was copied from the row above.
func (g *groups) classify(row *sheet.Row) (kind rowKind, inherited bool) {
	kind = g.kindOf(row.Cells)
	if own := ownCells(*row); kind == dataRow && g.cell(row.Cells, numberField) == "" && g.kindOf(own) == totalRow {
		kind = totalRow // A subtotal with no label, under its customer's merged name.
	}
	if kind == dataRow {
		g.fillCode(row.Cells)
	}
	switch {
	case kind == headingRow && g.nested:
		g.readHeading(row.Cells)
	case kind != dataRow || !g.nested:
	case g.inHeadings:
		if row.Fault == nil {
			row.Cells = append(row.Cells, "")
			g.fill(row.Cells)
		}
	case g.cell(row.Cells, customerField) == "":
		g.fill(row.Cells)
		return kind, true
	default:
		for _, name := range g.shared {
			g.current[name] = g.cell(row.Cells, name)
		}
	}
	return kind, false
}

func (g *groups) fill(cells []string) {
	for _, name := range g.shared {
		if at, found := g.of[name]; found && at < len(cells) && cells[at] == "" {
			cells[at] = g.current[name]
		}
	}
}
