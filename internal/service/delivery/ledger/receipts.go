package ledger

import (
	"context"
	"fmt"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// ReceiptResult says what was done with a receipt.
type ReceiptResult int

// The results of applying a receipt.
const (
	// Unmatched means that the message cannot have this receipt, for example because it was never attempted.
	Unmatched ReceiptResult = iota
	// Applied means that the receipt decided the message's state, or that an earlier receipt had.
	Applied
	// Held means that the receipt is stored until it is known whether the message's call was refused.
	Held
	// Dropped means that the receipt was ignored, since it may only repeat the refusal of a call.
	Dropped
)

// ApplyReceipt applies a receipt that the provider sent unasked, and updates m's state and code to match.
//
// Some providers refuse a whole call because of one number, and then report that code for every number in the call.
// A receipt with such a code (MayEcho) counts only if the message's call was accepted, or had no other message. It is
// held while that is not known. It is dropped if it has the code of a refusal that is recorded for the message. If it
// was true after all, a lookup finds it again, since the provider's list can be counted against the refusals.
func (b *Batch) ApplyReceipt(ctx context.Context, m *messaging.Message, channel ident.ID, receipt provider.Receipt) (ReceiptResult, error) {
	return b.applyReceipt(ctx, m, channel, receipt, true)
}

// ApplyLookupReceipt is ApplyReceipt for a receipt that a lookup found. It is not dropped for having the code of a
// recorded refusal, since the lookup has allowed for those.
func (b *Batch) ApplyLookupReceipt(ctx context.Context, m *messaging.Message, channel ident.ID, receipt provider.Receipt) (ReceiptResult, error) {
	return b.applyReceipt(ctx, m, channel, receipt, false)
}

func (b *Batch) applyReceipt(ctx context.Context, m *messaging.Message, channel ident.ID, receipt provider.Receipt, unasked bool) (ReceiptResult, error) {
	if !receipt.MayEcho || m.Attempts == 0 {
		return b.acceptReceipt(m, channel, receipt), nil
	}
	attempts, err := store.Attempts(ctx, b.Tx.SQL, b.Batch, m.Seq)
	if err != nil {
		return Dropped, fmt.Errorf("read attempts: %w", err)
	}
	for _, attempt := range attempts {
		if b.mayHaveBeenRefused(m, attempt) || unasked && wasRefusedWith(attempt, receipt.Code) {
			return Dropped, nil
		}
	}
	attributable, err := store.IsCodeAttributable(ctx, b.Tx.SQL, b.idOf(m))
	if err != nil {
		return Dropped, fmt.Errorf("check the receipt's call: %w", err)
	}
	if attributable || wasAccepted(m) {
		return b.acceptReceipt(m, channel, receipt), nil
	}
	if m.State != messaging.Sending && m.State != messaging.Unknown {
		return Dropped, nil
	}
	receipt.Code = provider.Truncate(receipt.Code, provider.MaxCodeLength)
	held := store.HeldReceipt{Message: b.idOf(m), Attempt: m.Attempts, Channel: channel, Receipt: receipt}
	if err := store.HoldReceipt(ctx, b.Tx.SQL, held, b.Tx.Now); err != nil {
		return Held, fmt.Errorf("hold receipt: %w", err)
	}
	return Held, nil
}

// mayHaveBeenRefused reports whether an attempt is an earlier one that went unanswered in a call that other messages
// may have shared. That call may have been refused because of another number, and the message has been sent again
// since.
func (b *Batch) mayHaveBeenRefused(m *messaging.Message, attempt store.Attempt) bool {
	return attempt.Outcome == provider.Unknown && attempt.Number < m.Attempts && b.Traits().Staged && !attempt.Call.Alone()
}

func wasRefusedWith(attempt store.Attempt, code string) bool {
	return attempt.Outcome != provider.Unknown && attempt.Outcome != provider.Accepted && sameCode(attempt.Code, code)
}

// sameCode ignores case, and a prefix such as "isv.", which a provider does not always write.
func sameCode(a, b string) bool {
	return strings.EqualFold(a[strings.LastIndex(a, ".")+1:], b[strings.LastIndex(b, ".")+1:])
}

// ReleaseReceipt removes a held receipt that store.ReleasableReceipts returned. It applies the receipt unless its call
// was refused, or the message has been attempted again.
func (b *Batch) ReleaseReceipt(ctx context.Context, held store.HeldReceipt) error {
	m, _, err := b.Message(ctx, held.Message.Seq)
	if err != nil {
		return err
	}
	removed, err := store.RemoveHeldReceipt(ctx, b.Tx.SQL, held)
	if err != nil {
		return fmt.Errorf("remove held receipt: %w", err)
	}
	notRefused := wasAccepted(&m) || m.State == messaging.Unknown
	if removed && m.Attempts == held.Attempt && notRefused {
		b.acceptReceipt(&m, held.Channel, held.Receipt)
	}
	return nil
}

// acceptReceipt lets the first receipt for a message decide its state. In a later receipt only an opt-out counts.
func (b *Batch) acceptReceipt(m *messaging.Message, channel ident.ID, receipt provider.Receipt) ReceiptResult {
	code := provider.Truncate(receipt.Code, provider.MaxCodeLength)
	if hasReceipt(m) {
		repeated := code != "" && code == m.Code
		if receipt.Fault == provider.OptedOut && !b.Sandbox && !repeated {
			b.RecordNumberFault(m, channel, receipt.Fault, code)
		}
		return Applied
	}
	if b.Sandbox || b.Traits().Notification {
		return Unmatched
	}
	state := messaging.Undelivered
	if receipt.Delivered {
		state = messaging.Delivered
	}
	if !b.Confirm(m, state, channel, code) {
		return Unmatched
	}
	b.RecordNumberFault(m, channel, receipt.Fault, code)
	m.State = state
	m.Code = code
	return Applied
}

func wasAccepted(m *messaging.Message) bool { return m.State == messaging.Accepted || hasReceipt(m) }

func hasReceipt(m *messaging.Message) bool {
	return m.State == messaging.Delivered || m.State == messaging.Undelivered
}
