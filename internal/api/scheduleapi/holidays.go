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

// Holiday is a day off in mainland China, or a weekend day that is worked to make up for one.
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

// HolidayChange makes a date a day off or a make-up day.
type HolidayChange struct {
	Name    string `json:"name"`
	Working bool   `json:"working"`
}

type (
	listHolidaysInput struct {
		Year int `query:"year" minimum:"1971" maximum:"2199" doc:"By default this year."`
	}
	holidayDateInput struct {
		Date string `path:"date"`
	}
	amendHolidayInput struct {
		Date string `path:"date"`
		Body HolidayChange
	}
)

func (h *handlers) holidayRoutes() {
	rest.Route(h.router, rest.Operation("GET /admin/holidays", "list-holidays", "List holidays", http.StatusOK, access.Administer),
		h.listHolidays)
	rest.Route(h.router, rest.Operation("PUT /admin/holidays/{date}", "amend-holiday", "Amend a holiday", http.StatusOK, access.Administer),
		h.amendHoliday)
	rest.Route(h.router, rest.Operation("DELETE /admin/holidays/{date}", "undo-holiday-amendment", "Undo a holiday's amendment", http.StatusOK, access.Administer),
		h.undoHolidayAmendment)
}

func (h *handlers) listHolidays(ctx context.Context, _ rest.Caller, in *listHolidaysInput) (HolidayYear, error) {
	year := cmp.Or(in.Year, time.Now().Year())
	holidays, known, err := h.Schedule.Holidays(ctx, year)
	return HolidayYear{Year: year, Known: known, Items: xslices.Map(holidays, toHoliday)}, err
}

func (h *handlers) amendHoliday(ctx context.Context, _ rest.Caller, in *amendHolidayInput) (Holiday, error) {
	day, err := date.Parse(in.Date)
	if err != nil {
		return Holiday{}, problem.In("date", err)
	}
	amended, err := h.Schedule.SetHoliday(ctx, schedule.Holiday{Day: day, Name: in.Body.Name, Working: in.Body.Working})
	return toHoliday(amended), err
}

func (h *handlers) undoHolidayAmendment(ctx context.Context, _ rest.Caller, in *holidayDateInput) (Holiday, error) {
	day, err := date.Parse(in.Date)
	if err != nil {
		return Holiday{}, problem.In("date", err)
	}
	builtIn, err := h.Schedule.ResetHoliday(ctx, day)
	return toHoliday(builtIn), err
}

func toHoliday(holiday schedule.Holiday) Holiday {
	return Holiday{Date: holiday.Day.String(), Name: holiday.Name, Working: holiday.Working, Amended: holiday.Amended}
}
