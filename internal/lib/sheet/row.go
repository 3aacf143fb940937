package sheet

import (
	"cmp"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// Row is one row, with its cells trimmed.
type Row struct {
	// Line is where the row begins, counted from 1 as an editor or a spreadsheet shows it.
	Line  int
	Cells []string
	// Fault says why the cells cannot be trusted, if they cannot.
	Fault *problem.Problem

	hidden         bool
	repeated, text columnSet
}

// Repeated reports whether a cell is merged with one that an earlier row has given. Its amount must not count twice.
func (r Row) Repeated(column int) bool { return r.repeated.has(column) }

// MarkedAsText reports whether a cell is marked in the way that a Writer marks text. Other programs mark their numbers
// and dates that way too, so it tells a type only in a file that is known to be an export.
func (r Row) MarkedAsText(column int) bool { return r.text.has(column) }

// firstOwnCell returns the first text that is not merged down from above, as a group's name is beside its subtotal.
func (r Row) firstOwnCell() (first string) {
	for column, cell := range r.Cells {
		if cell != "" && !r.Repeated(column) {
			return cell
		}
		first = cmp.Or(first, cell)
	}
	return first
}

// hasRepeats reports whether any cell is merged down into the row.
func (r Row) hasRepeats() bool { return r.repeated != columnSet{} }

// put sets a cell, and widens the row to it unless the text is empty.
func (r *Row) put(column int, text string) {
	if text != "" {
		r.Cells = append(r.Cells, make([]string, max(0, column+1-len(r.Cells)))...)
		r.Cells[column] = text
	}
}

type columnSet [MaxColumns/64 + 1]uint64

func (s *columnSet) add(column int) {
	if column < MaxColumns {
		s[column/64] |= 1 << (column % 64)
	}
}

func (s *columnSet) has(column int) bool {
	return 0 <= column && column < MaxColumns && s[column/64]&(1<<(column%64)) != 0
}

// RejectedRow is a row that an import left out, with the reason in every language.
type RejectedRow struct {
	Line   int              `json:"line"`
	Reason *problem.Problem `json:"reason"`
	Cells  []string         `json:"cells"`
}

// Malformed reports whether the row was rejected before any of its cells could be interpreted.
func (r RejectedRow) Malformed() bool {
	return errors.Is(r.Reason, errUnclosedQuote) || errors.Is(r.Reason, errTooManyCells) || errors.Is(r.Reason, errUncalculated)
}
