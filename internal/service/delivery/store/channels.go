package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Channel is one way for messages to go out. It is a merchant's own, or the Platform's.
type Channel struct {
	ID           ident.ID
	Merchant     ident.Merchant
	Name         string
	Kind         string
	SealedConfig []byte
	// ManagedSecrets is set while Nacos's data ID names it.
	ManagedSecrets bool
	Region         string
	// These four follow from the kind, and are stored so that choosing a channel need not open it.
	Staff, Templated, Linked bool
	Address                  string

	Priority      int64
	MaxInFlight   int64
	RatePerSecond float64
	TimeoutMS     int64
	// RetryDelaysMS is nil for the platform's default.
	RetryDelaysMS []int64
	Routing
	Price    money.Amount
	Currency string
	Enabled  bool
	Deleted  bool
	Revision int64
	// RetargetedAt is when it was last pointed at another gateway, which knows nothing of earlier attempts.
	RetargetedAt time.Time
	// CallbackSeen is set once a callback has come from that gateway, and HeardReply once one has held a reply.
	CallbackSeen, ReplySeen bool
	// CallbackRefused is set from when the provider refuses the callback URL until it calls it.
	CallbackRefused bool
	Recheck         RecheckState
	// PacedUntil is in microseconds, since a fast rate spaces messages by less than a millisecond.
	PacedUntil int64
	Health
	Malformed int64
	CreatedAt time.Time
}

// Routing is which messages a channel takes.
type Routing struct {
	Weight     int64             `json:"weight,omitempty"`
	Countries  []string          `json:"countries,omitempty"`
	Rollout    *Rollout          `json:"rollout,omitempty"`
	SlowCallMS int64             `json:"slow_call_ms,omitempty"`
	Events     []messaging.Event `json:"events,omitempty"`
}

// Rollout holds a channel to some recipients.
type Rollout struct {
	Percent int64    `json:"percent" required:"false" minimum:"0" maximum:"100" doc:"The share of recipients. Raising it keeps those who were in. 100 ends the roll-out."`
	Allow   []string `json:"allow" required:"false" nullable:"false" maxItems:"200" doc:"Phone numbers or staff addresses that are in, whatever the share."`
}

// Health is what a node last saw of a channel.
type Health struct {
	// FailingSince is zero while it works.
	FailingSince time.Time
	FailureCode  string
}

// Timeout is how long after its mark a call's deadline is.
func (c Channel) Timeout() time.Duration { return time.Duration(c.TimeoutMS) * time.Millisecond }

// Shared reports whether it is the platform's.
func (c Channel) Shared() bool { return c.Merchant == Platform }

// NeedsBinding reports whether a template must be approved before it can go through.
func (c Channel) NeedsBinding() bool { return !c.Staff && (c.Templated || c.Shared()) }

// Rate is its present price.
func (c Channel) Rate() messaging.Rate { return messaging.Rate{Price: c.Price, Shared: c.Shared()} }

const fixedChannelColumns = 14

var channelColumns = []string{
	"id", "merchant_id", "kind", "region", "staff", "templated", "linked", "address", "currency", "malformed", "created_at",
	"callback_refused", "recheck_since", "recheck_code",
	"paced_until", "name", "sealed_config", "priority", "max_in_flight", "rate_per_second", "timeout_ms", "retry_delays_ms", "routing",
	"price", "enabled", "deleted", "revision", "retargeted_at", "failing_since", "failure_code", "managed_secrets", "heard", "heard_reply",
}

var selectChannel = "SELECT " + joined(channelColumns) + " FROM channels "

func channelFields(c *Channel) []any {
	return []any{
		&c.ID, &c.Merchant, &c.Kind, &c.Region, &c.Staff, &c.Templated, &c.Linked, &c.Address, &c.Currency, &c.Malformed, db.Time(&c.CreatedAt),
		&c.CallbackRefused, db.Time(&c.Recheck.Since), &c.Recheck.FailureCode,
		&c.PacedUntil, &c.Name, &c.SealedConfig, &c.Priority, &c.MaxInFlight, &c.RatePerSecond, &c.TimeoutMS, db.JSON(&c.RetryDelaysMS), db.JSON(&c.Routing),
		&c.Price, &c.Enabled, &c.Deleted, &c.Revision, db.Time(&c.RetargetedAt), db.Time(&c.FailingSince), &c.FailureCode, &c.ManagedSecrets, &c.CallbackSeen, &c.ReplySeen,
	}
}

// SaveChannel stores a new or changed channel.
func SaveChannel(ctx context.Context, tx *db.Tx, c Channel) error {
	return tx.Insert(ctx, db.Insert{Table: "channels", Columns: channelColumns, Replace: channelColumns[fixedChannelColumns:]}, channelFields(&c)...)
}

