package field

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"
)

const (
	secondsPerDay = 24 * 60 * 60
	dateAndMinute = "2006-01-02 15:04"
	timeOfDay     = `(?:[ T]+(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([AaPp][Mm])?(Z|[+-]\d\d:?\d\d)?)?$`
)

var yearFirst = regexp.MustCompile(`^(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?) ?[日号]?` + timeOfDay)

// ReadDate returns a date such as 2024/5/1, 20240501 or 2024年5月1日 as 2024-05-01. A time of day other than midnight is kept
// after it, for messages to print; rules compare only the day. A zone is dropped, so use InZone first.
func ReadDate(text string) (stored string, ok bool) {
	date, ok := readDate(text)
	switch {
	case !ok:
		return "", false
	case date.Second() != 0:
		return date.Format(time.DateTime), true
	case date.Hour() != 0 || date.Minute() != 0:
		return date.Format(dateAndMinute), true
	default:
		return date.Format(time.DateOnly), true
	}
}

// InZone converts a timestamp with an explicit offset, such as 2026-03-01T17:30:00Z, to the local time of a zone. Any
// other text is returned unchanged.
func InZone(text string, zone *time.Location) string {
	if len(text) <= len(time.DateOnly) || !strings.ContainsAny(text[len(time.DateOnly):], "Z+-Ｚ＋－") { // Fast path: there is no offset.
		return text
	}
	match := yearFirst.FindStringSubmatch(width.Fold.String(text))
	if match == nil {
		return text
	}
	written, ok := calendarDate(match[1], match[2], match[3], match[4:])
	own, err := time.Parse("Z0700", strings.ReplaceAll(match[len(match)-1], ":", ""))
	if !ok || err != nil {
		return text
	}
	_, offset := own.Zone()
	return written.Add(-time.Duration(offset) * time.Second).In(zone).Format(time.DateTime)
}

// Day counts the days from 1970-01-01 to the date that t has in its own zone.
func Day(t time.Time) float64 {
	year, month, day := t.Date()
	return float64(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

func readDate(text string) (time.Time, bool) {
	if !startsLikeNumber(text) {
		return time.Time{}, false
	}
	if layout := storedLayout(text); layout != "" {
		if date, err := time.Parse(layout, text); err == nil {
			return date, true
		}
	}
	if IsEightDigitDate(text) {
		text = text[:4] + "-" + text[4:6] + "-" + text[6:]
	}
	if match := yearFirst.FindStringSubmatch(width.Fold.String(text)); match != nil {
		return calendarDate(match[1], match[2], match[3], match[4:])
	}
	return time.Time{}, false
}

// IsEightDigitDate reports whether a number may be a date such as 19900501.
func IsEightDigitDate(text string) bool {
	const layout = "20060102"
	if len(text) != len(layout) || text[:2] != "19" && text[:2] != "20" {
		return false
	}
	_, err := time.Parse(layout, text)
	return err == nil
}

// storedLayout returns the layout of a date that ReadDate may have written, or "". Such dates skip the regular
// expression.
func storedLayout(text string) string {
	for _, layout := range [...]string{time.DateOnly, dateAndMinute, time.DateTime} {
		if len(text) == len(layout) && text[4] == '-' {
			return layout
		}
	}
	return ""
}

// calendarDate builds a time from matched digits, and reports whether it exists. clock holds the submatches of
// timeOfDay.
func calendarDate(year, month, day string, clock []string) (time.Time, bool) {
	number := func(digits string) int {
		parsed, _ := strconv.Atoi(digits) // An absent part is zero.
		return parsed
	}
	hour, minute, second := number(clock[0]), number(clock[1]), number(clock[2])
	switch half := strings.ToUpper(clock[3]); {
	case half == "PM" && hour < 12:
		hour += 12
	case half == "AM" && hour == 12:
		hour = 0
	}
	date := time.Date(number(year), time.Month(number(month)), number(day), hour, minute, second, 0, time.UTC)
	return date, int(date.Month()) == number(month) && date.Day() == number(day) && hour < 24 && minute < 60 && second < 60
}
