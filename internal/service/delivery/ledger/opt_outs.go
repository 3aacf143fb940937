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
const implausibleOptOuts, neighbours = 20, 40

const takenBackAtOnce = 500

// CodeDoubted is the event that takes back the entries which a code made before it was doubted, whoever has them.
const CodeDoubted outbox.Topic[OptOutOn] = "channel.code_doubted.v1"

// Said is the provider's word, without its attempt.
func (o OptOutOn) Said() store.ProviderOptOut {
	id := messaging.ParseMessageID(o.Message)
	return store.ProviderOptOut{Batch: id.Batch, Seq: id.Seq, Channel: o.Channel, Code: provider.Clip(o.Code, provider.LongestCode)}
}

// saveOptOut counts a provider's word once for each attempt, so that a repeat does not undo the lifting of an entry.
func (b *Batch) saveOptOut(ctx context.Context, f numberFault) error {
	said := f.Said()
	said.Attempt = f.attempt
	if fresh, err := store.AddProviderOptOut(ctx, b.Tx.SQL, said); err != nil || !fresh {
		return err
	}
	if doubted, err := b.doubts(ctx, f.OptOutOn); err != nil || doubted {
		return err
	}
	if b.Tariff.Rates[f.Channel].Shared {
		b.Tx.reported = true
		if _, err := SharedOptOut.Put(ctx, b.Tx.ledger.Outbox, b.Tx.SQL, f.OptOutOn); err != nil {
			return err
		}
	}
	return b.Tx.ProviderOptOut(ctx, b.Merchant, f.number, said)
}

// ProviderOptOut is OptOut on a provider's word. The entry can be taken back, unless it ends the wait of a reply.
func (tx *Tx) ProviderOptOut(ctx context.Context, merchant ident.Merchant, number phone.Number, said store.ProviderOptOut) error {
	waiting, err := store.WithUnclearReplies(ctx, tx.SQL, merchant, []string{string(number)})
	if err != nil {
		return err
	}
	entry := store.BlacklistEntry{Phone: number, Reason: said.Code, Source: store.FromProvider}
	if len(waiting) == 0 {
		entry.Basis = said.Basis()
	}
	return tx.optOut(ctx, merchant, entry)
}

// TakeBack handles CodeDoubted. No brake could do without it: the first reports of a list that is all refused look
// just like those of one with a few true opt-outs.
func (l *Ledger) TakeBack(ctx context.Context, on OptOutOn) error {
	basis := on.Said().Basis()
	for {
		merchant, err := store.MerchantWithBasis(ctx, l.DB, basis)
		if err != nil {
			return db.OrElse(err, nil)
		}
		err = l.Write(ctx, merchant, func(tx *Tx) error {
			phones, err := store.UnblockByBasis(ctx, tx.SQL, merchant, basis, takenBackAtOnce)
			if err != nil {
				return err
			}
			return tx.tellCustomers(ctx, merchant, xslices.Map(phones, func(p string) phone.Number { return phone.Number(p) }))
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
	said := store.ProviderOptOut{Batch: b.ID, Channel: channel, Code: provider.Clip(receipt.Code, provider.LongestCode)}
	if doubted, err := store.IsDoubted(ctx, b.Tx.SQL, said); err != nil || doubted {
		return err
	}
	return store.KeepErasedOptOut(ctx, b.Tx.SQL, b.Merchant, store.ErasedOptOut{Digest: b.Tx.ledger.Digest(b.Merchant, string(number)), Scope: policy.BlockMarketing})
}

// doubts reports whether a channel's code is no longer believed in this batch, and keeps that for an alert. It goes by
// the order of the list, since refusals come sooner than deliveries and so always seem a run in time.
func (b *Batch) doubts(ctx context.Context, on OptOutOn) (bool, error) {
	said := on.Said()
	doubted, err := store.IsDoubted(ctx, b.Tx.SQL, said)
	if err == nil && !doubted {
		var around int
		around, err = store.OptOutsAround(ctx, b.Tx.SQL, b.Batch, said, neighbours)
		if doubted = around >= implausibleOptOuts; doubted {
			b.Tx.reported = true
			_, err = CodeDoubted.Put(ctx, b.Tx.ledger.Outbox, b.Tx.SQL, on)
		}
	}
	if err != nil || !doubted {
		return false, err
	}
	return true, store.SaveDoubt(ctx, b.Tx.SQL, said, b.Tx.Now)
}
