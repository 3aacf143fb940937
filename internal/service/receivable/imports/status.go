package imports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// A report lists this many of a file's statuses, and as many again that are unknown.
const maxStatuses = 50

var errStatusUnclear = problem.Define(problem.Invalid, "status_unclear",
	"column %.60q has %s; say of each whether such an invoice is open, paid, void or a credit, or leave the column out",
	"%.60q 列中有 %s；请逐一说明此类单据是未结、已结清、已作废还是冲减应收，或忽略该列")

// statuses reads a file's columns of statuses.
type statuses struct {
	columns []statusColumn
	// given has the meanings that the user chose, by statusKey.
	given map[string]string
	// hasPayments is set if the file can say how much of a partly paid invoice is left.
	hasPayments bool
	kinds       map[string]documentKind

	seen    []store.ImportStatus
	unknown int
}

type statusColumn struct {
	at     int
	header string
	// yes and no are set under a header such as 是否结清.
	yes, no status
	// remarks is set for free text, of which only a cell that may close its invoice needs a meaning.
	remarks bool
	// types is set for a column of types of document, most of which say nothing.
	types bool
	words *typeWords
}

func newStatuses(c columns, given map[string]string) *statuses {
	s := &statuses{given: given, kinds: map[string]documentKind{}, hasPayments: c.has(paidField) || c.has(openField)}
	for _, at := range c.all(statusField) {
		column := statusColumn{at: at, header: c.names[at]}
		switch bare := roster.Bare(column.header); {
		case paidQuestion.MatchString(bare):
			column.yes, column.no = paidInFull, unpaid
		case voidQuestion.MatchString(bare):
			column.yes, column.no = void, issued
		default:
			column.remarks = !statusLike.MatchString(bare)
		}
		s.columns = append(s.columns, column)
	}
	for _, at := range c.all(typeField) {
		s.columns = append(s.columns, statusColumn{at: at, header: c.names[at], types: true, words: &typeWords{}})
	}
	return s
}

// of returns a row's status, which is issued if it has none.
func (s *statuses) of(cells []string) status {
	found := issued
	for _, column := range s.columns {
		if column.at < len(cells) {
			found = max(found, s.read(column, cells[column.at]))
		}
	}
	return found
}

func (s *statuses) read(column statusColumn, cell string) status {
	if textOrBlank(cell) == "" {
		return issued
	}
	if column.yes != unknownStatus {
		if answer, _ := parseFlag(cell); answer != nil && *answer {
			return column.yes
		} else if answer != nil {
			return column.no
		}
	}
	key := statusKey(cell)
	if meaning, answered := s.given[key]; answered {
		return statusByName[meaning]
	}
	switch usual := usualStatus(key); {
	case column.types && s.kindOf(key) == ambiguousKind:
		return unknownStatus
	case column.types:
		return issued
	case usual == partlyPaid && !s.hasPayments: // The user must choose whether to chase the whole amount.
		return unknownStatus
	case usual == unknownStatus && column.remarks && !mayClose(key) && !creditName.MatchString(key):
		return issued
	default:
		return usual
	}
}

// record records a row's statuses for the report. owed says that the row leaves something to be paid.
func (s *statuses) record(row sheet.Row, owed bool) {
	for _, column := range s.columns {
		cell := textOrBlank(row.Cells[column.at])
		same := func(seen store.ImportStatus) bool {
			return seen.Column == column.header && strings.EqualFold(seen.Value, cell)
		}
		if at := slices.IndexFunc(s.seen, same); at >= 0 {
			s.seen[at].Rows++
			continue
		}
		found, credit := s.read(column, cell), s.marksCredit(column, cell)
		switch {
		case cell == "", found == issued && !credit && column.remarks:
			continue
		case found == issued && !credit && column.types:
			if s.kindOf(statusKey(cell)) == invoiceKind {
				column.words.hasInvoice = true
			} else if owed {
				column.words.addUnknown(cell, row.Line)
			}
			continue
		case found == unknownStatus && s.unknown < maxStatuses:
			s.unknown++
		case len(s.seen)-s.unknown >= maxStatuses, found == unknownStatus:
			continue
		}
		seen := store.ImportStatus{Column: column.header, Value: fmt.Sprintf("%.*s", maxHeaderLength, cell), Meaning: found.apiName(), Rows: 1}
		if credit {
			seen.Meaning = creditStatusName
		}
		s.seen = append(s.seen, seen)
	}
}

// finish adds the unknown document types, which can be judged only once the whole file is read.
func (s *statuses) finish() {
	for _, column := range s.columns {
		if !column.types {
			continue
		}
		for _, word := range column.words.ambiguous() {
			s.seen = append(s.seen, store.ImportStatus{Column: column.header, Value: word.cell, Rows: word.rows})
		}
	}
}

// question asks about the unknown words of the first column that has any.
func (s *statuses) question() error {
	var header string
	var words roster.Headers
	for _, seen := range s.seen {
		if seen.Meaning == "" && (header == "" || header == seen.Column) && len(words) < maxExamples {
			header = seen.Column
			words = append(words, seen.Value)
		}
	}
	if words == nil {
		return nil
	}
	return errStatusUnclear.New(header, words.Quote(nil)).At("status").
		WithHint("give status=open:WORD, paid:WORD, void:WORD or credit:WORD, or ignore=%s", header)
}
