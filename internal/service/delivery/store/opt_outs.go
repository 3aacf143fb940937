package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// ProviderOptOut is a provider's report, on one attempt at a message, that the recipient has opted out.
type ProviderOptOut struct {
	Batch, Channel ident.ID
	Seq, Attempt   int64
	Code           string
}

// Basis returns the key that is shared by all the opt-outs that are distrusted and reverted together.
func (o ProviderOptOut) Basis() string {
	return o.Batch.String() + "/" + o.Channel.String() + "/" + o.Code
}

// MerchantWithBasis returns any merchant who has an entry with a basis, or db.ErrNoRows.
func MerchantWithBasis(ctx context.Context, q db.Querier, basis string) (ident.Merchant, error) {
	return db.Get[ident.Merchant](ctx, q, "SELECT merchant_id FROM blacklist WHERE basis = ? LIMIT 1", basis)
}

// UnblockByBasis removes some of a merchant's entries with a basis, and returns their numbers.
func UnblockByBasis(ctx context.Context, tx *db.Tx, merchant ident.Merchant, basis string, limit int) ([]string, error) {
	phones, err := db.All(ctx, tx, db.Column[string], "SELECT phone FROM blacklist WHERE basis = ? AND merchant_id = ? LIMIT ?", basis, merchant, limit)
	if err != nil {
		return nil, err
	}
	return phones, inChunks(phones, []any{merchant}, func(list string, args []any) error {
		return tx.Queue(ctx, "DELETE FROM blacklist WHERE merchant_id = ? AND phone IN "+list, args...)
	})
}

// ClearBasis makes a number's entry stay even if the code that made it is distrusted later.
func ClearBasis(ctx context.Context, tx *db.Tx, merchant ident.Merchant, number string) error {
	return tx.Queue(ctx, "UPDATE blacklist SET basis = '' WHERE merchant_id = ? AND phone = ?", merchant, number)
}

// AddProviderOptOut stores a report, and returns whether it is the first for its attempt.
func AddProviderOptOut(ctx context.Context, tx *db.Tx, o ProviderOptOut) (bool, error) {
	known, err := db.Get[bool](ctx, tx, "SELECT EXISTS (SELECT 1 FROM provider_opt_outs WHERE batch_id = ? AND seq = ? AND attempt = ?)", o.Batch, o.Seq, o.Attempt)
	if err != nil || known {
		return false, err
	}
	return true, tx.Queue(ctx, "INSERT INTO provider_opt_outs (batch_id, seq, attempt, code) VALUES (?, ?, ?, ?)", o.Batch, o.Seq, o.Attempt, o.Code)
}

// OptOutsAround counts the numbers that have an opt-out's code, among the nearest messages that its channel has
// answered. It counts before and after the opt-out's seq, and returns the larger count.
func OptOutsAround(ctx context.Context, q db.Querier, b *Batch, o ProviderOptOut, messages int) (count int, err error) {
	for _, side := range []struct {
		from, to int64
		order    string
	}{{0, o.Seq, "DESC"}, {o.Seq, b.NextSeq, "ASC"}} {
		found, err := db.Get[int](ctx, q, `SELECT COUNT(DISTINCT m.recipient) FROM (SELECT seq, recipient FROM messages
			WHERE batch_id = ? AND seq BETWEEN ? AND ? AND channel_id = ? AND state NOT IN (?, ?) ORDER BY seq `+side.order+` LIMIT ?) m
			CROSS JOIN provider_opt_outs o ON o.batch_id = ? AND o.seq = m.seq WHERE o.code = ?`,
			b.ID, side.from, side.to, o.Channel, messaging.Pending, messaging.Sending, messages, b.ID, o.Code)
		if err != nil {
			return 0, err
		}
		count = max(count, found)
	}
	return count, nil
}

// IsCodeDistrusted reports whether an opt-out's code is distrusted for its batch and channel.
func IsCodeDistrusted(ctx context.Context, q db.Querier, o ProviderOptOut) (bool, error) {
	return db.Get[bool](ctx, q, "SELECT EXISTS (SELECT 1 FROM doubted_codes WHERE batch_id = ? AND channel_id = ? AND code = ?)", o.Batch, o.Channel, o.Code)
}

// SaveDistrustedCode marks an opt-out's code as distrusted, and records when it was last seen.
func SaveDistrustedCode(ctx context.Context, tx *db.Tx, o ProviderOptOut, now time.Time) error {
	return tx.Queue(ctx, "REPLACE INTO doubted_codes (batch_id, channel_id, code, last_at) VALUES (?, ?, ?, ?)", o.Batch, o.Channel, o.Code, db.Millis(now))
}

// DistrustedCode is a code that opted out too many recipients of a template.
type DistrustedCode struct {
	Merchant, ChannelOwner          ident.Merchant
	Channel, Template               ident.ID
	ChannelName, TemplateName, Code string
}

// DistrustedCodesSince returns all merchants' distrusted codes that were seen since a time, one for each channel and
// template.
func DistrustedCodesSince(ctx context.Context, q db.Querier, since time.Time) ([]DistrustedCode, error) {
	return db.All(ctx, q, func(d *DistrustedCode) []any {
		return []any{&d.Merchant, &d.ChannelOwner, &d.Channel, &d.Template, &d.ChannelName, &d.TemplateName, &d.Code}
	}, `SELECT b.merchant_id, MAX(c.merchant_id), c.id, v.template_id, MAX(c.name), COALESCE(MAX(t.name), ''), MAX(d.code) FROM doubted_codes d
		CROSS JOIN batches b ON b.id = d.batch_id CROSS JOIN channels c ON c.id = d.channel_id CROSS JOIN template_versions v ON v.id = b.version_id
		LEFT JOIN templates t ON t.merchant_id = b.merchant_id AND t.id = v.template_id
		WHERE d.last_at >= ? GROUP BY b.merchant_id, c.id, v.template_id`, db.Millis(since))
}
