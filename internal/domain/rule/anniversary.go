package rule

import (
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
)

const secondsPerDay = 24 * 60 * 60

// A date with no year is encoded as a NaN whose payload holds the month and the day, one byte each. Every operation
// that needs the year therefore treats it as missing.
const yearlessBits, monthShift, dayShift = 0x7ffc << 48, 16, 8

// Yearless encodes a date with no year for a date column.
func Yearless(date field.Yearless) float64 {
	return math.Float64frombits(yearlessBits | uint64(date.Month)<<monthShift | uint64(date.Day)<<dayShift) //nolint:gosec // Both are below 32.
}

func isBlankDate(date float64) bool {
	return math.IsNaN(date) && math.Float64bits(date)&yearlessBits != yearlessBits
}

func monthAndDay(date float64) (time.Month, int) {
	if bits := math.Float64bits(date); math.IsNaN(date) {
		return time.Month(bits >> monthShift & 0xff), int(bits >> dayShift & 0xff)
	}
	_, month, day := time.Unix(int64(date)*secondsPerDay, 0).UTC().Date()
	return month, day
}

// untilAnniversary counts the days from today to the next day with a date's month and day, which is 0 on the day itself.
func untilAnniversary(now time.Time) func(today, date float64) float64 {
	return func(today, date float64) float64 {
		if isBlankDate(date) {
			return date
		}
		month, day := monthAndDay(date)
		next := anniversary(now.Year(), month, day)
		if next < today {
			next = anniversary(now.Year()+1, month, day)
		}
		return next - today
	}
}

// anniversary returns the day of a month and day in a year. In a common year 29 February falls on the 28th, so that it
// comes once a year and in its own month.
func anniversary(year int, month time.Month, day int) float64 {
	at := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	if at.Month() != month {
		return field.Day(at) - 1
	}
	return field.Day(at)
}
