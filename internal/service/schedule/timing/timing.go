// Package timing works out when a job fires. It uses neither a database nor a clock.
package timing

import (
	"cmp"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// DefaultZone is the zone of a timing that names none.
const DefaultZone = "Asia/Shanghai"

const (
	maxInterval = 366 * 24 * time.Hour
	// A timing that meets this many days off in a row is taken never to fire.
	maxDaysOff = 500
)

var (
	errShape = problem.Define(problem.Invalid, "invalid_timing",
		"say when it runs: at one time, at an interval or by a cron line", "请设置执行时间：单次、固定间隔或 cron 表达式三选一")
	errInterval = problem.Define(problem.Invalid, "invalid_interval",
		"an interval is from %d seconds to 366 days", "间隔须在 %d 秒至 366 天之间")
	errZone = problem.Define(problem.Invalid, "invalid_timezone",
		"%.64q is not a time zone such as Asia/Shanghai", "%.64q 不是有效的时区（如 Asia/Shanghai）")
	errMisfire = problem.Define(problem.Invalid, "invalid_misfire", "choose whether a late run is made once or skipped", "请选择延误时补执行一次还是跳过")
	errOnce    = problem.Define(problem.Invalid, "invalid_timing",
		"working days are for a job that repeats, not for one with a single time", "“仅工作日”只适用于重复执行的任务，不适用于单次任务")
)

// Normalize fills in a timing's defaults and converts it to its stored form, so that timings can be compared.
func Normalize(t job.Timing) job.Timing {
	t.At = t.At.UTC().Truncate(time.Millisecond)
	t.Every = t.Every.Truncate(time.Millisecond)
	t.Cron = strings.Join(strings.Fields(t.Cron), " ")
	t.Zone = cmp.Or(t.Zone, DefaultZone)
	t.Misfire = cmp.Or(t.Misfire, job.RunOnce)
	return t
}

// Plan is a parsed timing.
type Plan struct {
	timing   job.Timing
	since    time.Time
	zone     *time.Location
	cron     *cron.SpecSchedule
	calendar Calendar
}

// Parse validates a normalized timing. An interval counts from since, and must be at least minInterval.
func Parse(t job.Timing, since time.Time, minInterval time.Duration, calendar Calendar) (Plan, error) {
	given := 0
	for _, has := range []bool{!t.At.IsZero(), t.Every != 0, t.Cron != ""} {
		if has {
			given++
		}
	}
	zone, err := Zone(t.Zone)
	plan := Plan{timing: t, since: since, zone: zone, calendar: calendar}
	switch {
	case err != nil:
		return plan, err
	case given != 1:
		return plan, errShape.New().At("timing").WithHint("give exactly one of at, every_seconds and cron")
	case t.Misfire != job.RunOnce && t.Misfire != job.Skip:
		return plan, errMisfire.New().At("timing.misfire").WithHint("%.40q is neither run_once nor skip", t.Misfire)
	case t.Every != 0 && (t.Every < minInterval || t.Every > maxInterval):
		return plan, errInterval.New(int(minInterval.Seconds())).At("timing.every_seconds")
	case t.WorkingDays && !t.At.IsZero():
		return plan, errOnce.New().At("timing.working_days")
	case t.Cron != "":
		var invalid *problem.Problem
		plan.cron, invalid = parseCron(t.Cron)
		if invalid != nil {
			return plan, invalid.At("timing.cron")
		}
	}
	return plan, nil
}

// Zone finds a zone by its name.
func Zone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" || len(name) > 64 { // "Local" is this machine's, which other nodes may not share.
		return nil, errZone.New(name).At("timing.timezone")
	}
	return zone, nil
}

// Next returns the first firing after a time, or zero if there is none.
func (p Plan) Next(after time.Time) time.Time {
	for range maxDaysOff {
		next := p.nextOnAnyDay(after).In(p.zone)
		if next.IsZero() || !p.timing.WorkingDays || p.calendar.Day(date.Of(next)).Working {
			return next.UTC()
		}
		after = instant((date.Of(next) + 1).Time(), p.zone).Add(-time.Millisecond)
	}
	return time.Time{}
}

func (p Plan) nextOnAnyDay(after time.Time) time.Time {
	switch every := p.timing.Every; {
	case p.cron != nil:
		return nextByCron(*p.cron, p.zone, after)
	case every > 0:
		return p.since.Add((max(after.Sub(p.since), 0)/every + 1) * every)
	case p.timing.At.After(after):
		return p.timing.At
	}
	return time.Time{}
}

// Latest returns the last firing up to now, given an earlier firing. It searches back from now in growing steps, so
// a long outage costs little.
func (p Plan) Latest(first, now time.Time) time.Time {
	latest := first
	for back := time.Minute; latest.Equal(first); back *= 8 {
		from := now.Add(-back)
		whole := back >= now.Sub(first)
		if whole {
			from = first
		}
		for next := p.Next(from); !next.IsZero() && !next.After(now); next = p.Next(next) {
			latest = next
		}
		if whole {
			break
		}
	}
	return latest
}

// Upcoming returns up to count firings, beginning with next.
func (p Plan) Upcoming(next time.Time, count int) []time.Time {
	times := []time.Time{}
	for ; !next.IsZero() && len(times) < count; next = p.Next(next) {
		times = append(times, next)
	}
	return times
}
