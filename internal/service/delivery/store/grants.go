package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Grantees returns the merchants who may use one of the platform's channels.
func Grantees(ctx context.Context, q db.Querier, channel ident.ID) ([]ident.Merchant, error) {
	return db.All(ctx, q, db.Column[ident.Merchant], "SELECT merchant_id FROM grants WHERE channel_id = ? ORDER BY merchant_id", channel)
}

// SetGrant grants a merchant the use of one of the platform's channels, or revokes it.
func SetGrant(ctx context.Context, tx *db.Tx, merchant ident.Merchant, channel ident.ID, granted bool) error {
	if err := Wake(ctx, tx, merchant); err != nil {
		return err
	}
	if granted {
		return tx.QueueInsert(ctx, db.Insert{Table: "grants", Columns: []string{"merchant_id", "channel_id"}, Keep: true}, merchant, channel)
	}
	return tx.Queue(ctx, "DELETE FROM grants WHERE merchant_id = ? AND channel_id = ?", merchant, channel)
}
