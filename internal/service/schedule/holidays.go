package schedule

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/timing"
)

const maxHolidayNameLength = 100

// Holiday is a day off or a make-up day.
type Holiday = timing.Holiday

// Holidays returns a year's holidays and make-up days, and whether that year's are known.
func (s *Service) Holidays(ctx context.Context, year int) (holidays []Holiday, known bool, err error) {
	calendar, err := store.Calendar(ctx, s.deps.DB)
	return calendar.Year(year), calendar.Knows(year), err
}

// SetHoliday sets whether a date is worked, overriding the built-in calendar.
func (s *Service) SetHoliday(ctx context.Context, holiday Holiday) (Holiday, error) {
	holiday.Name = strings.TrimSpace(holiday.Name)
	holiday.Amended = true
	if holiday.Name == "" || utf8.RuneCountInString(holiday.Name) > maxHolidayNameLength {
		return Holiday{}, errName.New(maxHolidayNameLength).At("name")
	}
	return holiday, s.changeCalendar(ctx, func(tx *db.Tx) error { return store.SaveHoliday(ctx, tx, holiday) })
}

// ResetHoliday removes a date's amendment, and returns the date as the built-in calendar has it.
func (s *Service) ResetHoliday(ctx context.Context, day date.Day) (Holiday, error) {
	return timing.Calendar{}.Day(day), s.changeCalendar(ctx, func(tx *db.Tx) error { return store.DeleteHoliday(ctx, tx, day) })
}

// changeCalendar commits a change to the calendar, and then recomputes the future firings that depend on working days.
func (s *Service) changeCalendar(ctx context.Context, change func(*db.Tx) error) error {
	if err := s.deps.DB.Write(ctx, change); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	return s.eachJob(ctx, func(tx *db.Tx, j store.Job, now time.Time) error {
		if !j.WorkingDays || j.Paused || !j.NextAt.IsZero() && !j.NextAt.After(now) {
			return nil
		}
		plan, err := planOf(ctx, tx, j, 0)
		if err != nil {
			return err
		}
		j.NextAt = plan.Next(now)
		return store.SaveJobs(ctx, tx, j)
	})
}
