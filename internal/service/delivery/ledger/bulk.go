package ledger

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// bulkPageSize is how many messages an operation on a whole batch covers in one transaction.
const bulkPageSize = 4000

// Discard abandons a batch that was never opened, and releases what it reserved. ContinueBulkOperation then deletes its
// messages, with NextSeq as the cursor.
func (b *Batch) Discard(ctx context.Context) error {
	totals, err := store.Totals(ctx, b.Tx.SQL, b.Batch)
	if err != nil {
		return fmt.Errorf("read totals: %w", err)
	}
	for _, total := range totals {
		b.bill(messaging.Status{State: total.State}, messaging.Status{}, total.Parts)
	}
	b.State = messaging.BatchDiscarded
	b.NextSeq = 1
	b.Schedule(b.Tx.Now)
	return store.DeleteTotals(ctx, b.Tx.SQL, b.Batch)
}

// ContinueBulkOperation processes the next page of a discard or a resend, and reports whether one was under way. The
// cursor is committed with the page's changes, so no crash makes it resend a message twice.
func (b *Batch) ContinueBulkOperation(ctx context.Context) (underWay bool, err error) {
	switch {
	case b.State == messaging.BatchDiscarded:
		return true, b.deletePage(ctx)
	case b.ResendSeq > 0:
		return true, b.resendPage(ctx)
	default:
		return false, nil
	}
}

func (b *Batch) deletePage(ctx context.Context) error {
	b.NextSeq += bulkPageSize
	if b.NextSeq > b.LastSeq {
		b.DueAt = time.Time{}
	}
	if err := store.DeleteMessages(ctx, b.Tx.SQL, b.Batch, b.NextSeq); err != nil {
		return fmt.Errorf("delete discarded messages: %w", err)
	}
	return nil
}

func (b *Batch) resendPage(ctx context.Context) error {
	if err := b.Flush(ctx); err != nil {
		return err
	}
	page, err := store.MessagesIn(ctx, b.Tx.SQL, b.Batch, b.ResendSeq, b.ResendSeq+bulkPageSize-1, bulkPageSize,
		messaging.Failed, messaging.Unknown, messaging.Suppressed)
	if err != nil {
		return fmt.Errorf("read messages to resend: %w", err)
	}
	for _, m := range page {
		if b.Batch.Resend.Covers(m.Status) && m.Recipient != "" {
			b.Resend(&m) // A message that the wallet cannot pay for stays as it is.
		}
	}
	if err := b.Flush(ctx); err != nil {
		return err
	}
	b.ResendSeq += bulkPageSize
	if b.ResendSeq > b.LastSeq {
		b.ResendSeq = 0
	}
	return b.Reschedule(ctx)
}

// RestorePage is the result of one call of MarkRestoredUnknown: how many messages it changed, and the seq to continue
// from, which is 0 after the last page.
type RestorePage struct{ Messages, Next int64 }

// MarkRestoredUnknown makes one page of pending and sending messages unknown, starting at a seq. It bypasses the table
// of transitions, because only in a restored ledger may a pending message have been sent.
func (b *Batch) MarkRestoredUnknown(ctx context.Context, from int64) (RestorePage, error) {
	page, err := store.MessagesIn(ctx, b.Tx.SQL, b.Batch, from, math.MaxInt64, bulkPageSize, messaging.Pending, messaging.Sending)
	if err != nil {
		return RestorePage{}, fmt.Errorf("read unfinished messages: %w", err)
	}
	for _, m := range page {
		b.buffer.add(transition{m.Status, m.To(messaging.Unknown, messaging.Restored, "")}, &m)
	}
	if len(page) == bulkPageSize {
		return RestorePage{Messages: bulkPageSize, Next: page[bulkPageSize-1].Seq + 1}, nil
	}
	b.NextSeq = b.LastSeq + 1
	b.ResendSeq = 0
	b.DueAt = time.Time{}
	// The lookups go too. An "absent" would be about the attempt that the backup knows, and not about later ones.
	return RestorePage{Messages: int64(len(page))}, store.ClearQueues(ctx, b.Tx.SQL, b.Batch)
}
