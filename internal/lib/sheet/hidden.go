package sheet

import (
	"errors"
	"io"
)

// HiddenRows says what to do with the rows that a sheet hides. If it is empty, a hidden row makes Next return an error
// that asks for a choice.
type HiddenRows string

// The values of HiddenRows.
const (
	SkipHidden    HiddenRows = "skip"
	IncludeHidden HiddenRows = "include"
)

// hiddenRowsError returns the error that asks what to do with hidden rows. It reads the rest of the table to count them.
func (t *Table) hiddenRowsError(first Row) error {
	for hidden := 1; ; {
		row, err := t.nextRaw()
		switch {
		case errors.Is(err, io.EOF):
			return errRowsHidden.New(hidden, first.Line).At("hidden_rows").WithHint("give skip or include")
		case err != nil:
			return err
		case row.hidden && (row.Fault != nil || !t.isNonData(row)):
			hidden++
		}
	}
}
