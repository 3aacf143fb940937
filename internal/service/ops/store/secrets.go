package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// RewriteSettingChange replaces a change's stored value, as when a secret is sealed.
func RewriteSettingChange(ctx context.Context, database *db.DB, c SettingChange) error {
	_, err := database.Exec(ctx, "UPDATE setting_changes SET value = ? WHERE version = ? AND name = ?", c.Value, c.Version, c.Name)
	return err
}
