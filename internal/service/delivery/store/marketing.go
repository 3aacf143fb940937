package store

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

var (
	// mayHaveArrived lists the states of a message that somebody may answer.
	mayHaveArrived = fmt.Sprintf("(%d, %d, %d, %d, %d)", messaging.Sending, messaging.Accepted, messaging.Delivered, messaging.Undelivered, messaging.Unknown)
	// fromMarketing selects the totals of marketing. Its argument is the first hour.
	fromMarketing = fmt.Sprintf(` FROM totals t CROSS JOIN batches b ON b.id = t.batch_id CROSS JOIN template_versions v ON v.id = b.version_id
		WHERE t.state IN %s AND t.hour >= ? AND t.messages > 0 AND (v.kind = '%s' OR b.promotional) `, mayHaveArrived, sms.Marketing)
)

// MarketingSince counts the marketing that some channels have sent, by hour. It sets only Channel, Hour and Messages.
func MarketingSince(ctx context.Context, q db.Querier, hour time.Time, channels []ident.ID) (all []HourlyCount, err error) {
	err = inChunks(channels, []any{db.Millis(hour)}, func(list string, args []any) error {
		found, err := db.All(ctx, q, func(t *HourlyCount) []any { return []any{&t.Channel, db.Time(&t.Hour), &t.Messages} },
			"SELECT t.channel_id, t.hour, SUM(t.messages)"+fromMarketing+"AND t.channel_id IN "+list+" GROUP BY t.channel_id, t.hour", args...)
		all = append(all, found...)
		return err
	})
	return all, err
}

// ApprovedForMarketing returns the given channels on which the current version of a marketing template is approved.
func ApprovedForMarketing(ctx context.Context, q db.Querier, channels []ident.ID) ([]ident.ID, error) {
	return allIn(ctx, q, db.Column[ident.ID], `SELECT DISTINCT n.channel_id FROM bindings n CROSS JOIN template_versions v ON v.id = n.version_id
		CROSS JOIN templates t ON t.merchant_id = v.merchant_id AND t.id = v.template_id AND t.version_id = v.id
		WHERE n.state = ? AND v.kind = ? AND n.channel_id IN `, channels, provider.Passed, sms.Marketing)
}

// MarketingBatchBelow returns the newest batch, older than the given one, that has sent marketing on some channels
// since an hour, or 0.
func MarketingBatchBelow(ctx context.Context, q db.Querier, channels []ident.ID, batch ident.ID, hour time.Time) (ident.ID, error) {
	list, args := db.In(channels, db.Millis(hour), batch)
	return db.Get[ident.ID](ctx, q, "SELECT COALESCE(MAX(t.batch_id), 0)"+fromMarketing+"AND t.batch_id < ? AND t.channel_id IN "+list, args...)
}

// Addressee is whom a message went to.
type Addressee struct {
	Seq   int64
	Phone string
}

// Addressees returns the next recipients in a recheck's batch on some channels, except erased ones.
func Addressees(ctx context.Context, q db.Querier, r Recheck, channels []ident.ID, limit int) ([]Addressee, error) {
	list, args := db.In(channels, r.Batch, r.NextSeq)
	return db.All(ctx, q, func(a *Addressee) []any { return []any{&a.Seq, &a.Phone} }, `SELECT seq, recipient FROM messages
		WHERE batch_id = ? AND seq >= ? AND recipient IS NOT NULL AND state IN `+mayHaveArrived+" AND channel_id IN "+list+" ORDER BY seq LIMIT ?",
		append(args, limit)...)
}