// GetChannel returns one of a merchant's or of the platform's, even if it is deleted or no longer granted.
func GetChannel(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Channel, error) {
	return db.One(ctx, q, channelFields, selectChannel+"WHERE id = ? AND merchant_id IN (?, ?)", id, merchant, Platform)
}

// ChannelOfCallback returns any merchant's channel. The caller has checked that the news is from its provider.
func ChannelOfCallback(ctx context.Context, q db.Querier, id ident.ID) (Channel, error) {
	return db.One(ctx, q, channelFields, selectChannel+"WHERE id = ?", id)
}

// Channels returns a merchant's own channels and those granted to it, oldest first, without the deleted.
func Channels(ctx context.Context, q db.Querier, merchant ident.Merchant) ([]Channel, error) {
	return db.All(ctx, q, channelFields, selectChannel+"WHERE merchant_id = ? AND NOT deleted UNION ALL "+
		selectChannel+"WHERE id IN (SELECT channel_id FROM grants WHERE merchant_id = ?) AND NOT deleted ORDER BY id", merchant, merchant)
}

// ChannelsOfKind returns an owner's own, with the deleted.
func ChannelsOfKind(ctx context.Context, q db.Querier, owner ident.Merchant, kind string) ([]Channel, error) {
	return db.All(ctx, q, channelFields, selectChannel+"WHERE merchant_id = ? AND kind = ?", owner, kind)
}

// LinkedChannels returns every merchant's channels that should be connected, or that pull. One that is off still hears.
func LinkedChannels(ctx context.Context, q db.Querier) ([]Channel, error) {
	return db.All(ctx, q, channelFields, selectChannel+"WHERE linked AND NOT deleted OR id IN (SELECT channel_id FROM pulls)")
}

// SavePacedUntil stores when its rate allows the next message.
func SavePacedUntil(ctx context.Context, tx *db.Tx, c Channel) error {
	return exec(ctx, tx, "UPDATE channels SET paced_until = ? WHERE merchant_id = ? AND id = ?", c.PacedUntil, c.Merchant, c.ID)
}

// SaveHealth stores what a node has seen of a channel, unless that has been edited since. A fault dates from when the
// first node saw it, or else its alert would resolve when the second does.
func SaveHealth(ctx context.Context, tx *db.Tx, id ident.ID, revision int64, h Health) error {
	since := db.Millis(h.FailingSince)
	return exec(ctx, tx, "UPDATE channels SET failing_since = CASE WHEN failing_since BETWEEN 1 AND ? THEN failing_since ELSE ? END, "+
		"failure_code = ? WHERE id = ? AND revision = ?", since, since, h.FailureCode, id, revision)
}

// CountMalformed counts a callback or a packet that was refused.
func CountMalformed(ctx context.Context, database *db.DB, c Channel) error {
	_, err := database.Exec(ctx, "UPDATE channels SET malformed = malformed + 1 WHERE id = ?", c.ID)
	return err
}

// MarkCallbackSeen notes that a channel's provider reaches its callback URL.
func MarkCallbackSeen(ctx context.Context, database *db.DB, c Channel, reply bool) error {
	_, err := database.Exec(ctx, "UPDATE channels SET heard = TRUE, callback_refused = FALSE, heard_reply = (heard_reply OR ?) WHERE id = ?", reply, c.ID)
	return err
}

// MarkCallbackRefused notes that a channel's provider no longer does, whatever came before.
func MarkCallbackRefused(ctx context.Context, tx *db.Tx, id ident.ID) error {
	return exec(ctx, tx, "UPDATE channels SET callback_refused = TRUE, heard = FALSE, heard_reply = FALSE WHERE id = ?", id)
}

// Grantees returns the merchants who may use one of the platform's channels.
func Grantees(ctx context.Context, q db.Querier, channel ident.ID) ([]ident.Merchant, error) {
	return db.All(ctx, q, db.Column[ident.Merchant], "SELECT merchant_id FROM grants WHERE channel_id = ? ORDER BY merchant_id", channel)
}

// SetGrant lets a merchant use one of the platform's channels, or no longer.
func SetGrant(ctx context.Context, tx *db.Tx, merchant ident.Merchant, channel ident.ID, granted bool) error {
	if granted {
		return tx.Insert(ctx, db.Insert{Table: "grants", Columns: []string{"merchant_id", "channel_id"}, Keep: true}, merchant, channel)
	}
	return exec(ctx, tx, "DELETE FROM grants WHERE merchant_id = ? AND channel_id = ?", merchant, channel)
}
