package ledger

import (
	"context"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// bulkPageSize is how many messages a walk through a whole batch visits in one transaction.
const bulkPageSize = 4000

// Discard gives up a batch that was never opened, and releases what it reserved. Sweep then removes its messages.
func (b *Batch) Discard(ctx context.Context) error {
	totals, err := store.Totals(ctx, b.Tx.SQL, b.Batch)
	if err != nil {
		return err
	}
	for _, total := range totals {
		b.bill(messaging.Status{State: total.State}, messaging.Status{}, total.Parts)
	}
	b.State, b.NextSeq = messaging.BatchDiscarded, 1
	b.Schedule(b.Tx.Now)
	return store.DeleteTotals(ctx, b.Tx.SQL, b.Batch)
}

// ContinueBulkOperation does the next page of a discard or a resend, if one is under way. Its place is stored with its changes, so no
// crash has it resend a message twice.
func (b *Batch) ContinueBulkOperation(ctx context.Context) (swept bool, err error) {
	switch {
	case b.State == messaging.BatchDiscarded:
		if b.NextSeq += bulkPageSize; b.NextSeq > b.LastSeq {
			b.DueAt = time.Time{}
		}
		return true, store.DeleteMessages(ctx, b.Tx.SQL, b.Batch, b.NextSeq)
	case b.ResendSeq > 0:
		return true, b.resendPage(ctx)
	default:
		return false, nil
	}
}

func (b *Batch) resendPage(ctx context.Context) error {
	if err := b.Flush(ctx); err != nil {
		return err
	}
	page, err := store.MessagesIn(ctx, b.Tx.SQL, b.Batch, b.ResendSeq, b.ResendSeq+bulkPageSize-1, bulkPageSize,
		messaging.Failed, messaging.Unknown, messaging.Suppressed)
	if err != nil {
		return err
	}
	for _, m := range page {
		if b.Batch.Resend.Covers(m.Status) && m.Recipient != "" {
			b.Resend(&m) // What the wallet cannot pay for stays as it is.
		}
	}
	if err := b.Flush(ctx); err != nil {
		return err
	}
	if b.ResendSeq += bulkPageSize; b.ResendSeq > b.LastSeq {
		b.ResendSeq = 0
	}
	return b.Reschedule(ctx)
}

// RestorePage is one page of DoubtRestored. Next is where to go on, or 0 at the end.
type RestorePage struct{ Messages, Next int64 }

// MarkRestoredUnknown makes a page of unfinished messages unknown, from a seq on. No arrow leads there from pending: only a
// restored ledger cannot tell that a pending message is unsent.
func (b *Batch) MarkRestoredUnknown(ctx context.Context, from int64) (RestorePage, error) {
	page, err := store.MessagesIn(ctx, b.Tx.SQL, b.Batch, from, math.MaxInt64, bulkPageSize, messaging.Pending, messaging.Sending)
	if err != nil {
		return RestorePage{}, err
	}
	for _, m := range page {
		b.buffer.add(transition{m.Status, m.To(messaging.Unknown, messaging.Restored, "")}, &m)
	}
	if len(page) == bulkPageSize {
		return RestorePage{Messages: bulkPageSize, Next: page[bulkPageSize-1].Seq + 1}, nil
	}
	// An "absent" would speak of an attempt that the backup knew, and not of the later ones.
	b.NextSeq, b.ResendSeq, b.DueAt = b.LastSeq+1, 0, time.Time{}
	return RestorePage{Messages: int64(len(page))}, store.ClearQueues(ctx, b.Tx.SQL, b.Batch)
}

// ChargeUnknown charges a message that has been unknown since before a time. Later evidence still corrects that.
func (b *Batch) ChargeUnknown(m *messaging.Message, before time.Time) {
	if m.State == messaging.Unknown && !m.Billed() && m.At.Before(before) {
		b.buffer.add(transition{m.Status, m.To(messaging.Unknown, messaging.Unresolved, m.Code)}, m)
	}
}
