package scheduleapi

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
)

// Holiday is a day off on the mainland, or a make-up day.
type Holiday struct {
	Date    string `json:"date" format:"date"`
	Name    string `json:"name"`
	Working bool   `json:"working" doc:"Set on a make-up day."`
	Amended bool   `json:"amended" doc:"Whether the operator entered it."`
}

// HolidayYear is one year's holidays and make-up days.
type HolidayYear struct {
	Year  int       `json:"year"`
	Known bool      `json:"known" doc:"False until the year's National Day is built in or entered."`
	Items []Holiday `json:"items" nullable:"false"`
}

// HolidayChange says what a date is.
type HolidayChange struct {
	Name    string `json:"name"`
	Working bool   `json:"working"`
}

type (
	listHolidays struct {
		Year int `query:"year" minimum:"1971" maximum:"2199" doc:"By default this year."`
	}
	byHolidayDate struct {
		Date string `path:"date"`
	}
	amendHoliday struct {
		Date string `path:"date"`
		Body HolidayChange
	}
)

func (h *handlers) holidayRoutes() {
	rest.Route(h.router, rest.Operation("GET /admin/holidays", "list-holidays", "List holidays", http.StatusOK, access.Administer),
		func(ctx context.Context, _ rest.Caller, in *listHolidays) (HolidayYear, error) {
			year := cmp.Or(in.Year, time.Now().Year())
			holidays, known, err := h.Schedule.Holidays(ctx, year)
			return HolidayYear{Year: year, Known: known, Items: xslices.Map(holidays, presentHoliday)}, err
		})
	rest.Route(h.router, rest.Operation("PUT /admin/holidays/{date}", "amend-holiday", "Amend a holiday", http.StatusOK, access.Administer),
		func(ctx context.Context, _ rest.Caller, in *amendHoliday) (Holiday, error) {
			date, err := date.Parse(in.Date)
			if err != nil {
				return Holiday{}, problem.In("date", err)
			}
			amended, err := h.Schedule.Amend(ctx, schedule.Holiday{Day: date, Name: in.Body.Name, Working: in.Body.Working})
			return presentHoliday(amended), err
		})
	rest.Route(h.router, rest.Operation("DELETE /admin/holidays/{date}", "undo-holiday-amendment", "Undo a holiday's amendment", http.StatusOK, access.Administer),
		func(ctx context.Context, _ rest.Caller, in *byHolidayDate) (Holiday, error) {
			date, err := date.Parse(in.Date)
			if err != nil {
				return Holiday{}, problem.In("date", err)
			}
			builtIn, err := h.Schedule.Unamend(ctx, date)
			return presentHoliday(builtIn), err
		})
}

func presentHoliday(holiday schedule.Holiday) Holiday {
	return Holiday{Date: holiday.Day.String(), Name: holiday.Name, Working: holiday.Working, Amended: holiday.Amended}
}
