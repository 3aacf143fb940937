package field

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"
)

// Yearless is a date with no year, as a birthday is often given.
type Yearless struct {
	Month time.Month
	Day   int
}

var (
	monthThenDay = regexp.MustCompile(`^(?:(?:--|0000-)?(\d\d?)-(\d\d?)|(\d\d?) ?[月월] ?(\d\d?) ?[日号號일]?|([a-z]{3,9})\.?[ -](\d\d?)(?:st|nd|rd|th)?)$`)
	dayThenMonth = regexp.MustCompile(`^(\d\d?)(?:st|nd|rd|th|\.)?(?: of)?[ -]([a-z]{3,9})\.?$`)
)

// ReadYearless reads 05-01, 5月1日, May 1 or 1 May. Digits alone have the month first, as in a stored date.
func ReadYearless(text string) (Yearless, bool) {
	if text == "" || len(text) > len("30th of September") {
		return Yearless{}, false
	}
	text = strings.ToLower(width.Fold.String(text))
	if match := monthThenDay.FindStringSubmatch(text); match != nil {
		return YearlessOf(match[1]+match[3]+match[5], match[2]+match[4]+match[6])
	}
	if match := dayThenMonth.FindStringSubmatch(text); match != nil {
		return YearlessOf(match[2], match[1])
	}
	return Yearless{}, false
}

// YearlessOf builds a Yearless, and reports whether the day exists in a leap year. The month is a number or a
// lower-case English name.
func YearlessOf(month, day string) (Yearless, bool) {
	const leapYear = 2000
	date := Yearless{Month: monthOf(month)}
	date.Day, _ = strconv.Atoi(day) // No month has a day 0.
	_, m, d := time.Date(leapYear, date.Month, date.Day, 0, 0, 0, 0, time.UTC).Date()
	return date, date == Yearless{m, d}
}

func monthOf(text string) time.Month {
	if number, err := strconv.Atoi(text); err == nil {
		return time.Month(number)
	}
	for month := time.January; month <= time.December; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), text) {
			return month
		}
	}
	return 0
}

// String is how the date is stored and printed: 05-01.
func (y Yearless) String() string { return fmt.Sprintf("%02d-%02d", int(y.Month), y.Day) }
