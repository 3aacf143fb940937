package sheet

import (
	"errors"
	"io"
)

// HiddenRows says what becomes of the rows that a sheet hides. Until it is said, they are a question.
type HiddenRows string

// The answers.
const (
	SkipHidden    HiddenRows = "skip"
	IncludeHidden HiddenRows = "include"
)

// askAboutHidden reads the rest of the table to count the hidden rows of data.
func (t *Table) askAboutHidden(first Row) error {
	for hidden := 1; ; {
		row, err := t.take()
		switch {
		case errors.Is(err, io.EOF):
			return errRowsHidden.New(hidden, first.Line).At("hidden_rows").WithHint("give skip or include")
		case err != nil:
			return err
		case row.hidden && (row.Fault != nil || !t.isFurniture(row)):
			hidden++
		}
	}
}
