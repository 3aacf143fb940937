package ledger

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// A campaign's messages are about to change when it opens, so the search index waits for that.
const firstIndexDelay = 15 * time.Minute

// Anonymise removes a message's recipient and values.
func (b *Batch) Anonymise(ctx context.Context, seq int64) error {
	b.anonymised = append(b.anonymised, b.RangeOf(seq, seq))
	return store.Anonymise(ctx, b.Tx.SQL, messaging.MessageID{Batch: b.ID, Seq: seq})
}

// markForIndex follows the spans, which name every message that was added or moved.
func (b *Batch) markForIndex(ctx context.Context) error {
	index, tx := b.Tx.ledger.Index, b.Tx.SQL
	if index == nil || b.State == messaging.BatchStaging || b.State == messaging.BatchDiscarded {
		return nil
	}
	if b.original.State == messaging.BatchStaging {
		all, err := store.AllRanges(ctx, tx, b.Merchant, b.ID)
		if err != nil {
			return err
		}
		return index.Mark(ctx, tx, firstIndexDelay, all...)
	}
	return index.Mark(ctx, tx, indexer.Settle, append(b.statusIndex.Ranges(b.Batch), b.anonymised...)...)
}
