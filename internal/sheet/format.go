package sheet

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A spreadsheet keeps this many digits of a number.
const significantDigits = 15

// numberFormat is what a number cell's format says about its meaning.
type numberFormat struct {
	date, clock, percent bool
	// A format such as 00000 pads the digits, and one such as 0.00 the decimals. Nothing is ever rounded away.
	digits, decimals int
}

// Quoted text, escaped and padding characters, colours and locales, and the name of no format.
var formatDecoration = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general`)

// builtInFormat knows the formats that are stored by number alone, those of East Asian Excel and WPS among them.
func builtInFormat(id int) *numberFormat {
	within := func(first, last int) bool { return first <= id && id <= last }
	clock := within(18, 21) || within(32, 35) || within(45, 47) || within(55, 56)
	format := &numberFormat{clock: clock, date: !clock && (within(14, 22) || within(27, 36) || within(50, 58)), percent: within(9, 10)}
	if slices.Contains([]int{2, 4, 7, 8, 10, 39, 40, 43, 44}, id) {
		format.decimals = 2
	}
	return format
}

const longestFormatCode = 512

func parseFormat(code string) *numberFormat {
	code, _, _ = strings.Cut(formatDecoration.ReplaceAllString(strings.ToLower(code), ""), ";")
	switch {
	case strings.ContainsAny(code, "yd"), strings.Contains(code, "mmm"):
		return &numberFormat{date: true}
	case strings.ContainsAny(code, "hs"):
		return &numberFormat{clock: true}
	case strings.Trim(code, "0") == "":
		return &numberFormat{digits: min(len(code), 2*significantDigits)}
	case strings.Contains(code, "e"):
		return &numberFormat{}
	}
	_, fraction, _ := strings.Cut(code, ".")
	return &numberFormat{percent: strings.Contains(code, "%"), decimals: min(strings.Count(fraction, "0"), significantDigits)}
}

// showNumber spells a number cell in the one way that reads back without doubt.
func (w *shownRows) showNumber(stored string, own *numberFormat) string {
	number, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
	if err != nil {
		return clean(stored)
	}
	var format numberFormat
	if own != nil {
		format = *own
	}
	const firstSerialPastYear9999 = 2958466
	if (format.date || format.clock) && number >= 0 && number < firstSerialPastYear9999 {
		return w.showSerial(number, format)
	}
	text, unit := stored, ""
	if format.percent {
		number, unit = number*100, "%"
	}
	if format.percent || !isDigits(stored) { // 0.1 + 0.2 is stored as 0.30000000000000004.
		number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'e', significantDigits-1, 64), 64)
		text = strconv.FormatFloat(number, 'f', -1, 64)
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if isDigits(whole) {
		whole = zeros(format.digits-len(whole)) + whole
	}
	if fraction += zeros(format.decimals - len(fraction)); fraction == "" {
		return whole + unit
	}
	if w.mark == Comma {
		return whole + "," + fraction + unit
	}
	return whole + "." + fraction + unit
}

func zeros(count int) string { return strings.Repeat("0", max(count, 0)) }

func (w *shownRows) showSerial(serial float64, format numberFormat) string {
	const missingLeapDay = 60
	epoch := serialEpoch
	if w.layout.date1904 {
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	} else if serial < missingLeapDay { // Spreadsheets count a 29 February 1900.
		epoch = epoch.AddDate(0, 0, 1)
	}
	moment := serialTime(epoch, serial)
	switch {
	case format.clock && serial < 1:
		return moment.Format(time.TimeOnly)
	case serial == 0 && !w.layout.date1904: // What a formula makes of an empty date.
		return ""
	case moment.Unix()%secondsInDay == 0:
		return moment.Format(time.DateOnly)
	}
	return moment.Format(time.DateTime)
}

const secondsInDay = 24 * 60 * 60

func serialTime(epoch time.Time, serial float64) time.Time {
	return time.Unix(epoch.Unix()+int64(math.Round(serial*secondsInDay)), 0).UTC()
}

// serialEpoch is day 0 of a workbook's dates.
var serialEpoch = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
