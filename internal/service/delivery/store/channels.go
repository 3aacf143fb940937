package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Channel is an account with a provider, through which messages are sent. It belongs to a merchant, or to the Platform.
type Channel struct {
	ID           ident.ID
	Merchant     ident.Merchant
	Name         string
	Kind         string
	SealedConfig []byte
	// ManagedSecrets is set while the channel's secrets come from Nacos.
	ManagedSecrets bool
	Region         string
	// These four follow from the kind, and are stored so that a channel can be chosen without opening its adapter.
	// Staff means that it carries notifications, Templated that it sends only the provider's own templates, and Linked
	// that it keeps a connection. Address is the kind of staff address that it writes to.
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
	// RetargetedAt is when the channel was last pointed at another gateway, which knows nothing of earlier attempts.
	RetargetedAt time.Time
	// CallbackSeen is set once a callback has come from that gateway, and ReplySeen once a callback has had a reply.
	CallbackSeen, ReplySeen bool
	// CallbackRefused is set when the provider refuses the callback URL, and cleared when a callback comes.
	CallbackRefused bool
	Recheck         RecheckState
	// PacedUntil is when the rate limit allows the next message. It is in microseconds since 1970, since a fast rate
	// spaces messages by less than a millisecond.
	PacedUntil int64
	Health
	Malformed int64
	CreatedAt time.Time
}

// Routing is the settings that decide which messages a channel takes.
type Routing struct {
	Weight     int64             `json:"weight,omitempty"`
	Countries  []string          `json:"countries,omitempty"`
	Rollout    *Rollout          `json:"rollout,omitempty"`
	SlowCallMS int64             `json:"slow_call_ms,omitempty"`
	Events     []messaging.Event `json:"events,omitempty"`
}

// Rollout limits a channel to some recipients.
type Rollout struct {
	Percent int64    `json:"percent" required:"false" minimum:"0" maximum:"100" doc:"The share of recipients. Raising it keeps those who were in. 100 ends the roll-out."`
	Allow   []string `json:"allow" required:"false" nullable:"false" maxItems:"200" doc:"Phone numbers or staff addresses that are in, whatever the share."`
}

// Health is whether a channel works, as a node last saw it.
type Health struct {
	// FailingSince is zero while it works.
	FailingSince time.Time
	FailureCode  string
}

// Timeout returns the time from marking a call's messages as sending to the call's deadline.
func (c Channel) Timeout() time.Duration { return time.Duration(c.TimeoutMS) * time.Millisecond }

// Shared reports whether the channel belongs to the platform.
func (c Channel) Shared() bool { return c.Merchant == Platform }

// NeedsBinding reports whether a template must be approved before it can go through.
func (c Channel) NeedsBinding() bool { return !c.Staff && (c.Templated || c.Shared()) }

// Rate returns the channel's current price.
func (c Channel) Rate() messaging.Rate { return messaging.Rate{Price: c.Price, Shared: c.Shared()} }

// fixedChannelColumns is the columns that SaveChannel leaves as they are in an existing row.
var fixedChannelColumns = columnList[Channel]{
	{"id", func(c *Channel) any { return &c.ID }},
	{"merchant_id", func(c *Channel) any { return &c.Merchant }},
	{"kind", func(c *Channel) any { return &c.Kind }},
	{"region", func(c *Channel) any { return &c.Region }},
	{"staff", func(c *Channel) any { return &c.Staff }},
	{"templated", func(c *Channel) any { return &c.Templated }},
	{"linked", func(c *Channel) any { return &c.Linked }},
	{"address", func(c *Channel) any { return &c.Address }},
	{"currency", func(c *Channel) any { return &c.Currency }},
	{"paced_until", func(c *Channel) any { return &c.PacedUntil }},
	{"malformed", func(c *Channel) any { return &c.Malformed }},
	{"created_at", func(c *Channel) any { return db.Time(&c.CreatedAt) }},
	{"callback_refused", func(c *Channel) any { return &c.CallbackRefused }},
	{"recheck_since", func(c *Channel) any { return db.Time(&c.Recheck.Since) }},
	{"recheck_code", func(c *Channel) any { return &c.Recheck.FailureCode }},
}

