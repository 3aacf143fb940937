package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// These queries span all merchants and run several times a minute, so none of them may scan messages.

// FailingChannels returns the enabled channels that have been failing since a time or longer.
func FailingChannels(ctx context.Context, q db.Querier, since time.Time) ([]Channel, error) {
	return db.All(ctx, q, channelFields, selectChannel+"WHERE enabled AND failing_since BETWEEN 1 AND ?", db.Millis(since))
}

// ChannelsWithoutReplies returns the enabled SMS channels that keep no connection, and have had no reply by callback.
func ChannelsWithoutReplies(ctx context.Context, q db.Querier) ([]Channel, error) {
	return db.All(ctx, q, channelFields, selectChannel+"WHERE enabled AND NOT (staff OR linked OR heard_reply)")
}

// HourlyCount counts a merchant's messages with one state, reason and channel, whose status dates from one hour.
type HourlyCount struct {
	Merchant ident.Merchant
	Channel  ident.ID
	Hour     time.Time
	State    messaging.State
	Reason   messaging.Reason
	Messages int64
}

var selectHourlyCounts = `SELECT t.merchant_id, t.channel_id, t.hour, t.state, t.reason, SUM(t.messages)
	FROM totals t CROSS JOIN batches b ON b.id = t.batch_id
	WHERE t.hour >= ? AND t.messages > 0 AND ` + isNotification + ` = ? AND NOT b.sandbox AND t.state IN `

// HourlyCounts counts the notifications, or else the real SMS, that are in some states, from the start of an hour on.
func HourlyCounts(ctx context.Context, q db.Querier, staff bool, hour time.Time, states ...messaging.State) ([]HourlyCount, error) {
	list, args := db.In(states, db.Millis(hour), staff)
	return db.All(ctx, q, func(t *HourlyCount) []any {
		return []any{&t.Merchant, &t.Channel, db.Time(&t.Hour), &t.State, &t.Reason, &t.Messages}
	}, selectHourlyCounts+list+" GROUP BY t.merchant_id, t.channel_id, t.hour, t.state, t.reason", args...)
}

// selectNotificationsTo uses the alias r as selectByRecipient does.
var selectNotificationsTo = `SELECT m.state, COUNT(*) FROM batches b CROSS JOIN messages r ON r.batch_id = b.id
	CROSS JOIN messages m ON m.batch_id = r.batch_id AND m.seq = r.seq
	WHERE b.merchant_id = ? AND ` + isNotification + ` AND b.id IN (SELECT batch_id FROM totals WHERE merchant_id = ? AND hour >= ?)
	AND r.recipient = ? AND m.status_at >= ? GROUP BY m.state`

// CountNotificationsTo counts one recipient's notifications by state, from the start of an hour on.
func CountNotificationsTo(ctx context.Context, q db.Querier, merchant ident.Merchant, recipient string, hour time.Time) ([]HourlyCount, error) {
	return db.All(ctx, q, func(t *HourlyCount) []any { return []any{&t.State, &t.Messages} },
		selectNotificationsTo, merchant, merchant, db.Millis(hour), recipient, db.Millis(hour))
}

// ActiveCampaign is the batch of a campaign that is sending.
type ActiveCampaign struct {
	Merchant        ident.Merchant
	Batch, Campaign ident.ID
	// ProgressedAt is the latest time of any of its messages that has an outcome, or else when the batch was created.
	ProgressedAt time.Time
}

// ActiveCampaigns returns the open campaigns that have calls in flight, or work that is due by a time.
func ActiveCampaigns(ctx context.Context, q db.Querier, dueBy time.Time) ([]ActiveCampaign, error) {
	return db.All(ctx, q, func(u *ActiveCampaign) []any {
		return []any{&u.Merchant, &u.Batch, &u.Campaign, db.Time(&u.ProgressedAt)}
	},
		`SELECT b.merchant_id, b.id, b.source_id,
		COALESCE((SELECT MAX(s.latest) FROM spans s WHERE s.batch_id = b.id AND s.state NOT IN (?, ?)), b.created_at)
		FROM (SELECT id FROM batches WHERE due_at BETWEEN 1 AND ? UNION SELECT batch_id FROM claims) busy
		CROSS JOIN batches b ON b.id = busy.id WHERE `+isCampaign+` AND b.state = ?`,
		messaging.Pending, messaging.Sending, db.Millis(dueBy), messaging.BatchOpen)
}

// Payer is a merchant that is granted a shared channel with a price.
type Payer struct {
	Merchant ident.Merchant
	Wallet
	// MaxPrice is the highest price of a part on those channels.
	MaxPrice money.Amount
	Currency string
}

// Payers returns every Payer.
func Payers(ctx context.Context, q db.Querier) ([]Payer, error) {
	return db.All(ctx, q, func(p *Payer) []any {
		return []any{&p.Merchant, &p.Balance, &p.Reserved, &p.Spent, &p.MaxPrice, &p.Currency}
	},
		`SELECT a.merchant_id, a.balance, a.reserved, a.spent, MAX(c.price), MAX(c.currency)
		FROM grants g JOIN channels c ON c.id = g.channel_id JOIN accounts a ON a.merchant_id = g.merchant_id
		WHERE NOT c.deleted AND c.price > 0 GROUP BY a.merchant_id, a.balance, a.reserved, a.spent`)
}
