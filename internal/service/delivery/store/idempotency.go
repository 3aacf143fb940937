package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// KeyUse is the request that an idempotency key was first used for.
type KeyUse struct {
	KeyDigest, BodyDigest []byte
	Message               messaging.MessageID
}

// KeyUses returns the uses of some keys since a time.
func KeyUses(ctx context.Context, q db.Querier, merchant ident.Merchant, keys [][]byte, since time.Time) ([]KeyUse, error) {
	// The sum keeps the database from searching the index on that column, which is there for deleting.
	return allIn(ctx, q, func(u *KeyUse) []any { return []any{&u.KeyDigest, &u.BodyDigest, &u.Message.Batch, &u.Message.Seq} },
		"SELECT key_digest, body_digest, batch_id, seq FROM idempotency_keys WHERE merchant_id = ? AND created_at + 0 > ? AND key_digest IN ",
		keys, merchant, db.Millis(since))
}

// SaveKeyUses stores the uses of some keys, and replaces older ones.
func SaveKeyUses(ctx context.Context, tx *db.Tx, merchant ident.Merchant, uses []KeyUse, now time.Time) error {
	columns := []string{"merchant_id", "key_digest", "body_digest", "batch_id", "seq", "created_at"}
	rows := make([]any, 0, len(uses)*len(columns))
	for _, use := range uses {
		rows = append(rows, int64(merchant), use.KeyDigest, use.BodyDigest, int64(use.Message.Batch), use.Message.Seq, db.Millis(now))
	}
	return tx.QueueInsert(ctx, db.Insert{Table: "idempotency_keys", Columns: columns, Replace: columns[2:]}, rows...)
}

// DeleteKeyUses removes some of every merchant's uses from before a time, and reports whether more are left.
func DeleteKeyUses(ctx context.Context, database *db.DB, before time.Time) (more bool, err error) {
	return deleteOlder(ctx, database, "idempotency_keys", "created_at", before)
}
