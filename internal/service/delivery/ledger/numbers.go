package ledger

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// SharedOptOut is the event that takes an opt-out on one of the platform's channels to the other merchants there, whose
// locks its own transaction does not hold. It names the message, so that no number lies in the outbox.
const SharedOptOut outbox.Topic[OptOutEvent] = "channel.opted_out.v1"

// OptOutEvent is the payload of SharedOptOut.
type OptOutEvent struct {
	Merchant ident.Merchant `json:"merchant"`
	Channel  ident.ID       `json:"channel"`
	Message  string         `json:"message"`
	Code     string         `json:"code"`
}

// A number that is reported dead so often in a row gets no marketing for so long. It may only be in arrears, or being ported.
const maxStrikes, deadNumberBlockTTL = 3, 30 * 24 * time.Hour

// numberFault is what a provider has said of a message's recipient.
type numberFault struct {
	OptOutEvent
	number  phone.Number
	fault   provider.NumberFault
	attempt int64
}

// RecordNumberFault acts on what a provider says of a message's recipient, if anything.
func (b *Batch) RecordNumberFault(m *messaging.Message, channel ident.ID, fault provider.NumberFault, code string) {
	if fault != "" && m.Recipient != "" && !b.Staff {
		event := OptOutEvent{Merchant: b.Merchant, Channel: channel, Message: b.idOf(m).String(), Code: code}
		b.buffer.faults = append(b.buffer.faults, numberFault{event, phone.Number(m.Recipient), fault, m.Attempts})
	}
}

// trackRecipient keeps who was written to on a shared channel, where a reply must find its merchant, who was reached, and when a receipt came.
func (b *Batch) trackRecipient(m *messaging.Message, to messaging.Status) {
	if m.Recipient == "" || b.Staff {
		return
	}
	if to.State == messaging.Delivered {
		b.buffer.deliveredTo = append(b.buffer.deliveredTo, m.Recipient)
	}
	if (to.State == messaging.Delivered || to.State == messaging.Undelivered) && !b.Sandbox {
		b.buffer.receiptSeqs = append(b.buffer.receiptSeqs, m.Seq)
	}
	mayHaveArrived := to.State == messaging.Accepted || to.State == messaging.Delivered || to.State == messaging.Unknown
	if mayHaveArrived && (m.State == messaging.Sending || m.State == messaging.Pending) && b.Tariff.Rates[to.Channel].Shared {
		contact := store.Contact{Phone: m.Recipient, Channel: to.Channel, Merchant: b.Merchant, WrittenAt: m.At}
		if b.Version.Kind == sms.Marketing || b.Promotional {
			contact.MarketedAt = m.At
		}
		b.buffer.contacts = append(b.buffer.contacts, contact)
	}
}

func (b *Batch) saveNumbers(ctx context.Context, c *writeBuffer) error {
	tx := b.Tx.SQL
	if err := store.SaveContacts(ctx, tx, c.contacts); err != nil {
		return err
	}
	if err := store.ClearStrikes(ctx, tx, b.Merchant, c.deliveredTo); err != nil {
		return err
	}
	if err := store.AddReceiptTimes(ctx, tx, b.Batch, c.receiptSeqs, b.Tx.Now); err != nil {
		return err
	}
	for _, f := range c.faults {
		if err := b.saveFault(ctx, f); err != nil {
			return err
		}
	}
	return nil
}

func (b *Batch) saveFault(ctx context.Context, f numberFault) error {
	switch f.fault {
	case provider.OptedOut:
		return b.saveOptOut(ctx, f)
	case provider.Dead:
		strikes, err := store.AddStrike(ctx, b.Tx.SQL, b.Merchant, f.number)
		if err != nil || strikes < maxStrikes {
			return err
		}
		if err := store.ClearStrikes(ctx, b.Tx.SQL, b.Merchant, []string{string(f.number)}); err != nil {
			return err
		}
		_, err = b.Tx.Block(ctx, b.Merchant, store.BlacklistEntry{
			Phone: f.number, Scope: policy.BlockMarketing, Reason: provider.Clip(f.Code, provider.LongestCode), Source: store.FromDeadNumber,
			CreatedAt: b.Tx.Now, RestsUntil: b.Tx.Now.Add(deadNumberBlockTTL),
		})
		return err
	default:
		return nil
	}
}

// RecordReferences keeps a provider's own IDs for an attempt. After an unknown answer some parts have none, so those that have
// cannot show that the whole arrived.
func (b *Batch) RecordReferences(m *messaging.Message, result provider.Result) {
	parts := int64(len(result.References))
	if result.Outcome != provider.Accepted {
		parts++
	}
	for _, name := range result.References {
		b.buffer.references = append(b.buffer.references, store.Reference{
			Channel: m.Channel, Name: provider.Clip(name, store.MaxReferenceLength), Merchant: b.Merchant, Message: b.idOf(m),
			Attempt: m.Attempts, Parts: parts, MarkedAt: m.At,
		})
	}
}
