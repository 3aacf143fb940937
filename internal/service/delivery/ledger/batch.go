package ledger

import (
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Batch is a batch inside a transaction.
type Batch struct {
	*store.Batch
	Tx      *Tx
	Account *store.Account

	original    store.Batch
	buffer      writeBuffer
	totals      map[store.Bucket]store.Amount
	statusIndex store.StatusIndexDelta
	postings    map[posting]int64
	anonymised  []indexer.Range
	// hasUnfinished spares the check for the end, when this transaction has itself left a message pending or sending.
	hasUnfinished bool
}

// Add enters new messages, in the order of their seqs, and reserves what the pending ones will cost, or fails with
// ErrFunds.
func (b *Batch) Add(ctx context.Context, messages []messaging.Message) error {
	var entering writeBuffer
	for _, m := range messages {
		entering.add(transition{to: m.Status}, &m)
		b.LastSeq = m.Seq
	}
	for _, m := range entering.groups {
		b.applyToTotals(m)
	}
	if b.Account.Balance < 0 {
		return ErrFunds.New()
	}
	if b.State == messaging.BatchOpen {
		b.Schedule(b.Tx.Now)
	}
	return store.AddMessages(ctx, b.Tx.SQL, b.Batch, messages)
}

// Schedule says that the batch has work at a time. A batch that ends before then has it at its end.
func (b *Batch) Schedule(at time.Time) {
	if b.State == messaging.BatchCancelled {
		at = b.Tx.Now
	}
	if !b.ExpiresAt.IsZero() && b.ExpiresAt.Before(at) {
		at = b.ExpiresAt
	}
	if b.DueAt.IsZero() || at.Before(b.DueAt) {
		b.DueAt = at
	}
}

// Reschedule works out afresh when the batch next has work.
func (b *Batch) Reschedule(ctx context.Context) error {
	if b.NextSeq <= b.LastSeq || b.ResendSeq > 0 {
		b.Schedule(b.Tx.Now)
		return nil
	}
	if err := b.Flush(ctx); err != nil {
		return err
	}
	next, err := store.NextRetry(ctx, b.Tx.SQL, b.Batch)
	if b.DueAt = (time.Time{}); !next.IsZero() {
		b.Schedule(next)
	}
	return err
}

// Message returns one message as it stands, and whether there is one.
func (b *Batch) Message(ctx context.Context, seq int64) (messaging.Message, bool, error) {
	found, err := b.Messages(ctx, []int64{seq})
	m, ok := found[seq]
	return m, ok, err
}

// Messages returns those of some messages that exist, as they stand.
func (b *Batch) Messages(ctx context.Context, seqs []int64) (map[int64]messaging.Message, error) {
	if err := b.Flush(ctx); err != nil {
		return nil, err
	}
	found, err := store.Messages(ctx, b.Tx.SQL, b.Batch, seqs)
	bySeq := make(map[int64]messaging.Message, len(found))
	for _, m := range found {
		bySeq[m.Seq] = m
	}
	return bySeq, err
}

func (b *Batch) save(ctx context.Context) error {
	if err := store.AddToTotals(ctx, b.Tx.SQL, b.Batch, b.totals); err != nil {
		return err
	}
	if err := store.UpdateStatusIndex(ctx, b.Tx.SQL, b.Batch, b.statusIndex); err != nil {
		return err
	}
	if err := b.markForIndex(ctx); err != nil {
		return err
	}
	if err := b.saveEntries(ctx); err != nil {
		return err
	}
	if err := b.report(ctx); err != nil {
		return err
	}
	if reflect.DeepEqual(*b.Batch, b.original) {
		return nil
	}
	b.Tx.hasWork = b.Tx.hasWork || !b.DueAt.IsZero() && (!b.DueAt.Equal(b.original.DueAt) || b.State != b.original.State)
	return store.SaveBatch(ctx, b.Tx.SQL, b.Batch)
}

// report tells the campaign when its batch finishes, or is given work again.
func (b *Batch) report(ctx context.Context) error {
	if b.Campaign == 0 || b.State != messaging.BatchOpen && b.State != messaging.BatchPaused {
		return nil
	}
	finished, err := b.finished(ctx)
	if err != nil || finished == b.Finished {
		return err
	}
	b.Finished, b.Tx.wroteOutbox = finished, true
	b.Reports++
	_, err = Reported.Put(trace.With(ctx, b.TraceID), b.Tx.ledger.Outbox, b.Tx.SQL, messaging.Report{
		Merchant: b.Merchant, Campaign: b.Campaign, Revision: b.Revision, Serial: b.Reports,
		Finished: finished, Paused: b.State == messaging.BatchPaused,
	})
	return err
}

func (b *Batch) finished(ctx context.Context) (bool, error) {
	if b.hasUnfinished || b.ResendSeq > 0 {
		return false, nil
	}
	totals, err := store.Totals(ctx, b.Tx.SQL, b.Batch)
	if err != nil || slices.ContainsFunc(totals, func(t store.Total) bool { return t.State == messaging.Pending || t.State == messaging.Sending }) {
		return false, err
	}
	waiting, err := store.HasLookups(ctx, b.Tx.SQL, b.Batch)
	return !waiting, err
}
