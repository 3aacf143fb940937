package sheet

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// DateOrder is the order of day, month and year in a date such as 01/02/03.
type DateOrder string

// The orders.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
	YearFirst  DateOrder = "ymd"
)

var (
	dateOrders = [...]DateOrder{DayFirst, MonthFirst, YearFirst}
	months     = strings.Fields("january february march april may june july august september october november december")
	weekdays   = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
	fillers    = strings.Fields("st nd rd th of at t 年 月 日 号")
	chineseDay = regexp.MustCompile(`\(?(?:星期|周)[一二三四五六日天]\)?`)
	clockForm  = regexp.MustCompile(`^(上午|下午)? ?(\d{1,2})[:时点](\d\d?)(?:[:分](\d\d?)(?:[.,]\d+)?秒?|分)? ?(?:([ap])\.?m\.?)?` +
		` ?(z|utc|gmt)?(?:([+-])(\d\d?):?(\d\d)?)?$`)
)

// Time reads a date as people write it, with or without a time of day: 2024-05-01, 1/5/2024 14:30, 2024年5月1日 or
// May 1st, 2024, or as the serial number of a date cell that lost its format. The order matters only where the text does not settle it. The result is in zone, as is a time that
// names no zone of its own.
func Time(cell string, order DateOrder, zone *time.Location) (time.Time, bool) {
	if serial, ok := dateSerial(cell); ok {
		cell = serialTime(serialEpoch, serial).Format(time.DateTime)
	} else if len(cell) == len("20240501") && isDigits(cell) {
		cell = cell[:4] + "-" + cell[4:6] + "-" + cell[6:]
	}
	written, ok := splitDate(cell)
	if !ok {
		return time.Time{}, false
	}
	found, ok := written.day(order)
	if !ok {
		return time.Time{}, false
	}
	in := zone
	if written.zone != nil {
		in = written.zone
	}
	moment := time.Date(found.year, time.Month(found.month), found.day, 0, 0, written.seconds, 0, in).In(zone)
	if written.zone == nil && moment.Day() != found.day { // A clock change skipped this midnight.
		moment = moment.Add(time.Hour)
	}
	return moment, true
}

// dateSerial reads a number that a spreadsheet would show as a date from 1927 to 2064.
func dateSerial(cell string) (float64, bool) {
	const first, last = 10_000, 60_000
	if leadingDigits(cell) != len("45433") {
		return 0, false
	}
	serial, err := strconv.ParseFloat(cell, 64)
	return serial, err == nil && first <= serial && serial < last
}

type day struct{ year, month, day int }

// writtenDate is a date taken apart.
type writtenDate struct {
	parts [3]string
	// order is set if the spelling allows only one.
	order   DateOrder
	seconds int
	zone    *time.Location
}

func splitDate(cell string) (written writtenDate, ok bool) {
	const shortest, longest = len("1/2/03"), 64
	if len(cell) < shortest || len(cell) > longest {
		return written, false
	}
	if len(cell) == len(time.DateOnly) && cell[4] == '-' && cell[7] == '-' { // Most dates, which need none of what follows.
		if parts := [...]string{cell[:4], cell[5:7], cell[8:]}; isDigits(parts[0]) && isDigits(parts[1]) && isDigits(parts[2]) {
			return writtenDate{parts: parts, order: YearFirst}, true
		}
	}
	if !hasTwoNumbers(cell) {
		return written, false
	}
	text := strings.ToLower(foldWidth(cell))
	if strings.ContainsAny(text, "期周") {
		text = chineseDay.ReplaceAllString(text, " ")
	}
	if at := strings.IndexAny(text, ":时点"); at >= 0 {
		date := strings.TrimRight(strings.TrimRight(text[:at], "0123456789"), "上下午 ")
		if !written.readClock(strings.TrimSpace(text[len(date):])) {
			return written, false
		}
		text = date
	}
	return written, written.readParts(text)
}

// hasTwoNumbers is true of every date, and of few other texts.
func hasTwoNumbers(cell string) bool {
	first := strings.IndexFunc(cell, isAnyDigit)
	return first >= 0 && strings.ContainsFunc(strings.TrimLeftFunc(cell[first:], isAnyDigit), isAnyDigit)
}

func (w *writtenDate) readParts(text string) bool {
	parts, marks := 0, 0
	for text != "" {
		end := leadingDigits(text)
		if end == 0 {
			if end = strings.IndexFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }); end < 0 {
				end = len(text)
			}
		}
		word := text[:max(end, 1)]
		text = text[len(word):]
		switch {
		case word == "/" || word == "-" || word == ".":
			marks++
		case word == " " || word == ",":
		case isDigit(word[0]) && parts < len(w.parts):
			w.parts[parts], parts = word, parts+1
		case word == "年":
			w.order = YearFirst
		case abbreviates(word, months) >= 0 && parts < 2 && w.order == "":
			w.order = [...]DateOrder{MonthFirst, DayFirst}[parts]
			w.parts[parts], parts = strconv.Itoa(abbreviates(word, months)+1), parts+1
		case !slices.Contains(fillers, word) && abbreviates(word, weekdays) < 0:
			return false
		}
	}
	spelledOut := w.order != ""
	if len(w.parts[0]) == len("2024") {
		w.order = YearFirst
	}
	return parts == len(w.parts) && (spelledOut || marks >= 2)
}

func abbreviates(word string, names []string) int {
	return slices.IndexFunc(names, func(name string) bool { return len(word) >= 3 && strings.HasPrefix(name, word) })
}

func (w *writtenDate) readClock(text string) bool {
	match := clockForm.FindStringSubmatch(text)
	if match == nil {
		return false
	}
	hour, minute, second := atoi(match[2]), atoi(match[3]), atoi(match[4])
	switch half := match[1] + match[5]; {
	case (half == "p" || half == "下午") && hour < 12:
		hour += 12
	case (half == "a" || half == "上午") && hour == 12:
		hour = 0
	}
	w.seconds = (hour*60+minute)*60 + second
	if match[6] != "" || match[7] != "" {
		w.zone = time.FixedZone("", atoi(match[7]+"1")*(atoi(match[8])*60+atoi(match[9]))*60)
	}
	return hour < 24 && minute < 60 && second < 60
}

// day returns the date that the parts make in an order, if they make one.
func (w writtenDate) day(order DateOrder) (day, bool) {
	if w.order != "" {
		order = w.order
	}
	d, m, y := w.parts[0], w.parts[1], w.parts[2]
	switch order {
	case MonthFirst:
		d, m = m, d
	case YearFirst:
		d, y = y, d
	}
	found := day{atoi(y), atoi(m), atoi(d)}
	if len(y) == 2 { // As in Excel, 29 is 2029 and 30 is 1930.
		found.year = 1930 + (found.year+70)%100
	}
	if len(d) > 2 || len(m) > 2 || len(y) > 4 || found.year < 1000 || found.month < 1 || found.month > 12 {
		return found, false
	}
	return found, time.Date(found.year, time.Month(found.month), found.day, 0, 0, 0, 0, time.UTC).Day() == found.day
}

// atoi reads digits, and takes none for 0.
func atoi(digits string) int {
	if digits == "" {
		return 0
	}
	number, _ := strconv.Atoi(digits)
	return number
}
