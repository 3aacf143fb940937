package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// A number that is reported dead maxStrikes times in a row gets no marketing for deadNumberBlockTTL. The block ends,
// because the number may only be suspended for an unpaid bill, or be moving to another carrier.
const (
	maxStrikes         = 3
	deadNumberBlockTTL = 30 * 24 * time.Hour
)

// numberFault is a provider's report that a message's recipient has opted out, or that the number is dead.
type numberFault struct {
	OptOutEvent
	number  phone.Number
	fault   provider.NumberFault
	attempt int64
}

// RecordNumberFault buffers what a provider has reported about a message's recipient. An empty fault is ignored.
func (b *Batch) RecordNumberFault(m *messaging.Message, channel ident.ID, fault provider.NumberFault, code string) {
	if fault == "" || m.Recipient == "" || b.Traits().Notification {
		return
	}
	event := OptOutEvent{Merchant: b.Merchant, Channel: channel, Message: b.idOf(m).String(), Code: code}
	b.buffer.faults = append(b.buffer.faults, numberFault{event, phone.Number(m.Recipient), fault, m.Attempts})
}

// trackRecipient buffers what a transition shows about the recipient: that the number was reached, and that the
// merchant wrote to it on a shared channel. That contact is how a reply finds its merchant.
func (b *Batch) trackRecipient(m *messaging.Message, to messaging.Status) {
	if m.Recipient == "" || b.Traits().Notification {
		return
	}
	if to.State == messaging.Delivered {
		b.buffer.deliveredTo = append(b.buffer.deliveredTo, m.Recipient)
	}
	mayHaveLeft := to.State == messaging.Accepted || to.State == messaging.Delivered || to.State == messaging.Undelivered || to.State == messaging.Unknown
	if mayHaveLeft && inProgress(m.State) && b.Tariff.Rates[to.Channel].Shared {
		contact := store.Contact{Phone: m.Recipient, Channel: to.Channel, Merchant: b.Merchant, WrittenAt: m.At}
		if b.IsMarketing() {
			contact.MarketedAt = m.At
		}
		b.buffer.contacts = append(b.buffer.contacts, contact)
	}
}

// saveNumbers writes what trackRecipient and RecordNumberFault have buffered.
func (b *Batch) saveNumbers(ctx context.Context, buffer *writeBuffer) error {
	if err := store.SaveContacts(ctx, b.Tx.SQL, buffer.contacts); err != nil {
		return fmt.Errorf("save contacts: %w", err)
	}
	if err := store.ClearStrikes(ctx, b.Tx.SQL, b.Merchant, buffer.deliveredTo); err != nil {
		return fmt.Errorf("clear strikes: %w", err)
	}
	for _, f := range buffer.faults {
		if err := b.saveFault(ctx, f); err != nil {
			return fmt.Errorf("save number fault: %w", err)
		}
	}
	return nil
}

func (b *Batch) saveFault(ctx context.Context, f numberFault) error {
	switch f.fault {
	case provider.OptedOut:
		return b.saveOptOut(ctx, f)
	case provider.Dead:
		return b.saveStrike(ctx, f)
	default:
		return nil
	}
}

// saveStrike counts a report that a number is dead, and blocks marketing to the number at maxStrikes.
func (b *Batch) saveStrike(ctx context.Context, f numberFault) error {
	strikes, err := store.AddStrike(ctx, b.Tx.SQL, b.Merchant, f.number)
	if err != nil || strikes < maxStrikes {
		return err
	}
	if err := store.ClearStrikes(ctx, b.Tx.SQL, b.Merchant, []string{string(f.number)}); err != nil {
		return err
	}
	_, err = b.Tx.Block(ctx, b.Merchant, store.BlacklistEntry{
		Phone: f.number, Scope: policy.BlockMarketing, Reason: provider.Truncate(f.Code, provider.MaxCodeLength), Source: store.FromDeadNumber,
		CreatedAt: b.Tx.Now, ExpiresAt: b.Tx.Now.Add(deadNumberBlockTTL),
	})
	return err
}
