package sheet

import (
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
)

// Notation is how a file writes its dates and numbers. Either may be empty.
type Notation struct {
	DateOrder   DateOrder   `json:"date_order,omitempty"`
	DecimalMark DecimalMark `json:"decimal_mark,omitempty"`
}

// DetectedNotation returns the notation that the values of all columns together prove, regardless of the options. For example, one
// column with 25/12/2024 proves that the day comes first.
func (s *Survey) DetectedNotation() (detected Notation) {
	var misfits [len(dateOrders)]int
	for column := range s.columns {
		if kind, _ := s.Type(column); kind != field.Date {
			continue
		}
		for i := range misfits {
			misfits[i] += s.columns[column].invalidDates[i]
		}
	}
	if ranked := slices.Sorted(slices.Values(misfits[:])); ranked[0]*outlierRatio < ranked[1] {
		detected.DateOrder = dateOrders[slices.Index(misfits[:], ranked[0])]
	}
	switch points, commas := s.marksInAllColumns(); {
	case commas*outlierRatio < points:
		detected.DecimalMark = Point
	case points*outlierRatio < commas:
		detected.DecimalMark = Comma
	}
	return detected
}

// DateOrderOr is DateOrder with a fallback: if the columns are ambiguous, it assumes the order of an earlier file,
// unless another column proves that this file differs. It reports whether it used the fallback.
func (s *Survey) DateOrderOr(earlier DateOrder, columns ...int) (order DateOrder, assumed bool, err error) {
	order, err = s.DateOrder(columns...)
	if err == nil || earlier == "" {
		return order, false, err
	}
	if detected := s.DetectedNotation().DateOrder; detected != "" && detected != earlier {
		return "", false, err
	}
	return earlier, true, nil
}

// DecimalMarkOr is DecimalMark with a fallback: the mark of an earlier file. That mark decides an ambiguous column, and
// overrides a guess that rests only on a text file's separator. It reports whether it used the fallback.
func (s *Survey) DecimalMarkOr(earlier DecimalMark, column int) (mark DecimalMark, assumed bool, err error) {
	mark, err = s.DecimalMark(column)
	if earlier == "" || mark == earlier || s.table.options.DecimalMark != "" {
		return mark, false, err
	}
	e, detected := &s.columns[column], s.DetectedNotation().DecimalMark
	bySeparator := s.table.separator == "," && e.eitherMark.line != 0 && e.pointOnly+e.commaOnly == 0 && detected == ""
	if bySeparator || err != nil && (detected == "" || detected == earlier) {
		return earlier, true, nil
	}
	return mark, false, err
}
