package imports

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
)

var (
	noteCodes = problem.Define(problem.Invalid, "customer_codes",
		"codes, used only where a name is blank or a debtor is already stored under its code", "客户编码，仅在名称为空或已有以该编码命名的欠款客户时使用")

	customerCode = regexp.MustCompile(`^[A-Za-z._/-]*\d[\w./-]*$|^[A-Z._/-]+$|^\p{Han}{1,2}-?\d{3,}$`)
)

// holdsCodes reports whether most of a column's cells are codes such as C001, and whether it has any values.
func holdsCodes(sample []sheet.Row, at int) (codes, filled bool) {
	margin := 0
	for _, row := range sample {
		switch cell := textOrBlank(row.Cells[at]); {
		case cell == "", totalLabel.MatchString(cell):
		case customerCode.MatchString(cell):
			margin++
			filled = true
		default:
			margin--
			filled = true
		}
	}
	return margin > 0, filled
}

// preferNames switches the customer to another column with a usual header, if the best column holds codes and the other
// holds names.
func (c *columns) preferNames(headers []string, sample []sheet.Row) {
	if !c.guessed(customerField) {
		return
	}
	first := c.of[customerField]
	if codes, _ := holdsCodes(sample, first); !codes {
		return
	}
	best, bestRank := -1, 0
	for at, header := range headers {
		fieldName, rank := vocabularies[Receivables].fieldOf(header)
		bare := roster.Bare(header)
		somebodyElse := strings.HasPrefix(bare, "contact") || bare == "to" || slices.Contains(vagueCustomers, bare) && at != first+1
		if fieldName != customerField || somebodyElse || slices.Contains(c.decided, at) || best >= 0 && rank >= bestRank {
			continue
		}
		if codes, filled := holdsCodes(sample, at); filled && !codes {
			best, bestRank = at, rank
		}
	}
	if best >= 0 {
		c.of[customerField] = best
		c.codeAt, c.hasCodes = first, true
		c.decided = append(c.decided, first)
		c.notes[first] = noteCodes.New()
	}
}

func (c columns) code(cells []string) string {
	if !c.hasCodes || c.codeAt >= len(cells) {
		return ""
	}
	return textOrBlank(cells[c.codeAt])
}

// fillCode fills a blank customer code from the row's group, and a blank name from the row's own code.
func (g *groups) fillCode(cells []string) {
	nameAt := g.of[customerField]
	if !g.hasCodes || max(g.codeAt, nameAt) >= len(cells) {
		return
	}
	switch code, name := cells[g.codeAt], cells[nameAt]; {
	case code == "" && name == "" && g.nested, slices.Contains(dittos, code):
		cells[g.codeAt] = g.lastCode
	case name == "" && (code != g.lastCode || !g.nested):
		cells[nameAt], g.lastCode = code, code
	default:
		g.lastCode = code
	}
}
