package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// writeBuffer wait here until Flush, so that messages which move alike cost one statement. Between two flushes a message
// may move once.
type writeBuffer struct {
	groups       []*transitionGroup
	byTransition map[transition]*transitionGroup
	slots        []store.CapSlots
	slotEdits    []slotEdit
	retries      []store.Retry
	lookups      []store.Lookup
	attempts     []store.Attempt
	references   []store.Reference
	contacts     []store.Contact
	deliveredTo  []string
	receiptSeqs  []int64
	faults       []numberFault
	resendCost   money.Amount
	err          error
}

type transition struct{ from, to messaging.Status }

type transitionGroup struct {
	transition
	seqs  []int64
	parts int64
}

// Transition changes a message's status along one of the ledger's arrows. If the message is no longer as given, the
// transaction fails with store.ErrStale.
func (b *Batch) Transition(m *messaging.Message, to messaging.Status) {
	if !m.CanTransitionTo(to.State) {
		b.buffer.err = fmt.Errorf("message %s cannot go from %s to %s", b.idOf(m), m.State, to.State)
		return
	}
	b.updateCapSlot(m, to)
	b.updateQuota(m, to)
	b.trackRecipient(m, to)
	b.publishOutcome(m, to)
	b.buffer.add(transition{m.Status, to}, m)
}

func (c *writeBuffer) add(key transition, m *messaging.Message) {
	var alike *transitionGroup
	if last := len(c.groups) - 1; last >= 0 && c.groups[last].transition == key {
		alike = c.groups[last]
	} else if alike = c.byTransition[key]; alike == nil {
		if c.byTransition == nil {
			c.byTransition = map[transition]*transitionGroup{}
		}
		alike = &transitionGroup{transition: key}
		c.groups, c.byTransition[key] = append(c.groups, alike), alike
	}
	alike.seqs, alike.parts = append(alike.seqs, m.Seq), alike.parts+m.Parts
}

// MarkSending makes a candidate sending, and takes its slot under the cap. It changes the candidate to match.
func (b *Batch) MarkSending(c *store.Candidate, channel *store.Channel) {
	b.addRate(channel)
	if b.capped() {
		c.Checks.History = c.Checks.History.Add(b.Tx.Now)
		b.buffer.slots = append(b.buffer.slots, store.CapSlots{Phone: c.Recipient, History: c.Checks.History})
	}
	to := messaging.Status{State: messaging.Sending, Attempts: c.Attempts + 1, Retries: c.Retries, Channel: channel.ID, At: b.Tx.Now, ExhaustedChannels: c.ExhaustedChannels}
	if c.Channel == channel.ID { // Another channel cuts a note elsewhere, and starts it again.
		to.Piece = c.Piece
	}
	b.Transition(&c.Message, to)
	c.Status, b.hasUnfinished = to, true
}

// Drop ends a pending message without sending it.
func (b *Batch) Drop(m *messaging.Message, state messaging.State, reason messaging.Reason, code string) {
	to := m.To(state, reason, code)
	to.At = b.Tx.Now
	b.Transition(m, to)
}

// Requeue makes a message pending again, to go after a wait in a call of at most callSize, or of any size for 0.
func (b *Batch) Requeue(m *messaging.Message, to messaging.Status, wait time.Duration, callSize int) {
	b.Transition(m, to)
	b.Postpone(m, wait, callSize)
}

// Postpone puts a pending message behind the others, and looks at it again after a wait or when it expires.
func (b *Batch) Postpone(m *messaging.Message, wait time.Duration, callSize int) {
	due := b.Tx.Now.Add(wait)
	if !m.ExpiresAt.IsZero() && m.ExpiresAt.Before(due) {
		due = m.ExpiresAt
	}
	b.buffer.retries = append(b.buffer.retries, store.Retry{ID: b.idOf(m), DueAt: due, CallSize: callSize})
	b.Schedule(due)
}

