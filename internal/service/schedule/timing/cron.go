package timing

import (
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

const (
	maxCronLength = 200
	everyHour     = 1<<24 - 1
	// The 29th of February can be eight years away.
	searchYears = 9
)

var (
	errCronShape = problem.Define(problem.Invalid, "invalid_cron",
		"%.40q is not a cron line of five fields (minute, hour, day, month, weekday) and at most %d characters, such as 0 9 * * 1-5",
		"%.40q 不是由五个字段（分、时、日、月、星期）组成、不超过 %d 个字符的 cron 表达式（如 0 9 * * 1-5）")
	errCronField = problem.Define(problem.Invalid, "invalid_cron", "%.40q cannot be a cron line's %s", "%.40q 不能用作 cron 表达式的%s")

	cronFields = []*problem.Definition{
		problem.Define("", "", "minute, which is from 0 to 59", "分钟（0 至 59）"),
		problem.Define("", "", "hour, which is from 0 to 23", "小时（0 至 23）"),
		problem.Define("", "", "day, which is from 1 to 31, or L for the last", "日（1 至 31，L 表示月末）"),
		problem.Define("", "", "month, which is from 1 to 12", "月（1 至 12）"),
		problem.Define("", "", "weekday, which is from 0 to 7, or SUN to SAT", "星期（0 至 7，或 SUN 至 SAT）"),
	}

	// With both a day and a weekday, either is enough, as in crontab.
	parser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Extended | cron.DowOrDom).
		WithMaxSearchYears(searchYears)
)

func parseCron(line string) (*cron.SpecSchedule, *problem.Problem) {
	fields := strings.Fields(line)
	if len(line) > maxCronLength || len(fields) != len(cronFields) || strings.Contains(line, "=") {
		return nil, errCronShape.New(line, maxCronLength)
	}
	for i, field := range fields { // Each is tried alone, to name the one at fault in both languages.
		alone := []string{"*", "*", "*", "*", "*"}
		alone[i] = field
		if _, err := parser.Parse(strings.Join(alone, " ")); err != nil || strings.Trim(field, ",") == "" {
			return nil, errCronField.New(field, cronFields[i].New())
		}
	}
	parsed, _ := parser.Parse(strings.Join(fields, " "))
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, errCronShape.New(line, maxCronLength)
	}
	return spec, nil
}

// nextByCron follows wall-clock time, so a time that a clock change skips or repeats fires once. A line for every
// hour follows real time instead, and so neither pauses nor doubles.
func nextByCron(spec cron.SpecSchedule, zone *time.Location, after time.Time) time.Time {
	if spec.Hour&everyHour == everyHour {
		spec.Location = zone
		return spec.Next(after)
	}
	spec.Location = time.UTC
	// Just after the clocks have jumped, the times that they skipped are still to come.
	from := after.UTC().Add(min(offset(after, zone), offset(after.Add(-24*time.Hour), zone)))
	for wall := spec.Next(from); !wall.IsZero(); wall = spec.Next(wall) {
		if at := instant(wall, zone); at.After(after) {
			return at
		}
	}
	return time.Time{}
}

// instant returns the first moment at which a zone's clocks show wall. If they skip that time, the result is later by the
// length of the jump.
func instant(wall time.Time, zone *time.Location) time.Time {
	before, after := offset(wall.AddDate(0, 0, -1), zone), offset(wall.AddDate(0, 0, 1), zone)
	if offset(wall.Add(-before), zone) != before && offset(wall.Add(-after), zone) == after {
		return wall.Add(-after)
	}
	return wall.Add(-before)
}

func offset(at time.Time, zone *time.Location) time.Duration {
	_, seconds := at.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}
