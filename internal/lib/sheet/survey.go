package sheet

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// outlierRatio identifies typing mistakes: values that are outnumbered this many times over do not affect how their column
// is read.
const outlierRatio = 50

// Survey learns how to read each column from all of its values, so that the order of the rows makes no difference.
type Survey struct {
	table   *Table
	columns []columnStats
}

// example is the first cell of some kind, kept to be quoted in a message. Its line is 0 if there was none.
type example struct {
	line, column int
	cell         string
}

func (s example) inColumn(column int) example {
	if s.line != 0 {
		s.column = column
	}
	return s
}

func (s *example) setOnce(line int, cell string) {
	if s.line == 0 {
		*s = example{line: line, cell: fmt.Sprintf("%.40s", cell)}
	}
}

// columnStats counts the kinds of value in one column.
type columnStats struct {
	values, placeholders, numbers, dates, serials int
	notNumber, notDate                            example
	// hasCodes is set by digits that no number could keep, and by amounts in several currencies.
	hasCodes bool
	currency string
	// text is set by a cell that is known to be text.
	text bool
	// pointOnly and commaOnly count the numbers that parse with only that decimal mark, such as 1.5 and 1,5. eitherMark
	// is the first that the two marks read differently, such as 1,234, and anyComma the first that needs a comma.
	pointOnly, commaOnly int
	eitherMark, anyComma example
	// For each order in dateOrders, invalidDates counts the dates that it cannot parse, and conflicts has the first
	// date that it and the next order read differently. unordered is the first date whose spelling does not fix its
	// order.
	invalidDates [len(dateOrders)]int
	conflicts    [len(dateOrders)]example
	unordered    example
}

// Survey returns a survey that has seen nothing.
func (t *Table) Survey() *Survey {
	return &Survey{table: t, columns: make([]columnStats, len(t.Headers))}
}

// Add records one cell.
func (s *Survey) Add(line, column int, cell string) {
	e := &s.columns[column]
	switch {
	case cell == "":
		return
	case e.addNumber(line, cell):
		e.notDate.setOnce(line, cell)
		if _, ok := dateSerial(cell); ok {
			e.serials++
		}
	case e.addDate(line, cell):
		e.notNumber.setOnce(line, cell)
	case IsPlaceholder(cell):
		e.placeholders++
		return
	default:
		e.hasCodes = e.hasCodes || isCode(cell)
		e.notNumber.setOnce(line, cell)
		e.notDate.setOnce(line, cell)
	}
	e.values++
}

// AddText records a cell that is known to be text, which makes its column text whatever the other cells look like.
func (s *Survey) AddText(line, column int, cell string) {
	s.Add(line, column, cell)
	s.columns[column].text = s.columns[column].text || cell != ""
}

func (e *columnStats) addNumber(line int, cell string) bool {
	n := splitNumeral(cell)
	withPoint, point := n.normalize(Point)
	withComma, comma := n.normalize(Comma)
	switch {
	case !point && !comma:
		return false
	case !comma:
		e.pointOnly++
	case !point:
		e.commaOnly++
		e.anyComma.setOnce(line, cell)
	case withPoint != withComma:
		e.eitherMark.setOnce(line, cell)
	}
	if currency := canonicalCurrency(n.currency); currency != "" {
		e.currency = cmp.Or(e.currency, currency)
		if currency != e.currency {
			e.hasCodes = true
			e.notNumber.setOnce(line, cell)
		}
	}
	e.numbers++
	return true
}

func canonicalCurrency(sign string) string {
	switch sign {
	case "元", "RMB", "CNY":
		return "¥"
	case "US$", "USD":
		return "$"
	}
	return sign
}

func (e *columnStats) addDate(line int, cell string) bool {
	written, ok := splitDate(cell)
	if !ok {
		return false
	}
	if written.order != "" {
		_, ok = written.resolve(written.order)
		if ok {
			e.dates++
		}
		return ok
	}
	var days [len(dateOrders)]calendarDay
	var fits [len(dateOrders)]bool
	for i, order := range dateOrders {
		days[i], fits[i] = written.resolve(order)
	}
	if !slices.Contains(fits[:], true) {
		return false
	}
	for i := range dateOrders {
		if next := (i + 1) % len(dateOrders); !fits[i] {
			e.invalidDates[i]++
		} else if fits[next] && days[i] != days[next] {
			e.conflicts[i].setOnce(line, cell)
		}
	}
	e.unordered.setOnce(line, cell)
	e.dates++
	return true
}

var dateHeader = regexp.MustCompile(`(?i)date|time|day|birth|last|since|joined|created|expir|_at$|日|时间|最近|到期`)

// CheckSerials returns an error that asks for the type of a column with a header such as "Last visit" and only values
// such as 45433, which may be numbers or the serial numbers of dates.
func (s *Survey) CheckSerials(column int) error {
	if e, name := &s.columns[column], s.table.Name(column); e.serials > 0 && e.serials == e.values && dateHeader.MatchString(name) {
		return errMaybeSerials.New(name, e.notDate.line, e.notDate.cell).At("type").WithHint("give date:%[1]s or number:%[1]s", name)
	}
	return nil
}

// Type returns what a column holds, or nothing if it is empty. If that is text although most of it is not,
// the note says why.
func (s *Survey) Type(column int) (kind field.Type, note *problem.Problem) {
	e := &s.columns[column]
	switch {
	case e.values == 0 && e.placeholders == 0:
		return "", nil
	case e.values == 0, e.text:
		return field.Text, nil
	case !e.hasCodes && (e.values-e.numbers)*outlierRatio <= e.numbers:
		return field.Number, nil
	case (e.values-e.dates)*outlierRatio <= e.dates:
		return field.Date, nil
	case e.numbers*2 >= e.values:
		return field.Text, noteNotAllNumbers.New(e.notNumber.line, e.notNumber.cell)
	case e.dates*2 >= e.values:
		return field.Text, noteNotAllDates.New(e.notDate.line, e.notDate.cell)
	}
	return field.Text, nil
}
