package ledger

import (
	"context"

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

// No list has so many opt-outs among so few neighbours. The provider then more likely objects to the text or the account.
const distrustThreshold, distrustWindow = 20, 40

const revertPageSize = 500

// CodeDistrusted is the event that takes back the entries which a code made before it was doubted, whoever has them.
const CodeDistrusted outbox.Topic[OptOutEvent] = "channel.code_doubted.v1"

// ProviderOptOut is the provider's word, without its attempt.
func (o OptOutEvent) ProviderOptOut() store.ProviderOptOut {
	id := messaging.ParseMessageID(o.Message)
	return store.ProviderOptOut{Batch: id.Batch, Seq: id.Seq, Channel: o.Channel, Code: provider.Clip(o.Code, provider.LongestCode)}
}

// saveOptOut counts a provider's word once for each attempt, so that a repeat does not undo the lifting of an entry.
func (b *Batch) saveOptOut(ctx context.Context, f numberFault) error {
	optOut := f.ProviderOptOut()
	optOut.Attempt = f.attempt
	if fresh, err := store.AddProviderOptOut(ctx, b.Tx.SQL, optOut); err != nil || !fresh {
		return err
	}
	if doubted, err := b.checkDistrusted(ctx, f.OptOutEvent); err != nil || doubted {
		return err
	}
	if b.Tariff.Rates[f.Channel].Shared {
		b.Tx.wroteOutbox = true
		if _, err := SharedOptOut.Put(ctx, b.Tx.ledger.Outbox, b.Tx.SQL, f.OptOutEvent); err != nil {
			return err
		}
	}
	return b.Tx.OptOutByProvider(ctx, b.Merchant, f.number, optOut)
}

// OptOutByProvider is OptOut on a provider's word. The entry can be taken back, unless it ends the wait of a reply.
func (tx *Tx) OptOutByProvider(ctx context.Context, merchant ident.Merchant, number phone.Number, optOut store.ProviderOptOut) error {
	waiting, err := store.WithUnclearReplies(ctx, tx.SQL, merchant, []string{string(number)})
	if err != nil {
		return err
	}
	entry := store.BlacklistEntry{Phone: number, Reason: optOut.Code, Source: store.FromProvider}
	if len(waiting) == 0 {
		entry.Basis = optOut.Basis()
	}
	return tx.optOut(ctx, merchant, entry)
}

// RevertOptOuts handles CodeDoubted. No brake could do without it: the first reports of a list that is all refused look
// just like those of one with a few true opt-outs.
func (l *Ledger) RevertOptOuts(ctx context.Context, event OptOutEvent) error {
	basis := event.ProviderOptOut().Basis()
	for {
		merchant, err := store.MerchantWithBasis(ctx, l.DB, basis)
		if err != nil {
			return db.OrElse(err, nil)
		}
		err = l.Write(ctx, merchant, func(tx *Tx) error {
			phones, err := store.UnblockByBasis(ctx, tx.SQL, merchant, basis, revertPageSize)
			if err != nil {
				return err
			}
			return tx.publishBlacklistChange(ctx, merchant, xslices.Map(phones, func(p string) phone.Number { return phone.Number(p) }))
		})
		if err != nil {
			return err
		}
	}
}

// OptOutErased keeps, under a keyed hash, the opt-out in a receipt that names an erased recipient in full. It does not
// wait to learn whether the code was about a whole call, and so errs on the person's side.
func (b *Batch) OptOutErased(ctx context.Context, channel ident.ID, receipt provider.Receipt) error {
	number, _ := phone.Parse(receipt.To, "")
	if receipt.Fault != provider.OptedOut || number == "" || phone.IsMasked(receipt.To) || b.Sandbox || b.Staff {
		return nil
	}
	optOut := store.ProviderOptOut{Batch: b.ID, Channel: channel, Code: provider.Clip(receipt.Code, provider.LongestCode)}
	if doubted, err := store.IsCodeDistrusted(ctx, b.Tx.SQL, optOut); err != nil || doubted {
		return err
	}
	return store.SaveErasedOptOut(ctx, b.Tx.SQL, b.Merchant, store.ErasedOptOut{Digest: b.Tx.ledger.Digest(b.Merchant, string(number)), Scope: policy.BlockMarketing})
}

// checkDistrusted reports whether a channel's code is no longer believed in this batch, and keeps that for an alert. It goes by
// the order of the list, since refusals come sooner than deliveries and so always seem a run in time.
func (b *Batch) checkDistrusted(ctx context.Context, event OptOutEvent) (bool, error) {
	optOut := event.ProviderOptOut()
	doubted, err := store.IsCodeDistrusted(ctx, b.Tx.SQL, optOut)
	if err == nil && !doubted {
		var around int
		around, err = store.OptOutsAround(ctx, b.Tx.SQL, b.Batch, optOut, distrustWindow)
		if doubted = around >= distrustThreshold; doubted {
			b.Tx.wroteOutbox = true
			_, err = CodeDistrusted.Put(ctx, b.Tx.ledger.Outbox, b.Tx.SQL, event)
		}
	}
	if err != nil || !doubted {
		return false, err
	}
	return true, store.SaveDistrustedCode(ctx, b.Tx.SQL, optOut, b.Tx.Now)
}
