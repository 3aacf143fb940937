package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Wipe is the progress of clearing a deleted attribute's slot. Customers whose phone is after UpTo may still have a
// value there.
type Wipe struct {
	Slot int
	UpTo phone.Number
}

// DeleteAttribute removes an attribute, and begins the wipe of its slot.
func DeleteAttribute(ctx context.Context, tx *db.Tx, merchant ident.Merchant, a Attribute) error {
	if err := AttributeChanges(merchant).Raise(ctx, tx); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, "DELETE FROM attributes WHERE merchant_id = ? AND slot = ?", merchant, a.Slot); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, "INSERT INTO attribute_wipes (merchant_id, slot, up_to) VALUES (?, ?, '')", merchant, a.Slot)
	return err
}

// MerchantWithWipe returns any merchant that has an unfinished wipe, or db.ErrNoRows.
func MerchantWithWipe(ctx context.Context, q db.Querier) (ident.Merchant, error) {
	return db.Get[ident.Merchant](ctx, q, "SELECT merchant_id FROM attribute_wipes LIMIT 1")
}

// LastWipe returns the wipe of a merchant's highest slot.
func LastWipe(ctx context.Context, q db.Querier, merchant ident.Merchant) (Wipe, error) {
	return db.One(ctx, q, func(w *Wipe) []any { return []any{&w.Slot, &w.UpTo} },
		"SELECT slot, up_to FROM attribute_wipes WHERE merchant_id = ? ORDER BY slot DESC LIMIT 1", merchant)
}

// AdvanceWipe records how far a wipe has come.
func AdvanceWipe(ctx context.Context, tx *db.Tx, merchant ident.Merchant, w Wipe) error {
	_, err := tx.Exec(ctx, "UPDATE attribute_wipes SET up_to = ? WHERE merchant_id = ? AND slot = ?", w.UpTo, merchant, w.Slot)
	return err
}

// EndWipe deletes a finished wipe, which frees its slot.
func EndWipe(ctx context.Context, tx *db.Tx, merchant ident.Merchant, w Wipe) error {
	_, err := tx.Exec(ctx, "DELETE FROM attribute_wipes WHERE merchant_id = ? AND slot = ?", merchant, w.Slot)
	return err
}
