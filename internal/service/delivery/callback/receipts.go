package callback

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// A large callback is stored in pieces, since sending waits for each transaction.
	receiptsPerCommit = 500
	unmatchedTTL      = 30 * 24 * time.Hour
	referenceTTL      = 7 * 24 * time.Hour
)

// receiptItem is one caller's receipts for one merchant, as an item of a grouped commit.
type receiptItem struct {
	from     *store.Channel
	merchant ident.Merchant
	matched  []*matchedReceipt
	// unknown is the receipts that name no message.
	unknown []provider.Receipt
}

// addReceipts stores some receipts. Those of a shared channel may be for many merchants, which do not wait for each
// other.
func (s *Service) addReceipts(ctx context.Context, from store.Channel, receipts []provider.Receipt) error {
	items, err := s.matchReceipts(ctx, &from, receipts)
	if err != nil {
		return fmt.Errorf("match receipts: %w", err)
	}
	return forEachMerchant(items, func(item *receiptItem) error {
		return s.receipts.Submit(ctx, ledger.Item[*receiptItem]{
			Value: item, Merchants: []ident.Merchant{item.merchant}, Size: len(item.matched) + len(item.unknown),
			Urgent: slices.ContainsFunc(item.matched, func(r *matchedReceipt) bool { return r.Fault == provider.OptedOut }),
		})
	})
}

// batchReceipts is the receipts of one transaction for one batch, in the order in which they came.
type batchReceipts struct {
	receipts []*matchedReceipt
	// batch is nil if the merchant has no such batch.
	batch    *ledger.Batch
	messages map[int64]messaging.Message
}

func receiptSteps(ctx context.Context, items []*receiptItem) ledger.Steps {
	byBatch := map[store.BatchRef]*batchReceipts{}
	for _, item := range items {
		for _, receipt := range item.matched {
			key := store.BatchRef{Batch: receipt.id.Batch, Merchant: item.merchant}
			if byBatch[key] == nil {
				byBatch[key] = &batchReceipts{}
			}
			byBatch[key].receipts = append(byBatch[key].receipts, receipt)
		}
	}
	return ledger.Steps{
		Reads: func(tx *ledger.Tx) (reads []func() error) {
			for key, b := range byBatch {
				reads = append(reads, b.reads(ctx, tx, key)...)
			}
			return reads
		},
		Write: func(tx *ledger.Tx) error {
			for _, b := range byBatch {
				if err := b.apply(ctx); err != nil {
					return fmt.Errorf("apply receipts: %w", err)
				}
			}
			for _, item := range items {
				if err := store.AddUnmatchedReceipts(ctx, tx.SQL, *item.from, item.unmatched(), tx.Now); err != nil {
					return fmt.Errorf("keep unmatched receipts: %w", err)
				}
			}
			return nil
		},
	}
}

func (item *receiptItem) unmatched() []provider.Receipt {
	all := slices.Clone(item.unknown)
	for _, receipt := range item.matched {
		if receipt.unmatched {
			all = append(all, receipt.Receipt)
		}
	}
	return all
}

func (b *batchReceipts) reads(ctx context.Context, tx *ledger.Tx, key store.BatchRef) []func() error {
	b.messages = make(map[int64]messaging.Message, len(b.receipts))
	seqs := xslices.Map(b.receipts, func(r *matchedReceipt) int64 { return r.id.Seq })
	return append(store.MessageReads(ctx, tx.SQL, key.Batch, seqs, b.messages), func() (err error) {
		b.batch, err = tx.Batch(ctx, key.Merchant, key.Batch)
		return db.OrElse(err, nil)
	})
}

// apply records the receipts, and marks those that it could not apply.
func (b *batchReceipts) apply(ctx context.Context) error {
	for _, receipt := range b.receipts {
		receipt.unmatched = b.batch == nil
	}
	if b.batch == nil {
		return nil
	}
	deciding, err := b.withoutPartial(ctx)
	if err != nil {
		return fmt.Errorf("record delivered parts: %w", err)
	}
	for _, receipt := range deciding {
		m := b.messages[receipt.id.Seq]
		if receipt.erased || m.Attempts > 0 && m.Recipient == "" {
			if err := b.batch.OptOutErased(ctx, receipt.channel, receipt.Receipt); err != nil {
				return err
			}
		}
		result, err := b.batch.ApplyReceipt(ctx, &m, receipt.channel, receipt.Receipt)
		if err != nil {
			return err
		}
		if result != ledger.Unmatched {
			b.messages[m.Seq] = m
		}
		receipt.unmatched = result == ledger.Unmatched && receipt.part == nil
	}
	return nil
}

// withoutPartial records the delivered parts of long messages, and leaves out their receipts except for the last of an
// attempt whose parts have all been delivered. A long message is undelivered as soon as any part is.
func (b *batchReceipts) withoutPartial(ctx context.Context) ([]*matchedReceipt, error) {
	var parts []store.Reference
	last := map[store.AttemptKey]*matchedReceipt{}
	for _, receipt := range b.receipts {
		if receipt.isDeliveredPart() {
			parts = append(parts, *receipt.part)
			last[receipt.part.AttemptKey()] = receipt
		}
	}
	if len(parts) == 0 {
		return b.receipts, nil
	}
	delivered, err := store.MarkPartsDelivered(ctx, b.batch.Tx.SQL, b.batch.Batch, parts)
	return slices.DeleteFunc(slices.Clone(b.receipts), func(r *matchedReceipt) bool {
		return r.isDeliveredPart() && (last[r.part.AttemptKey()] != r || delivered[r.part.AttemptKey()] < r.part.Parts)
	}), err
}
