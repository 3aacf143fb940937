package date_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
)

func TestDatesReadBackAndSubtract(t *testing.T) {
	for _, text := range []string{"1971-01-01", "2024-02-29", "2199-12-31"} {
		day, err := date.Parse(text)
		require.NoError(t, err)
		require.Equal(t, text, day.String())
		require.True(t, date.Always < day && day < date.Never)
	}
	before, _ := date.Parse("2024-02-28")
	after, _ := date.Parse("2024-03-01")
	require.EqualValues(t, 2, after-before)
	require.Empty(t, date.Always.String()+date.Never.String())
}

func TestAnInvalidDateIsQuotedInItsError(t *testing.T) {
	for _, text := range []string{"", "2023-02-29", "2024-5-1", "01/05/2024", "2024-05-01T00:00:00Z", "1970-01-01", "2200-01-01"} {
		_, err := date.Parse(text)
		require.ErrorContains(t, err, `"`+text+`" is not a date`)
	}
	absent, err := date.ParseOr("", date.Never)
	require.NoError(t, err)
	require.Equal(t, date.Never, absent)
}

func TestATimeHasTheDateOfItsZone(t *testing.T) {
	moment := time.Date(2026, 5, 1, 16, 0, 0, 0, time.UTC)
	require.Equal(t, "2026-05-02", date.In(moment, "Asia/Shanghai").String())
	require.Equal(t, "2026-05-01", date.In(moment.Add(-time.Second), "Asia/Shanghai").String())
	require.Equal(t, "2026-04-30", date.In(moment.Add(-10*time.Hour), "America/Los_Angeles").String())
}
