package store

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// SettingChange is one setting's new value in one version. An empty value is a return to the default.
type SettingChange struct {
	Version      int64
	Name, Value  string
	At           time.Time
	By           string
	RolledBackTo *int64
}

// SettingChanges returns every change, oldest first. People make them, so they are few.
func SettingChanges(ctx context.Context, q db.Querier) ([]SettingChange, error) {
	return db.All(ctx, q, func(c *SettingChange) []any {
		return []any{&c.Version, &c.Name, &c.Value, db.Time(&c.At), &c.By, &c.RolledBackTo}
	}, "SELECT version, name, value, changed_at, changed_by, rolled_back_to FROM setting_changes ORDER BY version, name")
}

// SettingsChecksum returns a number that changes whenever a change is added.
func SettingsChecksum(ctx context.Context, q db.Querier) (int64, error) {
	return db.Get[int64](ctx, q, "SELECT COUNT(*) + COALESCE(SUM(version), 0) FROM setting_changes")
}

// AddSettingsVersion stores the values that decide returns, if any, as a new version. No other version can be added
// between the call of decide and the commit.
func AddSettingsVersion(ctx context.Context, database *db.DB, by string, rolledBackTo *int64, decide func([]SettingChange) (map[string]string, error)) error {
	return database.Write(ctx, func(tx *db.Tx) error {
		version, err := db.Get[int64](ctx, tx, "SELECT version FROM setting_counter"+tx.ForUpdate())
		if err != nil {
			return fmt.Errorf("lock the version counter: %w", err)
		}
		changes, err := SettingChanges(ctx, tx)
		if err != nil {
			return fmt.Errorf("read the changes: %w", err)
		}
		values, err := decide(changes)
		if err != nil || len(values) == 0 {
			return err
		}
		if len(changes) > 0 { // A row that was written by hand may be ahead of the counter.
			version = max(version, changes[len(changes)-1].Version)
		}
		now, err := tx.Now(ctx)
		if err != nil {
			return err
		}
		var rows []any
		for name, value := range values {
			rows = append(rows, version+1, name, value, db.Millis(now), by, rolledBackTo)
		}
		if _, err := tx.Exec(ctx, "UPDATE setting_counter SET version = ?", version+1); err != nil {
			return fmt.Errorf("advance the version counter: %w", err)
		}
		columns := []string{"version", "name", "value", "changed_at", "changed_by", "rolled_back_to"}
		return tx.Insert(ctx, db.Insert{Table: "setting_changes", Columns: columns}, rows...)
	})
}
