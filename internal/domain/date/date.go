// Package date has business dates, which have no time and no zone, and parses the dates and times in API requests.
package date

import (
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// Day is a date as the number of days since 1970-01-01, so subtracting two gives the days between them.
type Day int32

const (
	// Always is before every date, and stands for one that is not given.
	Always Day = 0
	// Never is after every date.
	Never Day = 999_999

	firstYear, lastYear = 1971, 2199
)

var (
	errDate = problem.Define(problem.Invalid, "invalid_date",
		"%.40q is not a date such as 2026-05-01, from %d to %d", "%.40q 不是有效日期（如 2026-05-01，年份须在 %d 至 %d 之间）")
	errFuture = problem.Define(problem.Invalid, "future_date", "%s is still to come; today is %s", "%s 尚未到来，今天是 %s")
)

// Of returns the date that a time has in its own zone.
func Of(t time.Time) Day { return Day(field.Day(t)) }

// In returns the date of t in a named zone. Zones are validated when stored, so an unknown one is ignored.
func In(t time.Time, zone string) Day {
	if location, err := time.LoadLocation(zone); err == nil {
		t = t.In(location)
	}
	return Of(t)
}

// Parse parses a date in the API's format, YYYY-MM-DD.
func Parse(text string) (Day, error) {
	day, err := time.Parse(time.DateOnly, text)
	if err != nil || day.Year() < firstYear || day.Year() > lastYear {
		return 0, errDate.New(text, firstYear, lastYear)
	}
	return Of(day), nil
}

// ParseOr is Parse for a date that may be left out.
func ParseOr(text string, absent Day) (Day, error) {
	if text == "" {
		return absent, nil
	}
	return Parse(text)
}

// ParseUpTo is Parse for a date that must not be in the future. Empty text means today.
func ParseUpTo(text string, today Day) (Day, error) {
	day, err := ParseOr(text, today)
	if day > today {
		return 0, errFuture.New(day, today)
	}
	return day, err
}

// Plus returns the date some days later. The caller must have bounded days.
func (d Day) Plus(days int) Day { return d + Day(days) } //nolint:gosec // See above.

// Time is the date's midnight in UTC.
func (d Day) Time() time.Time { return time.Unix(0, 0).UTC().AddDate(0, 0, int(d)) }

// String is empty for Always and Never.
func (d Day) String() string {
	if d == Always || d == Never {
		return ""
	}
	return d.Time().Format(time.DateOnly)
}
