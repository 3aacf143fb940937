package ledger

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// An event that its webhook has not taken by then is given up.
const eventTTL = 72 * time.Hour

// AddNotifications enters notes, which try a locked merchant's channels in the given order. It returns their IDs.
func (tx *Tx) AddNotifications(ctx context.Context, merchant ident.Merchant, channels []ident.ID, lane store.Lane, notifications ...messaging.Notification) ([]messaging.MessageID, error) {
	batch, err := tx.DailyBatch(ctx, store.Batch{Merchant: merchant, Staff: true, Lane: lane, Channels: channels, Timezone: "UTC"})
	if err != nil {
		return nil, err
	}
	messages, ids := make([]messaging.Message, len(notifications)), make([]messaging.MessageID, len(notifications))
	for i, notification := range notifications {
		messages[i] = messaging.Message{
			Seq: batch.NewSeq(), Recipient: notification.Recipient, Values: tx.valuesOf(notification), TraceID: cmp.Or(notification.TraceID, trace.ID(ctx)), ExpiresAt: notification.ExpiresAt,
			Status: messaging.Status{State: messaging.Pending, At: tx.Now},
		}
		ids[i] = batch.idOf(&messages[i])
	}
	return ids, batch.Add(ctx, messages)
}

// DailyBatch returns the open batch that takes single messages or notes like these, and makes it if need be.
func (tx *Tx) DailyBatch(ctx context.Context, like store.Batch) (*Batch, error) {
	id, err := store.FindDailyBatch(ctx, tx.SQL, &like, tx.Now.Truncate(24*time.Hour))
	if errors.Is(err, db.ErrNoRows) {
		like.ID, like.State = ident.New(), messaging.BatchOpen
		return tx.AddBatch(ctx, like)
	}
	if err != nil {
		return nil, err
	}
	return tx.Batch(ctx, like.Merchant, id)
}

// NewSeq numbers a single message. It passes every earlier one even if this node's clock is behind, or the dispatcher
// would not reach it.
func (b *Batch) NewSeq() int64 {
	b.LastSeq = max(int64(ident.New()), b.Newest()+1)
	return b.LastSeq
}

// subscriber is one merchant's webhook.
type subscriber struct {
	merchant ident.Merchant
	channel  ident.ID
}

// PublishEvent has an event about a number go to the merchant's subscribers, with this commit.
func (tx *Tx) PublishEvent(merchant ident.Merchant, event messaging.Event, about string, data any) {
	tx.publishEvent(merchant, event, about, data, "")
}

func (tx *Tx) publishEvent(merchant ident.Merchant, event messaging.Event, about string, data any, traceID string) {
	for _, channel := range tx.Account(merchant).Subscribers[event] {
		to := subscriber{merchant, channel}
		tx.events[to] = append(tx.events[to], messaging.Notification{
			Recipient: about, Subject: string(event), Event: messaging.Envelope(event, tx.Now, data), ExpiresAt: tx.Now.Add(eventTTL), TraceID: traceID,
		})
	}
}

func (tx *Tx) saveEvents(ctx context.Context) error {
	for to, notifications := range tx.events {
		if _, err := tx.AddNotifications(ctx, to.merchant, []ident.ID{to.channel}, store.BulkLane, notifications...); err != nil {
			return err
		}
	}
	return nil
}

// outcomeEvent is the data of the events about a message.
type outcomeEvent struct {
	ID       string           `json:"id"`
	Phone    string           `json:"phone"`
	State    string           `json:"state"`
	Reason   messaging.Reason `json:"reason"`
	Code     string           `json:"code"`
	Parts    int64            `json:"parts"`
	Campaign ident.ID         `json:"campaign_id,omitempty"`
}

func (b *Batch) publishOutcome(m *messaging.Message, to messaging.Status) {
	event := messaging.MessageOutcome
	if b.Campaign != 0 {
		event = messaging.CampaignOutcome
	}
	underWay := to.State == messaging.Pending || to.State == messaging.Sending
	if underWay || b.Staff || len(b.Account.Subscribers[event]) == 0 || m.Recipient == "" || to.Reason == messaging.Erased {
		return
	}
	b.Tx.publishEvent(b.Merchant, event, m.Recipient, outcomeEvent{
		ID: b.idOf(m).String(), Phone: m.Recipient, State: to.State.String(), Reason: to.Reason, Code: to.Code, Parts: m.Parts, Campaign: b.Campaign,
	}, cmp.Or(m.TraceID, b.TraceID))
}
