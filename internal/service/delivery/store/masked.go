package store

import (
	"context"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// matchPattern returns the condition that a column matches a masked number. Its arguments follow those in before. The
// range on the prefix lets an index be used.
func matchPattern(column string, p phone.Pattern, before ...any) (where string, args []any) {
	prefix, _, _ := strings.Cut(string(p), "*")
	return column + " BETWEEN ? AND ? AND " + column + " LIKE ? ", append(before, prefix, prefix+"a", strings.ReplaceAll(string(p), "*", "_%"))
}

// SentToErased reports whether a channel has sent to a recipient who is now erased, and who could therefore match any
// mask.
func SentToErased(ctx context.Context, q db.Querier, channel Channel) (bool, error) {
	matches, args := "r.recipient IS NULL ", []any{channel.ID}
	if !channel.Shared() {
		matches += "AND b.merchant_id = ?"
		args = append(args, channel.Merchant)
	}
	return db.Get[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM batches b CROSS JOIN messages r ON r.batch_id = b.id
		CROSS JOIN messages m ON m.batch_id = r.batch_id AND m.seq = r.seq WHERE m.channel_id = ? AND m.attempts > 0 AND `+matches+")", args...)
}

// SeqsMatching returns up to two of a campaign's attempted messages whose numbers match a pattern, or are erased and so
// might.
func SeqsMatching(ctx context.Context, q db.Querier, batch ident.ID, p phone.Pattern) ([]int64, error) {
	const tried = `SELECT m.seq FROM messages r CROSS JOIN messages m ON m.batch_id = r.batch_id AND m.seq = r.seq
		WHERE r.batch_id = ? AND m.attempts > 0 AND `
	matches, args := matchPattern("r.recipient", p, batch, batch)
	return db.All(ctx, q, db.Column[int64], tried+"r.recipient IS NULL UNION ALL "+tried+matches+"LIMIT 2", args...)
}

// RecipientsMatching returns numbers that a channel has sent to and that match a pattern. It returns at least limit of
// them if there are that many.
func RecipientsMatching(ctx context.Context, q db.Querier, channel Channel, p phone.Pattern, limit int) (numbers []phone.Number, err error) {
	if channel.Shared() {
		written, args := matchPattern("phone", p, channel.ID)
		sending, args := matchPattern("r.recipient", p, append(args, channel.ID, messaging.Sending)...)
		return db.All(ctx, q, db.Column[phone.Number], "SELECT phone FROM contacts WHERE channel_id = ? AND "+written+
			"UNION SELECT r.recipient FROM "+claimedMessages+" WHERE "+isSendingOn+" AND "+sending+"LIMIT ?", append(args, limit)...)
	}
	for _, prefix := range []string{"", "archived_"} {
		matches, args := matchPattern("r.recipient", p, channel.Merchant, channel.ID)
		found, err := db.All(ctx, q, db.Column[phone.Number], "SELECT DISTINCT r.recipient FROM "+prefix+"batches b CROSS JOIN "+prefix+
			"messages r ON r.batch_id = b.id CROSS JOIN "+prefix+`messages m ON m.batch_id = r.batch_id AND m.seq = r.seq
			WHERE b.merchant_id = ? AND m.channel_id = ? AND `+matches+"LIMIT ?", append(args, limit)...)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, found...)
	}
	return numbers, nil
}
