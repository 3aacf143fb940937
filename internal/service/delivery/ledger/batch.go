package ledger

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Batch is a batch inside a transaction.
type Batch struct {
	*store.Batch
	Tx      *Tx
	Account *store.Account

	// original is the batch as it was read, to tell whether it needs saving.
	original store.Batch
	// buffer is written at the next Flush.
	buffer writeBuffer

	// These accumulate until the commit. The postings count parts.
	totals      map[store.Bucket]store.Amount
	statusIndex store.StatusIndexDelta
	postings    map[posting]int64

	// These save the queries that check whether the batch has finished. hasUnfinished is set once the transaction has
	// marked a message as sending. hadReceipts is set by a transition from accepted, and hadOtherChanges by any other, or by
	// the removal of a lookup.
	hasUnfinished, hadReceipts, hadOtherChanges bool
}

// Add buffers new messages, which must be in the order of their seqs, and reserves the cost of the pending ones. It
// fails with ErrFunds if the wallet cannot cover that.
func (b *Batch) Add(messages ...messaging.Message) error {
	var added writeBuffer
	for _, m := range messages {
		added.add(transition{to: m.Status}, &m)
		b.LastSeq = m.Seq
	}
	for _, group := range added.groups {
		b.accountFor(group)
	}
	if b.Account.Balance < 0 {
		return ErrFunds.New()
	}
	if b.State == messaging.BatchOpen {
		b.Schedule(b.Tx.Now)
	}
	b.buffer.added = append(b.buffer.added, messages...)
	return nil
}

// Schedule makes the batch due no later than at. A cancelled batch is due at once, and an expiring batch no later than
// its expiry, so that their pending messages are dropped on time.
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

// Reschedule recomputes when the batch is next due: now if it has unclaimed messages or a resend under way, otherwise
// at its first retry, and otherwise never.
func (b *Batch) Reschedule(ctx context.Context) error {
	if b.NextSeq <= b.LastSeq || b.ResendSeq > 0 {
		b.Schedule(b.Tx.Now)
		return nil
	}
	if err := b.Flush(ctx); err != nil {
		return err
	}
	b.DueAt = time.Time{}
	if b.Tx.noRetries[b.ID] {
		return nil
	}
	next, err := store.NextRetry(ctx, b.Tx.SQL, b.ID)
	if err != nil {
		return fmt.Errorf("read next retry: %w", err)
	}
	if !next.IsZero() {
		b.Schedule(next)
	}
	return nil
}

// Message returns one message with this transaction's changes, and whether it exists.
func (b *Batch) Message(ctx context.Context, seq int64) (messaging.Message, bool, error) {
	found, err := b.Messages(ctx, []int64{seq})
	m, ok := found[seq]
	return m, ok, err
}

// Messages returns messages by seq, with this transaction's changes. It leaves out the seqs that do not exist.
func (b *Batch) Messages(ctx context.Context, seqs []int64) (map[int64]messaging.Message, error) {
	if err := b.Flush(ctx); err != nil {
		return nil, err
	}
	found, err := store.Messages(ctx, b.Tx.SQL, b.Batch, seqs)
	if err != nil {
		return nil, fmt.Errorf("read messages: %w", err)
	}
	bySeq := make(map[int64]messaging.Message, len(found))
	for _, m := range found {
		bySeq[m.Seq] = m
	}
	return bySeq, nil
}

// save writes what has accumulated over the transaction, and then the batch's own row if it has changed.
func (b *Batch) save(ctx context.Context) error {
	if err := b.Flush(ctx); err != nil {
		return err
	}
	if err := store.AddToTotals(ctx, b.Tx.SQL, b.Batch, b.totals); err != nil {
		return fmt.Errorf("update totals: %w", err)
	}
	if err := store.UpdateStatusIndex(ctx, b.Tx.SQL, b.Batch, b.statusIndex); err != nil {
		return fmt.Errorf("update status index: %w", err)
	}
	if err := b.markForIndex(ctx); err != nil {
		return fmt.Errorf("mark for search index: %w", err)
	}
	if err := b.saveEntries(ctx); err != nil {
		return fmt.Errorf("save billing entries: %w", err)
	}
	if err := b.report(ctx); err != nil {
		return fmt.Errorf("report to campaign: %w", err)
	}
	if reflect.DeepEqual(*b.Batch, b.original) {
		return nil
	}
	if err := store.SaveBatch(ctx, b.Tx.SQL, b.Batch); err != nil {
		return fmt.Errorf("save batch: %w", err)
	}
	return nil
}

// hasNewWork reports whether the transaction has made the batch due, or has given a command to one that is.
func (b *Batch) hasNewWork() bool {
	return b.IsDue(b.Tx.Now) && (!b.original.IsDue(b.Tx.Now) || b.State != b.original.State || b.Revision != b.original.Revision)
}

// NewSeq returns the seq for a new single message or notification. It is above every earlier seq even if this node's
// clock is behind, since the dispatcher's cursor never moves back.
func (b *Batch) NewSeq() int64 {
	b.LastSeq = max(int64(ident.New()), b.Newest()+1)
	return b.LastSeq
}

func (b *Batch) idOf(m *messaging.Message) messaging.MessageID {
	return messaging.MessageID{Batch: b.ID, Seq: m.Seq}
}
