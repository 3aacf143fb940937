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

// changes wait here until Flush, so that messages which move alike cost one statement. Between two flushes a message
// may move once.
type changes struct {
	moves      []*move
	byArrow    map[arrow]*move
	slots      []store.CapSlots
	slotEdits  []slotEdit
	retries    []store.Retry
	lookups    []store.Lookup
	attempts   []store.Attempt
	references []store.Reference
	contacts   []store.Contact
	reached    []string
	receipted  []int64
	faults     []numberFault
	promised   money.Amount
	illegal    error
}

type arrow struct{ from, to messaging.Status }

type move struct {
	arrow
	seqs  []int64
	parts int64
}

// Move changes a message's status along one of the ledger's arrows. If the message is no longer as given, the
// transaction fails with store.ErrStale.
func (b *Batch) Move(m *messaging.Message, to messaging.Status) {
	if !m.CanBecome(to.State) {
		b.changes.illegal = fmt.Errorf("message %s cannot go from %s to %s", b.idOf(m), m.State, to.State)
		return
	}
	b.followWithSlot(m, to)
	b.followWithQuota(m, to)
	b.followWithNumber(m, to)
	b.announceOutcome(m, to)
	b.changes.add(arrow{m.Status, to}, m)
}

func (c *changes) add(key arrow, m *messaging.Message) {
	var alike *move
	if last := len(c.moves) - 1; last >= 0 && c.moves[last].arrow == key {
		alike = c.moves[last]
	} else if alike = c.byArrow[key]; alike == nil {
		if c.byArrow == nil {
			c.byArrow = map[arrow]*move{}
		}
		alike = &move{arrow: key}
		c.moves, c.byArrow[key] = append(c.moves, alike), alike
	}
	alike.seqs, alike.parts = append(alike.seqs, m.Seq), alike.parts+m.Parts
}

// Mark makes a candidate sending, and takes its slot under the cap. It changes the candidate to match.
func (b *Batch) Mark(c *store.Candidate, channel *store.Channel) {
	b.adopt(channel)
	if b.capped() {
		c.Checks.History = c.Checks.History.Take(b.Tx.Now)
		b.changes.slots = append(b.changes.slots, store.CapSlots{Phone: c.Recipient, History: c.Checks.History})
	}
	to := messaging.Status{State: messaging.Sending, Attempts: c.Attempts + 1, Retries: c.Retries, Channel: channel.ID, At: b.Tx.Now, Passed: c.Passed}
	if c.Channel == channel.ID { // Another channel cuts a note elsewhere, and starts it again.
		to.Piece = c.Piece
	}
	b.Move(&c.Message, to)
	c.Status, b.busy = to, true
}

// Drop ends a pending message without sending it.
func (b *Batch) Drop(m *messaging.Message, state messaging.State, reason messaging.Reason, code string) {
	to := m.To(state, reason, code)
	to.At = b.Tx.Now
	b.Move(m, to)
}

// Requeue makes a message pending again, to go after a wait in a call of at most callSize, or of any size for 0.
func (b *Batch) Requeue(m *messaging.Message, to messaging.Status, wait time.Duration, callSize int) {
	b.Move(m, to)
	b.Postpone(m, wait, callSize)
}

// Postpone puts a pending message behind the others, and looks at it again after a wait or when it expires.
func (b *Batch) Postpone(m *messaging.Message, wait time.Duration, callSize int) {
	due := b.Tx.Now.Add(wait)
	if !m.ExpiresAt.IsZero() && m.ExpiresAt.Before(due) {
		due = m.ExpiresAt
	}
	b.changes.retries = append(b.changes.retries, store.Retry{ID: b.idOf(m), DueAt: due, CallSize: callSize})
	b.Schedule(due)
}

// Resend requeues a message at a person's wish, with all of its retries and channels, if the wallet can pay for it.
func (b *Batch) Resend(m *messaging.Message) (paid bool) {
	if !b.promise(m) {
		return false
	}
	to := m.To(messaging.Pending, messaging.Resent, "")
	to.Retries, to.Passed, to.Piece = 0, 0, 0
	b.Requeue(m, to, 0, 0)
	return true
}

// Doubt makes a sending message unknown. Its provider is asked about it from lookUpAt, unless that is zero.
func (b *Batch) Doubt(m *messaging.Message, reason messaging.Reason, code string, lookUpAt time.Time) {
	b.Move(m, m.To(messaging.Unknown, reason, code))
	if !lookUpAt.IsZero() {
		b.changes.lookups = append(b.changes.lookups, store.Lookup{
			ID: b.idOf(m), Merchant: b.Merchant, Channel: m.Channel, Attempt: m.Attempts, Since: lookUpAt, DueAt: lookUpAt,
		})
	}
}

// Confirm moves a message forward on evidence that a provider took it, and reports whether an arrow allowed that.
func (b *Batch) Confirm(m *messaging.Message, state messaging.State, channel ident.ID, code string) bool {
	if m.State == messaging.Pending && m.Attempts == 0 || !m.CanBecome(state) {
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
	b.Move(m, to)
	return true
}

// NoteAttempt keeps what became of the attempt that a message's status describes.
func (b *Batch) NoteAttempt(m *messaging.Message, result provider.Result) {
	b.NoteAttemptIn(store.CallSpan{}, m, result)
}

// NoteAttemptIn is NoteAttempt for one who knows the call.
func (b *Batch) NoteAttemptIn(call store.CallSpan, m *messaging.Message, result provider.Result) {
	b.changes.attempts = append(b.changes.attempts,
		store.Attempt{ID: b.idOf(m), Number: m.Attempts, Channel: m.Channel, MarkedAt: m.At, Call: call, Result: result})
}

func (b *Batch) idOf(m *messaging.Message) messaging.MessageID {
	return messaging.MessageID{Batch: b.ID, Seq: m.Seq}
}

// Flush writes the changes so far, for the rest of the transaction to read.
func (b *Batch) Flush(ctx context.Context) error {
	c, tx := b.changes, b.Tx.SQL
	if b.changes = (changes{}); c.illegal != nil {
		return c.illegal
	}
	for _, m := range c.moves {
		if err := store.MoveMessages(ctx, tx, b.Batch, m.seqs, m.from, m.to); err != nil {
			return err
		}
		b.count(m)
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
