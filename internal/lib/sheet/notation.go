package sheet

import (
	"cmp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
)

// DateOrder returns the order in the options, or else the only order that fits the dates of the columns. With
// 25/12/2024 among them that is DayFirst. With only dates like 01/02/2024 it returns an error that asks for the order.
func (s *Survey) DateOrder(columns ...int) (DateOrder, error) {
	if given := s.table.options.DateOrder; given != "" {
		return given, nil
	}
	var e columnStats
	for _, column := range columns {
		seen := &s.columns[column]
		e.unordered = cmp.Or(e.unordered, seen.unordered.inColumn(column))
		for i := range dateOrders {
			e.invalidDates[i] += seen.invalidDates[i]
			e.conflicts[i] = cmp.Or(e.conflicts[i], seen.conflicts[i].inColumn(column))
		}
	}
	fewest := slices.Min(e.invalidDates[:])
	best := slices.Index(e.invalidDates[:], fewest)
	for rival, misfits := range e.invalidDates {
		var ambiguous example
		switch {
		case rival == best:
		// Both orders fail on some dates, and the rival does not fail clearly more often.
		case misfits < fewest*outlierRatio:
			ambiguous = e.unordered
		// Both orders fit every date, which matters only if they read one of them differently.
		case misfits == 0 && rival == (best+1)%len(dateOrders):
			ambiguous = e.conflicts[best]
		case misfits == 0:
			ambiguous = e.conflicts[rival]
		}
		if ambiguous.line != 0 {
			return "", errWhichDateOrder.New(s.table.Name(ambiguous.column), ambiguous.line, ambiguous.cell).At("date_order").WithHint("give dmy, mdy or ymd")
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
	e := &s.columns[column]
	workbook := s.table.separator == ""
	points, commas := e.pointOnly, e.commaOnly
	ambiguous := e.anyComma
	if e.eitherMark.line != 0 {
		ambiguous = e.eitherMark
	}
	if points+commas == 0 && ambiguous.line != 0 {
		points, commas = s.marksInAllColumns()
	}
	switch {
	case ambiguous.line == 0, points > 0 && commas*outlierRatio <= points:
		return Point, nil
	case commas > 0 && points*outlierRatio <= commas:
		if !workbook || e.eitherMark.line == 0 { // In a workbook 1.234 may be a number cell, which has a point.
			return Comma, nil
		}
	case commas == 0 && (workbook || s.table.separator == ","): // Where the comma is decimal, Excel separates with semicolons.
		return Point, nil
	}
	return "", errWhichDecimalMark.New(s.table.Name(column), ambiguous.line, ambiguous.cell).At("decimal_mark").WithHint("give point or comma")
}

func (s *Survey) marksInAllColumns() (points, commas int) {
	for i, e := range s.columns {
		if kind, _ := s.Type(i); kind == field.Number {
			points, commas = points+e.pointOnly, commas+e.commaOnly
		}
	}
	return points, commas
}
