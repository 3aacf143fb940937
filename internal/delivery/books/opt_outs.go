package books

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/delivery/store"
)

// No list has so many opt-outs among so few neighbours. The provider then more likely objects to the text or the account.
const implausibleOptOuts, neighbours = 20, 40

// saveOptOut counts a provider's word once for each attempt, so that a repeat does not undo the lifting of an entry.
func (b *Batch) saveOptOut(ctx context.Context, f numberFault) error {
	said := store.ProviderOptOut{Batch: b.ID, Seq: f.seq, Attempt: f.attempt, Channel: f.Channel, Code: f.Code}
	if fresh, err := store.AddProviderOptOut(ctx, b.Books.Tx, said); err != nil || !fresh {
		return err
	}
	if doubted, err := b.doubts(ctx, said); err != nil || doubted {
		return err
	}
	if b.Tariff.Rates[f.Channel].Shared {
		b.Books.reported = true
		if _, err := SharedOptOut.Put(ctx, b.Books.keeper.Outbox, b.Books.Tx, f.OptOutOn); err != nil {
			return err
		}
	}
	return b.Books.OptOut(ctx, b.Merchant, f.number, store.FromProvider, f.Code)
}

// doubts reports whether a channel's code is no longer believed in this batch, and keeps that for an alert. It goes by
// the order of the list, since refusals come sooner than deliveries and so always seem a run in time.
func (b *Batch) doubts(ctx context.Context, said store.ProviderOptOut) (bool, error) {
	doubted, err := store.IsDoubted(ctx, b.Books.Tx, said)
	if err == nil && !doubted {
		var around int
		around, err = store.OptOutsAround(ctx, b.Books.Tx, b.Batch, said, neighbours)
		doubted = around >= implausibleOptOuts
	}
	if err != nil || !doubted {
		return false, err
	}
	return true, store.SaveDoubt(ctx, b.Books.Tx, said, b.Books.Now)
}
