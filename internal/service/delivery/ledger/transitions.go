package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Transition buffers a change of a message's status, with its effects on the cap slot, the quota, the number's records
// and the webhooks. It does not modify m. The next Flush fails if the transition is not allowed, or with db.ErrStale
// if the stored message is no longer as m describes it.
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

// MarkSending begins a candidate's next attempt on a channel, and takes its cap slot. It updates the candidate's status
// and history to match.
func (b *Batch) MarkSending(c *store.Candidate, channel *store.Channel) {
	b.addRate(channel)
	if b.capped() {
		c.Checks.History = c.Checks.History.Add(b.Tx.Now)
		b.buffer.slots = append(b.buffer.slots, store.CapSlots{Phone: c.Recipient, History: c.Checks.History})
	}
	to := messaging.Status{
		State: messaging.Sending, Attempts: c.Attempts + 1, Retries: c.Retries,
		Channel: channel.ID, At: b.Tx.Now, ExhaustedChannels: c.ExhaustedChannels,
	}
	// Another channel splits a notification at other points, so there it starts again from the first piece.
	if c.Channel == channel.ID {
		to.Piece = c.Piece
	}
	b.Transition(&c.Message, to)
	c.Status = to
	b.hasUnfinished = true
}

// Drop suppresses or cancels a pending message.
func (b *Batch) Drop(m *messaging.Message, state messaging.State, reason messaging.Reason, code string) {
	to := m.To(state, reason, code)
	to.At = b.Tx.Now
	b.Transition(m, to)
}

// Requeue makes a message pending again, and queues it as Postpone does.
func (b *Batch) Requeue(m *messaging.Message, to messaging.Status, wait time.Duration, callSize int) {
	b.Transition(m, to)
	b.Postpone(m, wait, callSize)
}

// Postpone puts a pending message in the retry queue, due after a wait or at its expiry if that is sooner. The message
// will go in a call of at most callSize messages, or of any size if callSize is 0.
func (b *Batch) Postpone(m *messaging.Message, wait time.Duration, callSize int) {
	due := b.Tx.Now.Add(wait)
	if !m.ExpiresAt.IsZero() && m.ExpiresAt.Before(due) {
		due = m.ExpiresAt
	}
	b.buffer.retries = append(b.buffer.retries, store.Retry{ID: b.idOf(m), DueAt: due, CallSize: callSize})
	b.Tx.noRetries[b.ID] = false
	b.Schedule(due)
}

// Resend requeues a message at a person's request, with all of its retries and channels available again. It returns
// false, and changes nothing, if the wallet cannot pay for the message.
func (b *Batch) Resend(m *messaging.Message) (paid bool) {
	if !b.reserveForResend(m) {
		return false
	}
	to := m.To(messaging.Pending, messaging.Resent, "")
	to.Retries, to.ExhaustedChannels, to.Piece = 0, 0, 0
	b.Requeue(m, to, 0, 0)
	return true
}

// MarkUnknown makes a sending message unknown, and queues a lookup for lookUpAt unless that is zero.
func (b *Batch) MarkUnknown(m *messaging.Message, reason messaging.Reason, code string, lookUpAt time.Time) {
	b.Transition(m, m.To(messaging.Unknown, reason, code))
	if !lookUpAt.IsZero() {
		b.buffer.lookups = append(b.buffer.lookups, store.Lookup{
			ID: b.idOf(m), Merchant: b.Merchant, Channel: m.Channel, Attempt: m.Attempts, Since: lookUpAt, DueAt: lookUpAt,
		})
	}
}

// RemoveLookup gives up asking about an unknown message.
func (b *Batch) RemoveLookup(ctx context.Context, seq int64) error {
	b.hadOtherChanges = true
	return store.RemoveLookups(ctx, b.Tx.SQL, b.Batch, []int64{seq})
}

// Confirm makes a message accepted, delivered or undelivered on evidence from a channel. It returns false, and changes
// nothing, if the message was never attempted, the transition is not allowed, or the channel is not trusted for it.
func (b *Batch) Confirm(m *messaging.Message, state messaging.State, channel ident.ID, code string) bool {
	neverAttempted := m.State == messaging.Pending && m.Attempts == 0
	if neverAttempted || !m.CanTransitionTo(state) || !b.trustsEvidence(m, state, channel) {
		return false
	}
	to := m.To(state, "", code)
	if !m.Billed() { // A charged message keeps its channel, so that a refund is at the price that was charged.
		to.Channel = channel
	}
	b.Transition(m, to)
	return true
}

// trustsEvidence reports whether a channel may decide a message's state. A merchant controls its own gateway, and could
// avoid paying for a message on a shared channel by reporting it from there. So evidence about such a message counts
// only from that channel, or from another shared channel that says that an earlier attempt went through.
func (b *Batch) trustsEvidence(m *messaging.Message, state messaging.State, from ident.ID) bool {
	onOtherSharedChannel := m.State != messaging.Pending && m.Channel != from && b.Tariff.Rates[m.Channel].Shared
	if !onOtherSharedChannel {
		return true
	}
	return b.Tariff.Rates[from].Shared && state != messaging.Undelivered
}

// ChargeUnknown charges for a message if it is unknown and its status dates from before a time. Later evidence still
// corrects the charge.
func (b *Batch) ChargeUnknown(m *messaging.Message, before time.Time) {
	if m.State == messaging.Unknown && !m.Billed() && m.At.Before(before) {
		b.buffer.add(transition{m.Status, m.To(messaging.Unknown, messaging.Unresolved, m.Code)}, m)
	}
}
