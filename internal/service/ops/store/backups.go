package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// RecordBackup stores the time of a backup, unless a later one is stored.
func RecordBackup(ctx context.Context, database *db.DB, madeAt time.Time) error {
	return database.Write(ctx, func(tx *db.Tx) error {
		return tx.Insert(ctx, db.Insert{Table: "last_backup", Columns: []string{"id", "made_at"}, Greatest: []string{"made_at"}}, 1, db.Millis(madeAt))
	})
}

// LastBackup returns the time of the latest backup, or zero.
func LastBackup(ctx context.Context, q db.Querier) (time.Time, error) {
	return db.One(ctx, q, func(at *time.Time) []any { return []any{db.Time(at)} }, "SELECT MAX(made_at) FROM last_backup")
}
