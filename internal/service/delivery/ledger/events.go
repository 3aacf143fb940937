package ledger

import (
	"cmp"
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// eventTTL is how long an event is offered to its webhook before it expires.
const eventTTL = 72 * time.Hour

// subscriber is one merchant's webhook channel, with the kind of batch that holds some of its events.
type subscriber struct {
	merchant ident.Merchant
	channel  ident.ID
	kind     policy.BatchKind
}

// batch returns the settings of the daily batch for the subscriber's events.
func (s subscriber) batch() *store.Batch {
	return &store.Batch{Merchant: s.merchant, Kind: s.kind, Source: s.channel, Channels: []ident.ID{s.channel}, Timezone: "UTC"}
}

// PublishEvent queues an event about a number for each of a locked merchant's webhooks that subscribes to it. The
// events become notifications in this transaction's commit.
func (tx *Tx) PublishEvent(merchant ident.Merchant, event messaging.Event, about string, data any) {
	tx.publishEvent(merchant, event, about, data, "")
}

func (tx *Tx) publishEvent(merchant ident.Merchant, event messaging.Event, about string, data any, traceID string) {
	kind := policy.EventBatch
	if event == messaging.CampaignOutcome {
		kind = policy.BulkEventBatch
	}
	for _, channel := range tx.Account(merchant).Subscribers[event] {
		to := subscriber{merchant, channel, kind}
		tx.events[to] = append(tx.events[to], messaging.Notification{
			Recipient: about, Subject: string(event), Event: messaging.Envelope(event, tx.Now, data),
			ExpiresAt: tx.Now.Add(eventTTL), TraceID: traceID,
		})
	}
}

// saveEvents adds the events to their batches, which it reads in one round trip.
func (tx *Tx) saveEvents(ctx context.Context) error {
	var reads []func() error
	for to := range tx.events {
		reads = append(reads, func() error { return tx.ReadDailyBatches(ctx, to.batch()) })
	}
	if err := tx.SQL.Together(ctx, reads...); err != nil {
		return err
	}
	for to, notifications := range tx.events {
		batch, err := tx.DailyBatch(ctx, *to.batch())
		if err != nil {
			return err
		}
		if _, err := batch.addNotifications(ctx, notifications); err != nil {
			return err
		}
	}
	return nil
}

// outcomeEvent is the data of the events messaging.MessageOutcome and messaging.CampaignOutcome.
type outcomeEvent struct {
	ID       string           `json:"id"`
	Phone    string           `json:"phone"`
	State    string           `json:"state"`
	Reason   messaging.Reason `json:"reason"`
	Code     string           `json:"code"`
	Parts    int64            `json:"parts"`
	Campaign ident.ID         `json:"campaign_id,omitempty"`
}

// publishOutcome publishes an event when an SMS reaches an outcome, unless its recipient is erased.
func (b *Batch) publishOutcome(m *messaging.Message, to messaging.Status) {
	event := b.Traits().Outcome
	if inProgress(to.State) || len(b.Account.Subscribers[event]) == 0 {
		return
	}
	if m.Recipient == "" || to.Reason == messaging.Erased {
		return
	}
	data := outcomeEvent{
		ID: b.idOf(m).String(), Phone: m.Recipient, State: to.State.String(),
		Reason: to.Reason, Code: to.Code, Parts: m.Parts, Campaign: b.Campaign(),
	}
	b.Tx.publishEvent(b.Merchant, event, m.Recipient, data, cmp.Or(m.TraceID, b.TraceID))
}
