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

// Shown returns what the values of all columns together prove, whatever the options say.
func (s *Survey) Shown() (shown Notation) {
	var misfits [len(dateOrders)]int
	for column := range s.columns {
		if kind, _ := s.Type(column); kind != field.Date {
			continue
		}
		for i := range misfits {
			misfits[i] += s.columns[column].misfits[i]
		}
	}
	if ranked := slices.Sorted(slices.Values(misfits[:])); ranked[0]*slipOdds < ranked[1] {
		shown.DateOrder = dateOrders[slices.Index(misfits[:], ranked[0])]
	}
	switch points, commas := s.marksInAllColumns(); {
	case commas*slipOdds < points:
		shown.DecimalMark = Point
	case points*slipOdds < commas:
		shown.DecimalMark = Comma
	}
	return shown
}

// DateOrderOr is DateOrder with the order of an earlier file, which settles a doubt unless another column shows that this
// file differs. It reports whether it took that order.
func (s *Survey) DateOrderOr(earlier DateOrder, columns ...int) (order DateOrder, assumed bool, err error) {
	order, err = s.DateOrder(columns...)
	if err == nil || earlier == "" {
		return order, false, err
	}
	if shown := s.Shown().DateOrder; shown != "" && shown != earlier {
		return "", false, err
	}
	return earlier, true, nil
}

// DecimalMarkOr is DecimalMark with the mark of an earlier file, which settles a doubt, and counts for more than a text
// file's separator. It reports whether it took that mark.
func (s *Survey) DecimalMarkOr(earlier DecimalMark, column int) (mark DecimalMark, assumed bool, err error) {
	mark, err = s.DecimalMark(column)
	if earlier == "" || mark == earlier || s.table.options.DecimalMark != "" {
		return mark, false, err
	}
	e, shown := &s.columns[column], s.Shown().DecimalMark
	bySeparator := s.table.separator == "," && e.eitherMark.line != 0 && e.pointOnly+e.commaOnly == 0 && shown == ""
	if bySeparator || err != nil && (shown == "" || shown == earlier) {
		return earlier, true, nil
	}
	return mark, false, err
}
