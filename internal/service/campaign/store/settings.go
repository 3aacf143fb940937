package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// RequiresApproval reports whether a merchant's campaigns need a second person's approval.
func RequiresApproval(ctx context.Context, q db.Querier, merchant ident.Merchant) (bool, error) {
	required, err := db.Get[bool](ctx, q, "SELECT require_approval FROM campaign_settings WHERE merchant_id = ?", merchant)
	return required, db.OrElse(err, nil)
}

// RequireApproval sets whether a merchant's campaigns need approval.
func RequireApproval(ctx context.Context, database *db.DB, merchant ident.Merchant, required bool) error {
	_, err := database.Exec(ctx, "REPLACE INTO campaign_settings (merchant_id, require_approval) VALUES (?, ?)", merchant, required)
	return err
}
