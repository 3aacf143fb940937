package timing_test

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/timing"
)

const layout = "2006-01-02 15:04"

func utc(t *testing.T, text string) time.Time {
	at, err := time.Parse(layout, text)
	require.NoError(t, err)
	return at
}

func plan(t *testing.T, when job.Timing, since time.Time, calendar timing.Calendar) timing.Plan {
	read, err := timing.Parse(timing.Normalize(when), since, time.Minute, calendar)
	require.NoError(t, err)
	return read
}

func TestFiringsInUTC(t *testing.T) {
	const newYork = "America/New_York"
	for name, c := range map[string]struct {
		when job.Timing
		// The first time is the start, and the others are the firings after it.
		times string
	}{
		"10:00 in Shanghai": {job.Timing{Cron: "0 10 * * *", Zone: "Asia/Shanghai"}, "2026-05-01 00:00, 2026-05-01 02:00, 2026-05-02 02:00"},
		"a skipped hour":    {job.Timing{Cron: "30 2 * * *", Zone: newYork}, "2026-03-07 07:30, 2026-03-08 07:30, 2026-03-09 06:30"},
		"twice in the skip": {job.Timing{Cron: "15,45 2 * * *", Zone: newYork}, "2026-03-08 06:00, 2026-03-08 07:15, 2026-03-08 07:45, 2026-03-09 06:15"},
		"a repeated hour":   {job.Timing{Cron: "30 1 * * *", Zone: newYork}, "2026-10-31 05:30, 2026-11-01 05:30, 2026-11-02 06:30"},
		"within the repeat": {job.Timing{Cron: "30 1 * * *", Zone: newYork}, "2026-11-01 06:10, 2026-11-02 06:30"},
		"hourly, through the repeat": {
			job.Timing{Cron: "30 * * * *", Zone: newYork}, "2026-11-01 05:00, 2026-11-01 05:30, 2026-11-01 06:30, 2026-11-01 07:30",
		},
		"either day or weekday": {job.Timing{Cron: "0 0 13 * FRI", Zone: "UTC"}, "2026-05-07 00:00, 2026-05-08 00:00, 2026-05-13 00:00"},
		"the month's last day":  {job.Timing{Cron: "0 0 L * *", Zone: "UTC"}, "2028-01-31 00:00, 2028-02-29 00:00, 2028-03-31 00:00"},
		"an interval":           {job.Timing{Every: 90 * time.Minute}, "2026-05-01 00:07, 2026-05-01 01:37, 2026-05-01 03:07"},
		"National Day and its make-up Saturday": {
			job.Timing{Cron: "0 7 * * *", WorkingDays: true}, "2025-09-29 23:00, 2025-10-08 23:00, 2025-10-09 23:00, 2025-10-10 23:00, 2025-10-12 23:00",
		},
		"an interval over a weekend": {
			job.Timing{Every: 12 * time.Hour, WorkingDays: true}, "2026-07-03 00:00, 2026-07-03 12:00, 2026-07-06 00:00",
		},
		"a year with no holidays known": {
			job.Timing{Cron: "0 8 * * *", WorkingDays: true}, "2097-09-30 00:00, 2097-10-01 00:00, 2097-10-02 00:00, 2097-10-03 00:00, 2097-10-04 00:00, 2097-10-07 00:00",
		},
	} {
		t.Run(name, func(t *testing.T) {
			times := strings.Split(c.times, ", ")
			at := utc(t, times[0])
			p := plan(t, c.when, at, nil)
			for _, want := range times[1:] {
				at = p.Next(at)
				require.Equal(t, want, at.Format(layout))
			}
		})
	}
}

func TestADailyJobFiresOnceEachDayWhateverTheClocksDo(t *testing.T) {
	for _, name := range []string{"America/New_York", "Europe/Berlin", "America/Santiago", "America/Havana", "Australia/Lord_Howe", "Africa/Cairo"} {
		zone, err := time.LoadLocation(name)
		require.NoError(t, err)
		for _, line := range []string{"0 0 * * *", "30 0 * * *", "45 1 * * *", "0 2 * * *", "15 2 * * *", "0 3 * * *", "30 23 * * *"} {
			p := plan(t, job.Timing{Cron: line, Zone: name}, time.Time{}, nil)
			at := p.Next(utc(t, "2026-01-01 00:00"))
			for range 800 {
				next := p.Next(at)
				require.Equal(t, date.Of(at.In(zone))+1, date.Of(next.In(zone)), "%s in %s after %s", line, name, at)
				at = next
			}
		}
	}
}

func TestAnAmendmentWinsOverTheBuiltInCalendar(t *testing.T) {
	nationalDay := date.Of(utc(t, "2025-10-01 00:00"))
	p := plan(t, job.Timing{Cron: "0 8 * * *", WorkingDays: true}, time.Time{}, timing.Calendar{nationalDay + 2: {Working: true}})
	require.Equal(t, utc(t, "2025-10-03 00:00"), p.Next(nationalDay.Time()))
}

func TestTheLatestFiringAfterALongOutage(t *testing.T) {
	first, now := utc(t, "2020-01-01 00:00"), utc(t, "2026-05-20 10:20")
	for line, want := range map[string]string{"* * * * *": "2026-05-20 10:20", "0 0 1 * *": "2026-05-01 00:00", "0 0 1 1 *": "2026-01-01 00:00"} {
		require.Equal(t, want, plan(t, job.Timing{Cron: line, Zone: "UTC"}, first, nil).Latest(first, now).Format(layout))
	}
}

func TestABadTimingIsRefusedWithItsCause(t *testing.T) {
	for _, c := range []struct {
		when  job.Timing
		cause string
	}{
		{job.Timing{}, "exactly one"},
		{job.Timing{Cron: "* * * * *", Every: time.Hour}, "exactly one"},
		{job.Timing{Cron: "0 0 9 * * ?"}, "five fields"},
		{job.Timing{Cron: "@every 1s"}, "five fields"},
		{job.Timing{Cron: "TZ=UTC 0 9 * *"}, "five fields"},
		{job.Timing{Cron: strings.Repeat("1,", 200) + "1 * * * *"}, "200 characters"},
		{job.Timing{Cron: "0 25 * * *"}, `"25" cannot be a cron line's hour`},
		{job.Timing{Cron: "*/0 * * * *"}, "minute"},
		{job.Timing{Cron: ", * * * *"}, "minute"},
		{job.Timing{Cron: "0 9 * * 周一"}, "weekday"},
		{job.Timing{Cron: "0 9 * * *", Zone: "Beijing"}, `"Beijing" is not a time zone`},
		{job.Timing{Cron: "0 9 * * *", Zone: "Local"}, "not a time zone"},
		{job.Timing{Every: 59 * time.Second}, "from 60 seconds"},
		{job.Timing{Every: -time.Hour}, "from 60 seconds"},
		{job.Timing{At: time.Now(), WorkingDays: true}, "a job that repeats"},
		{job.Timing{Every: time.Hour, Misfire: "all"}, "neither"},
	} {
		_, err := timing.Parse(timing.Normalize(c.when), time.Now(), time.Minute, nil)
		require.ErrorContains(t, err, c.cause)
		require.NotContains(t, problem.From(err).Chinese, "%!")
	}
}
