package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// Channel is one way for a merchant's messages to go out.
type Channel struct {
	ID            ident.ID
	Merchant      ident.Merchant
	Name          string
	Kind          string
	SealedConfig  []byte
	Region        string
	Priority      int64
	MaxInFlight   int64
	RatePerSecond float64
	TimeoutMS     int64
	// RetryDelaysMS is nil for the platform's default.
	RetryDelaysMS []int64
	Enabled       bool
	Deleted       bool
	Revision      int64
	// RetargetedAt is when it was last pointed at another gateway, which knows nothing of earlier attempts.
	RetargetedAt time.Time
	// PacedUntil is in microseconds, since a fast rate spaces messages by less than a millisecond.
	PacedUntil int64
	CreatedAt  time.Time
}

// Timeout is how long after its mark a call's deadline is.
func (c Channel) Timeout() time.Duration { return time.Duration(c.TimeoutMS) * time.Millisecond }

var channelColumns = []string{
	"id", "merchant_id", "kind", "region", "paced_until", "created_at",
	"name", "sealed_config", "priority", "max_in_flight", "rate_per_second", "timeout_ms", "retry_delays_ms", "enabled", "deleted", "revision",
	"retargeted_at",
}

var selectChannel = "SELECT " + joined(channelColumns) + " FROM channels "

func channelFields(c *Channel) []any {
	return []any{
		&c.ID, &c.Merchant, &c.Kind, &c.Region, &c.PacedUntil, db.Time(&c.CreatedAt),
		&c.Name, &c.SealedConfig, &c.Priority, &c.MaxInFlight, &c.RatePerSecond, &c.TimeoutMS, db.JSON(&c.RetryDelaysMS),
		&c.Enabled, &c.Deleted, &c.Revision, db.Time(&c.RetargetedAt),
	}
}

// SaveChannel stores a new or changed channel.
func SaveChannel(ctx context.Context, tx *db.Tx, c Channel) error {
	return tx.Insert(ctx, db.Insert{Table: "channels", Columns: channelColumns, Replace: channelColumns[4:]}, channelFields(&c)...)
}

// GetChannel returns a channel, even a deleted one.
func GetChannel(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Channel, error) {
	return db.One(ctx, q, channelFields, selectChannel+"WHERE merchant_id = ? AND id = ?", merchant, id)
}

// ChannelOfCallback returns any merchant's channel. The caller has checked the callback's secret.
func ChannelOfCallback(ctx context.Context, q db.Querier, id ident.ID) (Channel, error) {
	return db.One(ctx, q, channelFields, selectChannel+"WHERE id = ?", id)
}

// Channels returns all of a merchant's channels that are not deleted, oldest first.
func Channels(ctx context.Context, q db.Querier, merchant ident.Merchant) ([]Channel, error) {
	return db.All(ctx, q, channelFields, selectChannel+"WHERE merchant_id = ? AND NOT deleted ORDER BY id", merchant)
}

// PaceChannel stores when its rate allows the next message.
func PaceChannel(ctx context.Context, tx *db.Tx, c Channel) error {
	return exec(ctx, tx, "UPDATE channels SET paced_until = ? WHERE merchant_id = ? AND id = ?", c.PacedUntil, c.Merchant, c.ID)
}
