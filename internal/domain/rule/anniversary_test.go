package rule_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/rule"
)

func TestDaysUntilAnniversary(t *testing.T) {
	for _, c := range []struct {
		today, date string
		days        int
	}{
		{"2026-01-31", "1990-01-31", 0},
		{"2026-01-31", "1961-01-31", 0},
		{"2026-01-31", "1990-01-30", 364},
		{"2026-12-31", "1990-01-01", 1},
		{"2026-02-28", "2000-02-29", 0},
		{"2026-03-01", "2000-02-29", 364},
		{"2027-03-01", "2000-02-29", 365},
		{"2028-02-28", "2000-02-29", 1},
		{"2028-02-29", "2000-02-29", 0},
		{"2028-02-29", "2001-03-01", 1},
	} {
		on := scope
		var err error
		on.Now, err = time.ParseInLocation(time.DateOnly, c.today, scope.Now.Location())
		require.NoError(t, err)
		parsed, err := rule.Parse(fmt.Sprint("days_until_anniversary(last_order) == ", c.days), on)
		require.NoError(t, err)
		require.Equal(t, []int{0}, table{{"last_order": c.date}, {}}.matching(parsed), "%+v", c)
	}
	_, err := rule.Parse("days_until_anniversary(city) == 0", scope)
	require.ErrorContains(t, err, "city is text, which days_until_anniversary does not take")
}
