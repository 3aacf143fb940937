package sheet

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

const (
	secondsInDay            = 24 * 60 * 60
	firstSerialPastYear9999 = 2958466
)

// serialEpoch is day 0 of a workbook's dates.
var serialEpoch = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)

// columnFormat records what the number formats of a column have hidden or changed.
type columnFormat struct {
	scale                 int
	hidesYear, dropsZeros bool
}

// Scale returns the power of ten that a column's number format has divided its cells by, without showing a unit: 4 where
// 123400 is read as 12.34. It is 0 for any other column, and covers the Sample and the rows read so far.
func (t *Table) Scale(column int) int {
	if t.display == nil {
		return 0
	}
	return t.display.columns[column].scale
}

// HidesYear reports whether a column has dates whose format shows no year. Their year is often just that in which they
// were typed. It covers the Sample and the rows read so far.
func (t *Table) HidesYear(column int) bool {
	return t.display != nil && t.display.columns[column].hidesYear
}

// DropsZeros reports whether a column has number cells that show one decimal, where 5.1 may have been typed as 5.10. It
// covers the Sample and the rows read so far.
func (t *Table) DropsZeros(column int) bool {
	return t.display != nil && t.display.columns[column].dropsZeros
}

// formatNumber formats a number cell as the sheet displays it, but in a form that parses unambiguously. It records in
// seen what that text does not reveal.
func (s *displayRows) formatNumber(stored string, format *numberFormat, seen *columnFormat) string {
	stored = strings.TrimSpace(stored)
	number, err := strconv.ParseFloat(stored, 64)
	if err != nil || math.IsNaN(number) || math.Abs(number) > 1e308 {
		return clean(stored)
	}
	section := format.sectionFor(number)
	switch section.kind {
	case literalSection:
		return section.word
	case dateSection, clockSection, durationSection:
		if number >= 0 && number < firstSerialPastYear9999 {
			seen.hidesYear = seen.hidesYear || section.hidesYear
			return s.formatSerial(number, section.kind)
		}
	case generalSection, digitSection:
	}
	if !section.hasUnit {
		seen.scale = cmp.Or(seen.scale, section.scale)
	}
	// A negative number stays negative even if the format shows its sign only by a colour.
	negative := (number < 0) != format.reversesSign()
	shown := digitsOf(stored, number)
	seen.dropsZeros = seen.dropsZeros || len(shown.fraction) == 1 && section.minDecimals < 2
	return section.format(shown, negative, s.mark)
}

func (s *section) format(f decimalDigits, negative bool, mark DecimalMark) string {
	prefix, suffix := s.prefix, s.suffix
	if s.percent {
		f, suffix = f.shift(2), "%"
	}
	// A scaled number is not rounded, or 123,456 yuan would become 123,000.
	f = f.shift(-s.scale)
	if s.kind == digitSection && s.scale == 0 {
		f = f.round(s.maxDecimals)
	}
	digits := f.format(s.digits, s.minDecimals, mark)
	if prefix == "+" && !isCode(prefix+digits) { // Only a phone needs its plus.
		prefix = ""
	}
	switch {
	case f.isZero():
	case negative:
		prefix = "-" + prefix
	case s.credit:
		suffix += " Cr"
	}
	return prefix + digits + suffix
}

// formatSerial gives the whole of a date, even where the format leaves out its year or its time.
func (s *displayRows) formatSerial(serial float64, kind sectionKind) string {
	const missingLeapDay = 60
	epoch := serialEpoch
	if s.layout.date1904 {
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	} else if serial < missingLeapDay { // Spreadsheets count a 29 February 1900.
		epoch = epoch.AddDate(0, 0, 1)
	}
	moment := serialTime(epoch, serial)
	switch {
	case kind == durationSection:
		return fmt.Sprintf("%02d:%s", (moment.Unix()-epoch.Unix())/3600, moment.Format("04:05"))
	case kind == clockSection && serial < 1:
		return moment.Format(time.TimeOnly)
	case serial == 0 && !s.layout.date1904: // What a formula makes of an empty date.
		return ""
	case moment.Unix()%secondsInDay == 0:
		return moment.Format(time.DateOnly)
	}
	return moment.Format(time.DateTime)
}

func serialTime(epoch time.Time, serial float64) time.Time {
	return time.Unix(epoch.Unix()+int64(math.Round(serial*secondsInDay)), 0).UTC()
}
