package date

import (
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// JSON has no way to write a later year.
const lastJSONYear = 9999

var errTime = problem.Define(problem.Invalid, "invalid_time",
	"%q is not a time such as 2027-01-31T10:00:00+08:00 or 2027-01-31 10:00", "%q 不是有效的时间（如 2027-01-31 10:00）")

// ParseTime parses a time, and truncates it to the millisecond, as it is stored. A time with no offset is in the given
// zone. Empty text gives the zero time.
func ParseTime(text, zone string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	location, err := time.LoadLocation(zone)
	if err != nil {
		return time.Time{}, err
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		at, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), location)
		if err == nil && at.Unix() > 0 && at.UTC().Year() <= lastJSONYear {
			return at.UTC().Truncate(time.Millisecond), nil
		}
	}
	return time.Time{}, errTime.New(text)
}
