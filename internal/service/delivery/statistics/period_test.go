package statistics

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestADayIsTheHoursThatBeginInIt(t *testing.T) {
	for _, c := range []struct {
		zone, date, start string
		hours             int
	}{
		{"Asia/Shanghai", "2027-01-31", "2027-01-31T00:00:00+08:00", 24},
		{"Asia/Kolkata", "2027-01-31", "2027-01-31T00:30:00+05:30", 24},
		{"Pacific/Kiritimati", "2027-01-31", "2027-01-31T00:00:00+14:00", 24},
		{"America/New_York", "2026-11-01", "2026-11-01T00:00:00-04:00", 25},
		{"America/Santiago", "2025-09-07", "2025-09-07T01:00:00-03:00", 23}, // It had no midnight.
	} {
		for by, buckets := range map[string]int{"day": 1, "hour": c.hours} {
			days, err := Period{From: c.date, To: c.date, By: by}.calendar(c.zone, time.Now())
			require.NoError(t, err)
			require.Equal(t, []any{c.start, buckets, c.hours}, []any{days.starts[0].Format(time.RFC3339), len(days.starts), len(days.bucketOf)}, c.zone)
		}
	}
}

func TestTodayIsTheZones(t *testing.T) {
	days, err := Period{By: "day"}.calendar("Asia/Shanghai", time.Date(2027, 1, 30, 16, 0, 0, 0, time.UTC))
	require.NoError(t, err)
	require.Equal(t, Period{From: "2027-01-02", To: "2027-01-31", By: "day"}, days.Period)
}
