package sheet

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// Values that are outnumbered this many times over are slips, and have no say in how their column is read.
const slipOdds = 50

// Survey learns how to read each column from all of its values, so that the order of the rows makes no difference.
type Survey struct {
	table   *Table
	columns []evidence
}

// sighting is the first cell that showed something.
type sighting struct {
	line, column int
	cell         string
}

func (s sighting) in(column int) sighting {
	if s.line != 0 {
		s.column = column
	}
	return s
}

func (s *sighting) note(line int, cell string) {
	if s.line == 0 {
		*s = sighting{line: line, cell: fmt.Sprintf("%.40s", cell)}
	}
}

type evidence struct {
	values, placeholders, numbers, dates, serials int
	notNumber, notDate                            sighting
	// codes is set by digits that no number could keep, and by amounts in several currencies.
	codes    bool
	currency string
	// text is set by a cell that is known to be text.
	text bool
	// The numbers that only one mark can read, and the first that the two read differently.
	pointOnly, commaOnly int
	eitherMark, anyComma sighting
	// For each order, the dates that it cannot read, and the first that it and the next order read differently.
	misfits   [len(dateOrders)]int
	disputed  [len(dateOrders)]sighting
	unordered sighting
}

// Survey returns a survey that has seen nothing.
func (t *Table) Survey() *Survey { return &Survey{table: t, columns: make([]evidence, len(t.Headers))} }

// Add takes in one cell.
func (s *Survey) Add(line, column int, cell string) {
	e := &s.columns[column]
	switch {
	case cell == "":
		return
	case e.addNumber(line, cell):
		e.notDate.note(line, cell)
		if _, ok := dateSerial(cell); ok {
			e.serials++
		}
	case e.addDate(line, cell):
		e.notNumber.note(line, cell)
	case IsPlaceholder(cell):
		e.placeholders++
		return
	default:
		e.codes = e.codes || isCode(cell)
		e.notNumber.note(line, cell)
		e.notDate.note(line, cell)
	}
	e.values++
}

// AddText takes in a cell that is known to be text, which makes its column text whatever the others look like.
func (s *Survey) AddText(line, column int, cell string) {
	s.Add(line, column, cell)
	s.columns[column].text = s.columns[column].text || cell != ""
}

func (e *evidence) addNumber(line int, cell string) bool {
	n := splitNumeral(cell)
	withPoint, point := n.plain(Point)
	withComma, comma := n.plain(Comma)
	switch {
	case !point && !comma:
		return false
	case !comma:
		e.pointOnly++
	case !point:
		e.commaOnly++
		e.anyComma.note(line, cell)
	case withPoint != withComma:
		e.eitherMark.note(line, cell)
	}
	if currency := sameCurrency(n.currency); currency != "" {
		if e.currency = cmp.Or(e.currency, currency); currency != e.currency {
			e.codes = true
			e.notNumber.note(line, cell)
		}
	}
	e.numbers++
	return true
}

func sameCurrency(sign string) string {
	switch sign {
	case "元", "RMB", "CNY":
		return "¥"
	case "US$", "USD":
		return "$"
	}
	return sign
}

func (e *evidence) addDate(line int, cell string) bool {
	written, ok := splitDate(cell)
	if !ok {
		return false
	}
	if written.order != "" {
		if _, ok = written.day(written.order); ok {
			e.dates++
		}
		return ok
	}
	var days [len(dateOrders)]day
	var fits [len(dateOrders)]bool
	for i, order := range dateOrders {
		days[i], fits[i] = written.day(order)
	}
	if !slices.Contains(fits[:], true) {
		return false
	}
	for i := range dateOrders {
		if next := (i + 1) % len(dateOrders); !fits[i] {
			e.misfits[i]++
		} else if fits[next] && days[i] != days[next] {
			e.disputed[i].note(line, cell)
		}
	}
	e.unordered.note(line, cell)
	e.dates++
	return true
}

var dateHeader = regexp.MustCompile(`(?i)date|time|day|birth|last|since|joined|created|expir|_at$|日|时间|最近|到期`)

// CheckSerials refuses to guess at a column that is headed like dates, and holds only what may be their serial numbers.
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
	case !e.codes && (e.values-e.numbers)*slipOdds <= e.numbers:
		return field.Number, nil
	case (e.values-e.dates)*slipOdds <= e.dates:
		return field.Date, nil
	case e.numbers*2 >= e.values:
		return field.Text, noteNotAllNumbers.New(e.notNumber.line, e.notNumber.cell)
	case e.dates*2 >= e.values:
		return field.Text, noteNotAllDates.New(e.notDate.line, e.notDate.cell)
	}
	return field.Text, nil
}
