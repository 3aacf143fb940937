package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// RepliesWithReference returns a merchant's replies from a number that have their provider's ID.
func RepliesWithReference(ctx context.Context, q db.Querier, merchant ident.Merchant, number phone.Number) ([]Reply, error) {
	fields := func(r *Reply) []any {
		return []any{&r.Channel, &r.Phone, &r.MaskedSender, &r.Reference, &r.Text, db.Time(&r.ReceivedAt)}
	}
	return db.All(ctx, q, fields,
		`SELECT channel_id, phone, masked_sender, reference, text, received_at FROM replies
		WHERE merchant_id = ? AND phone = ? AND reference <> ''`, merchant, number)
}

// AddErasedReplies keeps the digests of replies that are being erased.
func AddErasedReplies(ctx context.Context, tx *db.Tx, replies []Reply, digestOf func(Reply) []byte) error {
	var rows []any
	for _, reply := range replies {
		rows = append(rows, digestOf(reply), db.Millis(reply.ReceivedAt))
	}
	columns := []string{"digest", "received_at"}
	return tx.QueueInsert(ctx, db.Insert{Table: "erased_replies", Columns: columns, Replace: columns[1:]}, rows...)
}

// ErasedReplies returns the given digests that are those of erased replies.
func ErasedReplies(ctx context.Context, q db.Querier, digests [][]byte) ([][]byte, error) {
	return allIn(ctx, q, db.Column[[]byte], "SELECT digest FROM erased_replies WHERE digest IN ", digests)
}

// DeleteErasedReplies removes the digests of the replies that came before a time.
func DeleteErasedReplies(ctx context.Context, database *db.DB, before time.Time) error {
	_, err := database.Exec(ctx, "DELETE FROM erased_replies WHERE received_at < ?", db.Millis(before))
	return err
}
