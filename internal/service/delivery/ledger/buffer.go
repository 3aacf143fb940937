package ledger

import (
	"context"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// writeBuffer holds a batch's changes until Flush, so that many messages share each statement. A message may make only
// one transition between two flushes.
type writeBuffer struct {
	// groups is in the order in which each transition first occurred, and byTransition indexes it.
	groups       []*transitionGroup
	byTransition map[transition]*transitionGroup

	added      []messaging.Message
	slots      []store.CapSlots
	slotEdits  []slotEdit
	retries    []store.Retry
	lookups    []store.Lookup
	attempts   []store.Attempt
	references []store.Reference
	contacts   []store.Contact
	faults     []numberFault
	// deliveredTo is the numbers that were reached, whose strikes are cleared.
	deliveredTo []string
	// resendCost is what the buffered resends will take from the wallet's balance.
	resendCost money.Amount
	// err is set by a transition that is not allowed. Flush returns it.
	err error
}

// transition is a change of status. A zero status stands for a message that is not in the ledger.
type transition struct{ from, to messaging.Status }

// transitionGroup is the messages that make the same transition, and the sum of their parts.
type transitionGroup struct {
	transition
	seqs  []int64
	parts int64
}

func (w *writeBuffer) add(key transition, m *messaging.Message) {
	group := w.groupFor(key)
	group.seqs = append(group.seqs, m.Seq)
	group.parts += m.Parts
}

func (w *writeBuffer) groupFor(key transition) *transitionGroup {
	// Consecutive messages usually make the same transition, and a comparison is cheaper than the map.
	if last := len(w.groups) - 1; last >= 0 && w.groups[last].transition == key {
		return w.groups[last]
	}
	if group := w.byTransition[key]; group != nil {
		return group
	}
	if w.byTransition == nil {
		w.byTransition = map[transition]*transitionGroup{}
	}
	group := &transitionGroup{transition: key}
	w.groups = append(w.groups, group)
	w.byTransition[key] = group
	return group
}

// Flush writes the buffered changes, so that the rest of the transaction can read them. It fails with db.ErrStale if
// a message no longer has the state and the attempt number that its transition started from.
func (b *Batch) Flush(ctx context.Context) error {
	buffer := b.buffer
	b.buffer = writeBuffer{}
	if buffer.err != nil {
		return buffer.err
	}
	if err := store.AddMessages(ctx, b.Tx.SQL, b.Batch, buffer.added); err != nil {
		return fmt.Errorf("insert messages: %w", err)
	}
	if err := b.saveTransitions(ctx, buffer.groups); err != nil {
		return err
	}
	if err := b.saveSlots(ctx, buffer.slots, buffer.slotEdits); err != nil {
		return fmt.Errorf("save cap slots: %w", err)
	}
	if err := b.saveNumbers(ctx, &buffer); err != nil {
		return err
	}
	if err := store.AddReferences(ctx, b.Tx.SQL, buffer.references); err != nil {
		return fmt.Errorf("save provider references: %w", err)
	}
	if err := store.AddRetries(ctx, b.Tx.SQL, buffer.retries); err != nil {
		return fmt.Errorf("queue retries: %w", err)
	}
	if err := store.SaveLookups(ctx, b.Tx.SQL, buffer.lookups); err != nil {
		return fmt.Errorf("queue lookups: %w", err)
	}
	if err := store.SaveAttempts(ctx, b.Tx.SQL, buffer.attempts); err != nil {
		return fmt.Errorf("save attempts: %w", err)
	}
	return nil
}

func (b *Batch) saveTransitions(ctx context.Context, groups []*transitionGroup) error {
	var noLongerUnknown []int64
	seqsOf := map[store.StatusChange][]int64{}
	for _, group := range groups {
		b.accountFor(group)
		change := store.ChangeOf(group.from, group.to, b.Tx.Now)
		seqsOf[change] = append(seqsOf[change], group.seqs...)
		if group.from.State == messaging.Unknown {
			noLongerUnknown = append(noLongerUnknown, group.seqs...)
		}
	}
	for change, seqs := range seqsOf {
		if err := store.UpdateStatus(ctx, b.Tx.SQL, b.Batch, seqs, change); err != nil {
			return fmt.Errorf("change messages from %s to %s: %w", change.State, change.To.State, err)
		}
	}
	if err := store.RemoveLookups(ctx, b.Tx.SQL, b.Batch, noLongerUnknown); err != nil {
		return fmt.Errorf("remove lookups: %w", err)
	}
	return nil
}

// accountFor applies a transition to the totals, the status index, the wallet and the outcome counts, in memory.
func (b *Batch) accountFor(group *transitionGroup) {
	b.count(group, group.from, -1)
	b.count(group, group.to, +1)
	b.bill(group.from, group.to, group.parts)
	b.countOutcome(group)
	if group.from.State == messaging.Accepted {
		b.hadReceipts = true
	} else {
		b.hadOtherChanges = true
	}
}

// count adds a group's messages to the totals and the status index under a status, or subtracts them if sign is -1.
func (b *Batch) count(group *transitionGroup, status messaging.Status, sign int64) {
	if status.State == 0 {
		return
	}
	bucket := store.BucketOf(status)
	total := b.totals[bucket]
	total.Messages += sign * int64(len(group.seqs))
	total.Parts += sign * group.parts
	b.totals[bucket] = total
	b.statusIndex.Count(b.Batch, status, group.seqs, sign)
}
