package timing

import (
	"sync"
	"time"

	"github.com/6tail/lunar-go/HolidayUtil"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
)

// Holiday is a day off or, if Working, a make-up day.
type Holiday struct {
	Day     date.Day
	Working bool
	Name    string
	Amended bool
}

// Calendar is the mainland's working days. It holds the operator's amendments, which override the built-in holidays.
// On a day that neither names, Monday to Friday are worked.
type Calendar map[date.Day]Holiday

const firstBuiltInYear = 2002

var builtIn = sync.OnceValue(func() Calendar {
	all := Calendar{}
	for year := firstBuiltInYear; HolidayUtil.GetHolidaysByYear(year).Len() > 0; year++ {
		for item := HolidayUtil.GetHolidaysByYear(year).Front(); item != nil; item = item.Next() {
			holiday, ok := item.Value.(*HolidayUtil.Holiday)
			if !ok {
				continue
			}
			if day, err := date.Parse(holiday.GetDay()); err == nil {
				all[day] = Holiday{Day: day, Working: holiday.IsWork(), Name: holiday.GetName()}
			}
		}
	}
	return all
})

// Day returns whether a date is worked, and its holiday name. An ordinary day has no name.
func (c Calendar) Day(day date.Day) Holiday {
	if holiday, found := c[day]; found {
		return holiday
	}
	if holiday, found := builtIn()[day]; found {
		return holiday
	}
	weekday := day.Time().Weekday()
	return Holiday{Day: day, Working: weekday != time.Saturday && weekday != time.Sunday}
}

// Year returns a year's holidays and make-up days in order.
func (c Calendar) Year(year int) (holidays []Holiday) {
	for day := date.Of(time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC)); day.Time().Year() == year; day++ {
		if holiday := c.Day(day); holiday.Name != "" {
			holidays = append(holidays, holiday)
		}
	}
	return holidays
}

// Knows reports whether a year's holidays are built in or have been entered. It looks for National Day, which every year has.
func (c Calendar) Knows(year int) bool {
	nationalDay := date.Of(time.Date(year, time.October, 1, 0, 0, 0, 0, time.UTC))
	_, amended := c[nationalDay]
	_, built := builtIn()[nationalDay]
	return amended || built
}
