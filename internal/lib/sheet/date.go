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

// Time parses a date as people write it, with or without a time of day: 2024-05-01, 1/5/2024 14:30, 2024年5月1日, May 1st,
// 2024, or the serial number of a date cell that lost its format. The order is used only if the text is ambiguous. The
// result is in zone, which is also assumed for a time that names no zone.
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
	found, ok := written.resolve(order)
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

type calendarDay struct{ year, month, day int }

// dateParts is a date split into its three numbers, in the order written, and its time of day.
type dateParts struct {
	parts [3]string
	// order is set if the spelling allows only one.
	order   DateOrder
	seconds int
	zone    *time.Location
}

// splitDate splits a date into its parts. It does not check that they make a real day.
func splitDate(cell string) (written dateParts, ok bool) {
	const minBytes, maxBytes = len("1/2/03"), 64
	if len(cell) < minBytes || len(cell) > maxBytes {
		return written, false
	}
	if len(cell) == len(time.DateOnly) && cell[4] == '-' && cell[7] == '-' { // The fast path, for 2024-05-01.
		if parts := [...]string{cell[:4], cell[5:7], cell[8:]}; isDigits(parts[0]) && isDigits(parts[1]) && isDigits(parts[2]) {
			return dateParts{parts: parts, order: YearFirst}, true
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

// hasTwoNumbers is a cheap filter: every date has two separate runs of digits, and few other texts do.
func hasTwoNumbers(cell string) bool {
	first := strings.IndexFunc(cell, isAnyDigit)
	return first >= 0 && strings.ContainsFunc(strings.TrimLeftFunc(cell[first:], isAnyDigit), isAnyDigit)
}

// readParts parses the date without its time. It needs three numbers or month names, and either two separators, as in
// 1/5/24, or a word that fixes the order, as in "1 May 2024" and 2024年5月1日.
func (w *dateParts) readParts(text string) bool {
	parts, separators := 0, 0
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
			separators++
		case word == " " || word == ",":
		case isDigit(word[0]) && parts < len(w.parts):
			w.parts[parts] = word
			parts++
		case word == "年":
			w.order = YearFirst
		case indexOfAbbreviation(word, months) >= 0 && parts < 2 && w.order == "":
			w.order = [...]DateOrder{MonthFirst, DayFirst}[parts]
			w.parts[parts] = strconv.Itoa(indexOfAbbreviation(word, months) + 1)
			parts++
		case !slices.Contains(fillers, word) && indexOfAbbreviation(word, weekdays) < 0:
			return false
		}
	}
	spelledOut := w.order != ""
	if len(w.parts[0]) == len("2024") {
		w.order = YearFirst
	}
	return parts == len(w.parts) && (spelledOut || separators >= 2)
}

// indexOfAbbreviation returns the index of the name that word abbreviates to three letters or more, or -1.
func indexOfAbbreviation(word string, names []string) int {
	return slices.IndexFunc(names, func(name string) bool { return len(word) >= 3 && strings.HasPrefix(name, word) })
}

// readClock parses a time of day with an optional zone, such as "2:30 pm", 下午2点30分 or 14:30:00+08:00.
func (w *dateParts) readClock(text string) bool {
	match := clockForm.FindStringSubmatch(text)
	if match == nil {
		return false
	}
	hour, minute, second := atoi(match[2]), atoi(match[3]), atoi(match[4])
	switch meridiem := match[1] + match[5]; {
	case (meridiem == "p" || meridiem == "下午") && hour < 12:
		hour += 12
	case (meridiem == "a" || meridiem == "上午") && hour == 12:
		hour = 0
	}
	w.seconds = (hour*60+minute)*60 + second
	if match[6] != "" || match[7] != "" {
		w.zone = time.FixedZone("", atoi(match[7]+"1")*(atoi(match[8])*60+atoi(match[9]))*60)
	}
	return hour < 24 && minute < 60 && second < 60
}

// resolve returns the date that the parts make in an order, if they make one.
func (w dateParts) resolve(order DateOrder) (calendarDay, bool) {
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
	found := calendarDay{atoi(y), atoi(m), atoi(d)}
	if len(y) == 2 { // As in Excel, 29 is 2029 and 30 is 1930.
		found.year = 1930 + (found.year+70)%100
	}
	if len(d) > 2 || len(m) > 2 || len(y) > 4 || found.year < 1000 || found.month < 1 || found.month > 12 {
		return found, false
	}
	return found, time.Date(found.year, time.Month(found.month), found.day, 0, 0, 0, 0, time.UTC).Day() == found.day
}

// atoi parses digits, and returns 0 for an empty string.
func atoi(digits string) int {
	if digits == "" {
		return 0
	}
	number, _ := strconv.Atoi(digits)
	return number
}
