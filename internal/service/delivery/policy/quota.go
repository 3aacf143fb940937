package policy

import (
	"math"
	"time"
)

// Quota limits the SMS that a merchant sends in a day of its own time zone. Codes do not count, so that no campaign can
// keep people from signing in.
type Quota struct {
	// Daily is 0 for no limit.
	Daily int64
	// Day is the start of the current day. Used counts the messages marked as sending since then, less those that were
	// certainly not taken.
	Day  time.Time
	Used int64
}

// On returns the quota at a time in the merchant's zone. The count starts again if a new day has begun.
func (q Quota) On(now time.Time) Quota {
	year, month, day := now.Date()
	if began := time.Date(year, month, day, 0, 0, 0, 0, now.Location()).UTC(); began.After(q.Day) {
		q.Day, q.Used = began, 0
	}
	return q
}

// NextDay returns when the count starts again in a zone.
func (q Quota) NextDay(zone *time.Location) time.Time { return q.Day.In(zone).AddDate(0, 0, 1) }

// Left is how many more messages it allows.
func (q Quota) Left() int64 {
	if q.Daily == 0 {
		return math.MaxInt32
	}
	return max(q.Daily-q.Used, 0)
}
