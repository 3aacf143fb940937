package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// MarkLogSaved records that some of a locked merchant's log is about to be saved to the file store.
func MarkLogSaved(ctx context.Context, tx *db.Tx, merchant ident.Merchant) error {
	return tx.QueueInsert(ctx, db.Insert{Table: "saved_logs", Columns: []string{"merchant_id"}, Keep: true}, merchant)
}

// eraseFromSaved queues the removal of a number from a merchant's saved log, if it has one.
func eraseFromSaved(ctx context.Context, tx *db.Tx, merchant ident.Merchant, digest []byte) error {
	return tx.Queue(ctx, "INSERT INTO saved_log_erasures (merchant_id, id, digest) SELECT merchant_id, ?, ? FROM saved_logs WHERE merchant_id = ?",
		ident.New(), digest, merchant)
}

// SavedErasure is a number that may still be in a saved log.
type SavedErasure struct {
	Merchant ident.Merchant
	ID       ident.ID
	Digest   string
}

// SavedErasures returns all the queued erasures of one merchant, which is the first that has any.
func SavedErasures(ctx context.Context, q db.Querier) ([]SavedErasure, error) {
	return db.All(ctx, q, func(e *SavedErasure) []any { return []any{&e.Merchant, &e.ID, &e.Digest} },
		"SELECT merchant_id, id, digest FROM saved_log_erasures WHERE merchant_id = (SELECT MIN(merchant_id) FROM saved_log_erasures)")
}

// DeleteSavedErasures deletes queued erasures that have been carried out.
func DeleteSavedErasures(ctx context.Context, tx *db.Tx, done []SavedErasure) error {
	for _, e := range done {
		if err := tx.Queue(ctx, "DELETE FROM saved_log_erasures WHERE merchant_id = ? AND id = ?", e.Merchant, e.ID); err != nil {
			return err
		}
	}
	return nil
}
