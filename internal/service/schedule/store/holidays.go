package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/timing"
)

// Calendar returns the calendar with the operator's amendments.
func Calendar(ctx context.Context, q db.Querier) (timing.Calendar, error) {
	calendar := timing.Calendar{}
	err := db.Each(ctx, q, func(row db.Row) error {
		holiday := timing.Holiday{Amended: true}
		err := row.Scan(&holiday.Day, &holiday.Working, &holiday.Name)
		calendar[holiday.Day] = holiday
		return err
	}, "SELECT day_number, working, name FROM holidays")
	return calendar, err
}

// SaveHoliday adds or replaces an amendment.
func SaveHoliday(ctx context.Context, tx *db.Tx, holiday timing.Holiday) error {
	columns := []string{"day_number", "working", "name"}
	return tx.Insert(ctx, db.Insert{Table: "holidays", Columns: columns, Replace: columns[1:]}, holiday.Day, holiday.Working, holiday.Name)
}

// DeleteHoliday deletes an amendment, if there is one.
func DeleteHoliday(ctx context.Context, tx *db.Tx, day date.Day) error {
	_, err := tx.Exec(ctx, "DELETE FROM holidays WHERE day_number = ?", day)
	return err
}
