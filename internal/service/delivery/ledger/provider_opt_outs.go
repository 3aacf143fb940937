package ledger

import (
	"context"
	"errors"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// SharedOptOut is the event that passes an opt-out on a shared channel to the channel's other merchants, whose locks
// the first transaction does not hold. It names the message, so that no phone number is stored in the outbox.
const SharedOptOut outbox.Topic[OptOutEvent] = "channel.opted_out.v1"

// CodeDistrusted is the event that removes, from every merchant's blacklist, the entries that a code made before it was
// distrusted.
const CodeDistrusted outbox.Topic[OptOutEvent] = "channel.code_doubted.v1"

const (
	// A code is distrusted once it has opted out distrustThreshold of distrustWindow neighbouring messages. No real
	// audience has so many opt-outs, so the provider more likely objects to the text or to the account.
	distrustThreshold = 20
	distrustWindow    = 40

	revertPageSize = 500
)

// OptOutEvent is the payload of SharedOptOut and CodeDistrusted.
type OptOutEvent struct {
	Merchant ident.Merchant `json:"merchant"`
	Channel  ident.ID       `json:"channel"`
	Message  string         `json:"message"`
	Code     string         `json:"code"`
}

// ProviderOptOut returns the provider's report that the event is about, without its attempt number.
func (o OptOutEvent) ProviderOptOut() store.ProviderOptOut {
	id := messaging.ParseMessageID(o.Message)
	return store.ProviderOptOut{Batch: id.Batch, Seq: id.Seq, Channel: o.Channel, Code: provider.Truncate(o.Code, provider.MaxCodeLength)}
}

// saveOptOut blacklists a number that a provider reports as opted out, unless the code is distrusted. It acts once for
// each attempt, so that a repeated report does not bring back an entry that a person has removed.
func (b *Batch) saveOptOut(ctx context.Context, f numberFault) error {
	optOut := f.ProviderOptOut()
	optOut.Attempt = f.attempt
	first, err := store.AddProviderOptOut(ctx, b.Tx.SQL, optOut)
	if err != nil || !first {
		return err
	}
	distrusted, err := b.checkDistrusted(ctx, f.OptOutEvent)
	if err != nil {
		return fmt.Errorf("check opt-out code: %w", err)
	}
	if distrusted { // An alert goes by the time of the last such report.
		return store.SaveDistrustedCode(ctx, b.Tx.SQL, optOut, b.Tx.Now)
	}
	if b.Tariff.Rates[f.Channel].Shared {
		b.Tx.wroteOutbox = true
		if _, err := SharedOptOut.Put(ctx, b.Tx.ledger.Outbox, b.Tx.SQL, f.OptOutEvent); err != nil {
			return fmt.Errorf("publish shared opt-out: %w", err)
		}
	}
	return b.Tx.OptOutByProvider(ctx, b.Merchant, f.number, optOut)
}

// checkDistrusted reports whether a channel's opt-out code is distrusted in this batch, and publishes CodeDistrusted
// when it becomes so. It counts neighbours by seq and not by time, since refusals come sooner than deliveries and so
// always look like an unbroken run in time.
func (b *Batch) checkDistrusted(ctx context.Context, event OptOutEvent) (bool, error) {
	optOut := event.ProviderOptOut()
	already, err := store.IsCodeDistrusted(ctx, b.Tx.SQL, optOut)
	if err != nil || already {
		return already, err
	}
	nearby, err := store.OptOutsAround(ctx, b.Tx.SQL, b.Batch, optOut, distrustWindow)
	if err != nil || nearby < distrustThreshold {
		return false, err
	}
	b.Tx.wroteOutbox = true
	_, err = CodeDistrusted.Put(ctx, b.Tx.ledger.Outbox, b.Tx.SQL, event)
	return true, err
}

// OptOutByProvider is OptOut on a provider's report. RevertOptOuts may remove the entry later, unless the number also
// had an unclear reply, whose wait this opt-out ends.
func (tx *Tx) OptOutByProvider(ctx context.Context, merchant ident.Merchant, number phone.Number, optOut store.ProviderOptOut) error {
	unclear, err := store.WithUnclearReplies(ctx, tx.SQL, merchant, []string{string(number)})
	if err != nil {
		return fmt.Errorf("read unclear replies: %w", err)
	}
	entry := store.BlacklistEntry{Phone: number, Reason: optOut.Code, Source: store.FromProvider}
	if len(unclear) == 0 {
		entry.Basis = optOut.Basis()
	}
	return tx.OptOut(ctx, merchant, entry)
}

// RevertOptOuts handles CodeDistrusted. No threshold could make it unnecessary: the first reports on an audience that
// is refused as a whole look just like those on an audience with a few true opt-outs.
func (l *Ledger) RevertOptOuts(ctx context.Context, event OptOutEvent) error {
	basis := event.ProviderOptOut().Basis()
	for {
		merchant, err := store.MerchantWithBasis(ctx, l.DB, basis)
		if errors.Is(err, db.ErrNoRows) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("find opt-outs to revert: %w", err)
		}
		err = l.Write(ctx, merchant, func(tx *Tx) error {
			phones, err := store.UnblockByBasis(ctx, tx.SQL, merchant, basis, revertPageSize)
			if err != nil {
				return err
			}
			return tx.publishBlacklistChange(ctx, merchant, xslices.Map(phones, func(p string) phone.Number { return phone.Number(p) }))
		})
		if err != nil {
			return fmt.Errorf("revert opt-outs: %w", err)
		}
	}
}

// OptOutErased stores, under the number's digest, an opt-out in a receipt that gives an erased recipient's whole
// number. It does not wait to learn whether the code was about a whole call, and so errs on the side of not sending.
func (b *Batch) OptOutErased(ctx context.Context, channel ident.ID, receipt provider.Receipt) error {
	number, _ := phone.Parse(receipt.To, "")
	if receipt.Fault != provider.OptedOut || number == "" || phone.IsMasked(receipt.To) || b.Sandbox || b.Traits().Notification {
		return nil
	}
	optOut := store.ProviderOptOut{Batch: b.ID, Channel: channel, Code: provider.Truncate(receipt.Code, provider.MaxCodeLength)}
	distrusted, err := store.IsCodeDistrusted(ctx, b.Tx.SQL, optOut)
	if err != nil || distrusted {
		return err
	}
	digest := b.Tx.ledger.Digest(b.Merchant, string(number))
	return store.SaveErasedOptOut(ctx, b.Tx.SQL, b.Merchant, store.ErasedOptOut{Digest: digest, Scope: policy.BlockMarketing})
}
