package sheet

import (
	"cmp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
)

// DateOrder returns the order that was given, or else the only one that the dates of some columns all allow.
func (s *Survey) DateOrder(columns ...int) (DateOrder, error) {
	if given := s.table.options.DateOrder; given != "" {
		return given, nil
	}
	var e evidence
	for _, column := range columns {
		seen := &s.columns[column]
		e.unordered = cmp.Or(e.unordered, seen.unordered.in(column))
		for i := range dateOrders {
			e.misfits[i] += seen.misfits[i]
			e.disputed[i] = cmp.Or(e.disputed[i], seen.disputed[i].in(column))
		}
	}
	fewest := slices.Min(e.misfits[:])
	best := slices.Index(e.misfits[:], fewest)
	for rival, misfits := range e.misfits {
		var doubt sighting
		switch {
		case rival == best:
		case misfits < fewest*slipOdds:
			doubt = e.unordered
		case misfits == 0 && rival == (best+1)%len(dateOrders):
			doubt = e.disputed[best]
		case misfits == 0:
			doubt = e.disputed[rival]
		}
		if doubt.line != 0 {
			return "", errWhichDateOrder.New(s.table.Name(doubt.column), doubt.line, doubt.cell).At("date_order").WithHint("give dmy, mdy or ymd")
		}
	}
	return dateOrders[best], nil
}

// DecimalMark returns the mark that was given, or else the one that the column's numbers show. If they are all like
// 1,234, the other columns decide, and last the format of the file.
func (s *Survey) DecimalMark(column int) (DecimalMark, error) {
	if given := s.table.options.DecimalMark; given != "" {
		return given, nil
	}
	e, workbook := &s.columns[column], s.table.separator == ""
	points, commas, doubt := e.pointOnly, e.commaOnly, e.anyComma
	if e.eitherMark.line != 0 {
		doubt = e.eitherMark
	}
	if points+commas == 0 && doubt.line != 0 {
		points, commas = s.marksInAllColumns()
	}
	switch {
	case doubt.line == 0, points > 0 && commas*slipOdds <= points:
		return Point, nil
	case commas > 0 && points*slipOdds <= commas:
		if !workbook || e.eitherMark.line == 0 { // In a workbook 1.234 may be a number cell, which has a point.
			return Comma, nil
		}
	case commas == 0 && (workbook || s.table.separator == ","): // Where the comma is decimal, Excel separates with semicolons.
		return Point, nil
	}
	return "", errWhichDecimalMark.New(s.table.Name(column), doubt.line, doubt.cell).At("decimal_mark").WithHint("give point or comma")
}

func (s *Survey) marksInAllColumns() (points, commas int) {
	for i, e := range s.columns {
		if kind, _ := s.Type(i); kind == field.Number {
			points, commas = points+e.pointOnly, commas+e.commaOnly
		}
	}
	return points, commas
}
