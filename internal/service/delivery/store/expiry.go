package store

import (
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// expiryPageSize is about how many expired rows one transaction deletes.
const expiryPageSize = 2000

// deleteOlder removes the oldest of a table's rows whose indexed column of time is before a time, and reports whether
// more may be left.
func deleteOlder(ctx context.Context, database *db.DB, table, column string, before time.Time) (more bool, err error) {
	last, err := db.Get[int64](ctx, database, "SELECT "+column+" FROM "+table+" WHERE "+column+" < ? ORDER BY "+column+" LIMIT 1 OFFSET ?",
		db.Millis(before), expiryPageSize-1)
	switch {
	case errors.Is(err, db.ErrNoRows): // This is the last page.
		last = db.Millis(before) - 1
	case err != nil:
		return false, err
	default:
		more = true
	}
	_, err = database.Exec(ctx, "DELETE FROM "+table+" WHERE "+column+" <= ?", last)
	return more, err
}