var editableChannelColumns = columnList[Channel]{
	{"name", func(c *Channel) any { return &c.Name }},
	{"sealed_config", func(c *Channel) any { return &c.SealedConfig }},
	{"priority", func(c *Channel) any { return &c.Priority }},
	{"max_in_flight", func(c *Channel) any { return &c.MaxInFlight }},
	{"rate_per_second", func(c *Channel) any { return &c.RatePerSecond }},
	{"timeout_ms", func(c *Channel) any { return &c.TimeoutMS }},
	{"retry_delays_ms", func(c *Channel) any { return db.JSON(&c.RetryDelaysMS) }},
	{"routing", func(c *Channel) any { return db.JSON(&c.Routing) }},
	{"price", func(c *Channel) any { return &c.Price }},
	{"enabled", func(c *Channel) any { return &c.Enabled }},
	{"deleted", func(c *Channel) any { return &c.Deleted }},
	{"revision", func(c *Channel) any { return &c.Revision }},
	{"retargeted_at", func(c *Channel) any { return db.Time(&c.RetargetedAt) }},
	{"failing_since", func(c *Channel) any { return db.Time(&c.FailingSince) }},
	{"failure_code", func(c *Channel) any { return &c.FailureCode }},
	{"managed_secrets", func(c *Channel) any { return &c.ManagedSecrets }},
	{"heard", func(c *Channel) any { return &c.CallbackSeen }},
	{"heard_reply", func(c *Channel) any { return &c.ReplySeen }},
}

var channelColumns = slices.Concat(fixedChannelColumns, editableChannelColumns)

var (
	selectChannel    = "SELECT " + channelColumns.sql() + " FROM channels "
	selectChannelsOf = selectChannel + "WHERE merchant_id = ? AND NOT deleted UNION ALL " +
		selectChannel + "WHERE id IN (SELECT channel_id FROM grants WHERE merchant_id = ?) AND NOT deleted"
)

func channelFields(c *Channel) []any { return channelColumns.fields(c) }

// SaveChannel stores a new or changed channel.
func SaveChannel(ctx context.Context, tx *db.Tx, c Channel) error {
	if err := Wake(ctx, tx, c.Merchant); err != nil {
		return err
	}
	// Rounds move paced_until meanwhile, so an edit touches it only for a new rate.
	if err := tx.Queue(ctx, "UPDATE channels SET paced_until = 0 WHERE id = ? AND rate_per_second <> ?", c.ID, c.RatePerSecond); err != nil {
		return err
	}
	insert := db.Insert{Table: "channels", Columns: channelColumns.names(), Replace: editableChannelColumns.names()}
	return tx.QueueInsert(ctx, insert, channelFields(&c)...)
}

// GetChannel returns a channel of a merchant or of the platform, even if it is deleted or no longer granted.
func GetChannel(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Channel, error) {
	return db.One(ctx, q, channelFields, selectChannel+"WHERE id = ? AND merchant_id IN (?, ?)", id, merchant, Platform)
}

// ChannelOfCallback returns any merchant's channel. The caller has checked that the callback is from its provider.
func ChannelOfCallback(ctx context.Context, q db.Querier, id ident.ID) (Channel, error) {
	return db.One(ctx, q, channelFields, selectChannel+"WHERE id = ?", id)
}

// Channels returns a merchant's own channels and those granted to it, oldest first, without the deleted.
func Channels(ctx context.Context, q db.Querier, merchant ident.Merchant) ([]Channel, error) {
	channels, err := db.All(ctx, q, channelFields, selectChannelsOf, merchant, merchant)
	// MySQL would sort a union in a temporary table, which takes longer than the rest of the query.
	slices.SortFunc(channels, func(a, b Channel) int { return cmp.Compare(a.ID, b.ID) })
	return channels, err
}

// StaffChannels returns some merchants' channels that carry notifications, without the deleted. No such channel is shared.
func StaffChannels(ctx context.Context, q db.Querier, merchants []ident.Merchant) ([]Channel, error) {
	return allIn(ctx, q, channelFields, selectChannel+"WHERE staff AND NOT deleted AND merchant_id IN ", merchants)
}

// ChannelsOfKind returns an owner's channels of one kind, including deleted ones.
func ChannelsOfKind(ctx context.Context, q db.Querier, owner ident.Merchant, kind string) ([]Channel, error) {
	return db.All(ctx, q, channelFields, selectChannel+"WHERE merchant_id = ? AND kind = ?", owner, kind)
}

// LinkedChannels returns every merchant's channels that should be connected, or that pull. That includes disabled
// channels, which still receive receipts and replies.
func LinkedChannels(ctx context.Context, q db.Querier) ([]Channel, error) {
	return db.All(ctx, q, channelFields, selectChannel+"WHERE linked AND NOT deleted OR id IN (SELECT channel_id FROM pulls)")
}
