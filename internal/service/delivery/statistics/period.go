package statistics

import (
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

const (
	day = 24 * time.Hour
	// No zone is further than this from UTC.
	maxUTCOffset = 15 * time.Hour
	defaultDays  = 30
)

var maxDays = map[string]int{"day": 366, "hour": 31}

var (
	errDate     = problem.Define(problem.Invalid, "invalid_date", "%.40q is not a date such as 2027-01-31", "%.40q 不是有效的日期（如 2027-01-31）")
	errBackward = problem.Define(problem.Invalid, "invalid_range", "the range ends before it begins", "结束日期早于开始日期")
	errTooLong  = problem.Define(problem.Invalid, "range_too_long",
		"a range may have %d days, or %d by hour", "时间范围最多 %d 天，按小时统计时最多 %d 天")
	errTimezone = problem.Define(problem.Invalid, "invalid_timezone",
		"%.60q is not a time zone such as Asia/Shanghai", "%.60q 不是有效的时区（如 Asia/Shanghai）")
)

// Period is a range of days, and whether its series is by day or by hour.
type Period struct {
	From string `query:"from" doc:"The first day, as YYYY-MM-DD. By default the range has 30 days."`
	To   string `query:"to" doc:"The last day. Today by default."`
	By   string `query:"by" enum:"day,hour" default:"day" doc:"A range may have 366 days, or 31 by hour."`
}

// calendar maps the UTC hours of the totals to the buckets of a series.
type calendar struct {
	Period
	first, last time.Time
	starts      []time.Time
	// bucketOf has the index in starts of each hour, by its Unix milliseconds.
	bucketOf map[int64]int
}

// calendar assigns each hour to the local day in which it begins, so days of 23 or 25 hours need no special case.
func (p Period) calendar(timezone string, now time.Time) (calendar, error) {
	zone, err := time.LoadLocation(timezone)
	if err != nil || timezone == "" || timezone == "Local" {
		return calendar{}, errTimezone.New(timezone).At("timezone")
	}
	from, to, err := p.dates(now.In(zone))
	if err != nil {
		return calendar{}, err
	}
	c := calendar{Period: Period{From: from.Format(time.DateOnly), To: to.Format(time.DateOnly), By: p.By}, bucketOf: map[int64]int{}}
	var previous time.Time
	for hour := from.Add(-maxUTCOffset); hour.Before(to.Add(day + maxUTCOffset)); hour = hour.Add(time.Hour) {
		date := dateOf(hour.In(zone))
		if date.Before(from) || date.After(to) {
			continue
		}
		if c.starts == nil {
			c.first = hour
		}
		if p.By == "hour" || date.After(previous) {
			c.starts = append(c.starts, hour.In(zone))
			previous = date
		}
		c.last = hour
		c.bucketOf[hour.UnixMilli()] = len(c.starts) - 1
	}
	return c, nil
}

func (p Period) dates(now time.Time) (from, to time.Time, err error) {
	to, err = parseDate(p.To, dateOf(now))
	if err != nil {
		return from, to, problem.In("to", err)
	}
	from, err = parseDate(p.From, to.AddDate(0, 0, 1-defaultDays))
	if err != nil {
		return from, to, problem.In("from", err)
	}
	if to.Before(from) {
		return from, to, errBackward.New().At("from")
	}
	if !to.Before(from.AddDate(0, 0, maxDays[p.By])) {
		return from, to, errTooLong.New(maxDays["day"], maxDays["hour"]).At("from")
	}
	return from, to, nil
}

func parseDate(text string, fallback time.Time) (time.Time, error) {
	if text == "" {
		return fallback, nil
	}
	date, err := time.Parse(time.DateOnly, text)
	if err != nil || date.Year() < 2000 { // Zones had offsets long ago that RFC 3339 cannot spell.
		return date, errDate.New(text)
	}
	return date, nil
}

func dateOf(local time.Time) time.Time {
	year, month, date := local.Date()
	return time.Date(year, month, date, 0, 0, 0, 0, time.UTC)
}
