package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Attach attaches an asset to a campaign or a customer, unless it is attached or the holder is gone.
func Attach(ctx context.Context, tx *db.Tx, merchant ident.Merchant, holder, asset ident.ID) error {
	if gone, err := HolderIsGone(ctx, tx, merchant, holder); err != nil || gone {
		return err
	}
	return tx.Insert(ctx, db.Insert{Table: "asset_attachments", Columns: []string{"merchant_id", "holder_id", "asset_id"}, Keep: true},
		merchant, holder, asset)
}

// HolderIsGone reports whether DeleteHolder was called for a holder.
func HolderIsGone(ctx context.Context, q db.Querier, merchant ident.Merchant, holder ident.ID) (bool, error) {
	return db.Get[bool](ctx, q, "SELECT EXISTS (SELECT 1 FROM asset_gone_holders WHERE merchant_id = ? AND holder_id = ?)", merchant, holder)
}

// Detach undoes Attach.
func Detach(ctx context.Context, tx *db.Tx, merchant ident.Merchant, holder, asset ident.ID) error {
	_, err := tx.Exec(ctx, "DELETE FROM asset_attachments WHERE merchant_id = ? AND holder_id = ? AND asset_id = ?", merchant, holder, asset)
	return err
}

// OwnedBy returns the assets that were uploaded for a customer, and are attached to nothing else.
func OwnedBy(ctx context.Context, q db.Querier, merchant ident.Merchant, customer ident.ID) ([]ident.ID, error) {
	return db.All(ctx, q, db.Column[ident.ID], "SELECT id FROM assets a WHERE merchant_id = ? AND owner_id = ? "+
		"AND NOT EXISTS (SELECT 1 FROM asset_attachments WHERE asset_id = a.id AND holder_id <> a.owner_id)", merchant, customer)
}

// DeleteHolder detaches everything from a holder, for good.
func DeleteHolder(ctx context.Context, tx *db.Tx, merchant ident.Merchant, holder ident.ID) error {
	if _, err := tx.Exec(ctx, "DELETE FROM asset_attachments WHERE merchant_id = ? AND holder_id = ?", merchant, holder); err != nil {
		return err
	}
	return tx.Insert(ctx, db.Insert{Table: "asset_gone_holders", Columns: []string{"merchant_id", "holder_id"}, Keep: true}, merchant, holder)
}
