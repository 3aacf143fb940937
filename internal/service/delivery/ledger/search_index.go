package ledger

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// firstIndexDelay postpones the indexing of a campaign that has just opened, since all its messages are about to
// change.
const firstIndexDelay = 15 * time.Minute

// markForIndex tells the search index, if there is one, which messages to read again. It takes them from the changes to
// the status index, which cover every message that was added or changed status. A batch is first indexed, whole, when
// it leaves staging.
func (b *Batch) markForIndex(ctx context.Context) error {
	index := b.Tx.ledger.Index
	if index == nil || b.State == messaging.BatchStaging || b.State == messaging.BatchDiscarded {
		return nil
	}
	if b.original.State == messaging.BatchStaging {
		all, err := store.AllRanges(ctx, b.Tx.SQL, b.Merchant, b.ID)
		if err != nil {
			return err
		}
		return index.Mark(ctx, b.Tx.SQL, firstIndexDelay, all...)
	}
	return index.Mark(ctx, b.Tx.SQL, indexer.SettleDelay, b.statusIndex.Ranges(b.Batch)...)
}
