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
	BodyDigest []byte
	Message    messaging.MessageID
}

// GetKeyUse returns the use of a key since a time, or db.ErrNoRows.
func GetKeyUse(ctx context.Context, q db.Querier, merchant ident.Merchant, key []byte, since time.Time) (KeyUse, error) {
	return db.One(ctx, q, func(u *KeyUse) []any { return []any{&u.BodyDigest, &u.Message.Batch, &u.Message.Seq} },
		"SELECT body_digest, batch_id, seq FROM idempotency_keys WHERE merchant_id = ? AND key_digest = ? AND created_at > ?",
		merchant, key, db.Millis(since))
}

// SaveKeyUse stores the use of a key, and replaces an older one.
func SaveKeyUse(ctx context.Context, tx *db.Tx, merchant ident.Merchant, key []byte, use KeyUse, now time.Time) error {
	columns := []string{"merchant_id", "key_digest", "body_digest", "batch_id", "seq", "created_at"}
	return tx.QueueInsert(ctx, db.Insert{Table: "idempotency_keys", Columns: columns, Replace: columns[2:]},
		merchant, key, use.BodyDigest, use.Message.Batch, use.Message.Seq, db.Millis(now))
}

// DeleteKeyUses removes some of every merchant's uses from before a time, and reports whether more are left.
func DeleteKeyUses(ctx context.Context, database *db.DB, before time.Time) (more bool, err error) {
	return deleteOlder(ctx, database, "idempotency_keys", "created_at", before)
}
