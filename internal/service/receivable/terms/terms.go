// Package terms reads payment terms, and derives due dates from them.
package terms

import (
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
)

// period is a span whose invoices are billed together, on its last day.
type period int

const (
	sameDay period = iota
	week
	tenDays
	halfMonth
	month
	quarter
	halfYear
	year
)

// lastDay is the last day of any month, since a day that a month lacks becomes its last.
const lastDay = 31

// Terms says when an invoice is due. The steps are taken in the order of the fields.
type Terms struct {
	// leadDays pass before the months are counted, as in "90 days, on the 10th".
	leadDays int
	endOf    period
	months   int
	// dayOfMonth is zero to keep the day.
	dayOfMonth int
	days       int
}

// Due returns the due date of an invoice, which is never before it.
func (t Terms) Due(invoiced date.Day) date.Day {
	day := t.endOf.end(invoiced.Plus(t.leadDays).Time())
	dayOfMonth := t.dayOfMonth
	if dayOfMonth == 0 && t.endOf >= month {
		dayOfMonth = lastDay
	} else if dayOfMonth == 0 {
		dayOfMonth = day.Day()
	}
	due := dayIn(day, t.months, dayOfMonth)
	if date.Of(due) < invoiced { // This month's payday has passed.
		due = dayIn(day, t.months+1, dayOfMonth)
	}
	return date.Of(due).Plus(t.days)
}

func (p period) end(day time.Time) time.Time {
	switch p {
	case sameDay:
		return day
	case week:
		return day.AddDate(0, 0, (7-int(day.Weekday()))%7)
	case tenDays:
		return nextOf(day, 10, 20)
	case halfMonth:
		return nextOf(day, 15)
	default:
		length := map[period]int{month: 1, quarter: 3, halfYear: 6, year: 12}[p]
		return dayIn(day, (length-int(day.Month())%length)%length, lastDay)
	}
}

// nextOf returns the first of some days of a date's month that has not passed, or else its last day.
func nextOf(day time.Time, days ...int) time.Time {
	for _, dayOfMonth := range days {
		if day.Day() <= dayOfMonth {
			return dayIn(day, 0, dayOfMonth)
		}
	}
	return dayIn(day, 0, lastDay)
}

// dayIn returns a day of the month that is some months after a date's.
func dayIn(day time.Time, months, dayOfMonth int) time.Time {
	last := time.Date(day.Year(), day.Month()+time.Month(months)+1, 0, 0, 0, 0, 0, time.UTC)
	return last.AddDate(0, 0, min(dayOfMonth-last.Day(), 0))
}
