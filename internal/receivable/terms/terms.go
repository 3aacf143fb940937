// Package terms reads payment terms, and derives due dates from them.
package terms

import (
	"time"

	"github.com/hongyan-sms/hongyan/internal/day"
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
func (t Terms) Due(invoiced day.Day) day.Day {
	date := t.endOf.end(invoiced.Plus(t.leadDays).Time())
	dayOfMonth := t.dayOfMonth
	if dayOfMonth == 0 && t.endOf >= month {
		dayOfMonth = lastDay
	} else if dayOfMonth == 0 {
		dayOfMonth = date.Day()
	}
	due := dayIn(date, t.months, dayOfMonth)
	if day.Of(due) < invoiced { // This month's payday has passed.
		due = dayIn(date, t.months+1, dayOfMonth)
	}
	return day.Of(due).Plus(t.days)
}

func (p period) end(date time.Time) time.Time {
	switch p {
	case sameDay:
		return date
	case week:
		return date.AddDate(0, 0, (7-int(date.Weekday()))%7)
	case tenDays:
		return nextOf(date, 10, 20)
	case halfMonth:
		return nextOf(date, 15)
	default:
		length := map[period]int{month: 1, quarter: 3, halfYear: 6, year: 12}[p]
		return dayIn(date, (length-int(date.Month())%length)%length, lastDay)
	}
}

// nextOf returns the first of some days of a date's month that has not passed, or else its last day.
func nextOf(date time.Time, days ...int) time.Time {
	for _, dayOfMonth := range days {
		if date.Day() <= dayOfMonth {
			return dayIn(date, 0, dayOfMonth)
		}
	}
	return dayIn(date, 0, lastDay)
}

// dayIn returns a day of the month that is some months after a date's.
func dayIn(date time.Time, months, dayOfMonth int) time.Time {
	last := time.Date(date.Year(), date.Month()+time.Month(months)+1, 0, 0, 0, 0, 0, time.UTC)
	return last.AddDate(0, 0, min(dayOfMonth-last.Day(), 0))
}
