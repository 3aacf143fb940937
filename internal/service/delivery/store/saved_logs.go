package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// MarkLogSaved says that some of a locked merchant's log is about to be in the file store.
func MarkLogSaved(ctx context.Context, tx *db.Tx, merchant ident.Merchant) error {
	return tx.Insert(ctx, db.Insert{Table: "saved_logs", Columns: []string{"merchant_id"}, Keep: true}, merchant)
}

// eraseFromSaved asks for a number to be taken out of a merchant's saved log, if there is one.
func eraseFromSaved(ctx context.Context, tx *db.Tx, merchant ident.Merchant, digest []byte) error {
	return exec(ctx, tx, "INSERT INTO saved_log_erasures (merchant_id, id, digest) SELECT merchant_id, ?, ? FROM saved_logs WHERE merchant_id = ?",
		ident.New(), digest, merchant)
}

// SavedErasure is a number that may still be in a saved log.
type SavedErasure struct {
	Merchant ident.Merchant
	ID       ident.ID
	Digest   string
}

// SavedErasures returns all of one merchant's, if any merchant has some.
func SavedErasures(ctx context.Context, q db.Querier) ([]SavedErasure, error) {
	return db.All(ctx, q, func(e *SavedErasure) []any { return []any{&e.Merchant, &e.ID, &e.Digest} },
		"SELECT merchant_id, id, digest FROM saved_log_erasures WHERE merchant_id = (SELECT MIN(merchant_id) FROM saved_log_erasures)")
}

// DeleteSavedErasures forgets those that are done.
func DeleteSavedErasures(ctx context.Context, tx *db.Tx, done []SavedErasure) (err error) {
	for i := 0; i < len(done) && err == nil; i++ {
		err = exec(ctx, tx, "DELETE FROM saved_log_erasures WHERE merchant_id = ? AND id = ?", done[i].Merchant, done[i].ID)
	}
	return err
}