// Resend requeues a message at a person's wish, with all of its retries and channels, if the wallet can pay for it.
func (b *Batch) Resend(m *messaging.Message) (paid bool) {
	if !b.reserveForResend(m) {
		return false
	}
	to := m.To(messaging.Pending, messaging.Resent, "")
	to.Retries, to.ExhaustedChannels, to.Piece = 0, 0, 0
	b.Requeue(m, to, 0, 0)
	return true
}

// MarkUnknown makes a sending message unknown. Its provider is asked about it from lookUpAt, unless that is zero.
func (b *Batch) MarkUnknown(m *messaging.Message, reason messaging.Reason, code string, lookUpAt time.Time) {
	b.Transition(m, m.To(messaging.Unknown, reason, code))
	if !lookUpAt.IsZero() {
		b.buffer.lookups = append(b.buffer.lookups, store.Lookup{
			ID: b.idOf(m), Merchant: b.Merchant, Channel: m.Channel, Attempt: m.Attempts, Since: lookUpAt, DueAt: lookUpAt,
		})
	}
}

// Confirm moves a message forward on evidence that a provider took it, and reports whether an arrow allowed that.
func (b *Batch) Confirm(m *messaging.Message, state messaging.State, channel ident.ID, code string) bool {
	if m.State == messaging.Pending && m.Attempts == 0 || !m.CanTransitionTo(state) {
		return false
	}
	// A merchant controls its own gateway, and could otherwise talk its way out of paying for the platform's.
	// Another of the platform's channels is believed when it says that an earlier attempt went through.
	paidAnyway := b.Tariff.Rates[channel].Shared && state != messaging.Undelivered
	if m.State != messaging.Pending && m.Channel != channel && b.Tariff.Rates[m.Channel].Shared && !paidAnyway {
		return false
	}
	to := m.To(state, "", code)
	if !m.Billed() { // A refund must be of what was charged.
		to.Channel = channel
	}
	b.Transition(m, to)
	return true
}

// RecordAttempt keeps what became of the attempt that a message's status describes.
func (b *Batch) RecordAttempt(m *messaging.Message, result provider.Result) {
	b.RecordCallAttempt(store.CallRange{}, m, result)
}

// RecordCallAttempt is NoteAttempt for one who knows the call.
func (b *Batch) RecordCallAttempt(call store.CallRange, m *messaging.Message, result provider.Result) {
	b.buffer.attempts = append(b.buffer.attempts,
		store.Attempt{ID: b.idOf(m), Number: m.Attempts, Channel: m.Channel, MarkedAt: m.At, Call: call, Result: result})
}

func (b *Batch) idOf(m *messaging.Message) messaging.MessageID {
	return messaging.MessageID{Batch: b.ID, Seq: m.Seq}
}

// Flush writes the changes so far, for the rest of the transaction to read.
func (b *Batch) Flush(ctx context.Context) error {
	c, tx := b.buffer, b.Tx.SQL
	if b.buffer = (writeBuffer{}); c.err != nil {
		return c.err
	}
	for _, m := range c.groups {
		if err := store.UpdateStatus(ctx, tx, b.Batch, m.seqs, m.from, m.to); err != nil {
			return err
		}
		b.applyToTotals(m)
		if m.from.State == messaging.Unknown {
			if err := store.RemoveLookups(ctx, tx, b.Batch, m.seqs); err != nil {
				return err
			}
		}
	}
	if err := b.saveSlots(ctx, c.slots, c.slotEdits); err != nil {
		return err
	}
	if err := b.saveNumbers(ctx, &c); err != nil {
		return err
	}
	if err := store.AddReferences(ctx, tx, c.references); err != nil {
		return err
	}
	if err := store.AddRetries(ctx, tx, c.retries); err != nil {
		return err
	}
	if err := store.SaveLookups(ctx, tx, c.lookups); err != nil {
		return err
	}
	return store.SaveAttempts(ctx, tx, c.attempts)
}
