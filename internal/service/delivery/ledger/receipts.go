package ledger

import (
	"context"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// ReceiptResult is what became of a receipt.
type ReceiptResult int

// The receptions.
const (
	// Unmatched is for a message that could not have had it.
	Unmatched ReceiptResult = iota
	Applied
	// Held waits until its call is known to have been accepted.
	Held
	// Dropped may only repeat the refusal of a call.
	Dropped
)

// ApplyReceipt is ReceiveFound for a receipt that the provider sent by itself. One with the code of a recorded refusal is
// dropped. If it was true after all, asking for it finds it again, since a list can be counted against the refusals.
func (b *Batch) ApplyReceipt(ctx context.Context, m *messaging.Message, channel ident.ID, receipt provider.Receipt) (ReceiptResult, error) {
	return b.applyReceipt(ctx, m, channel, receipt, func(a store.Attempt) bool { return sameCode(a.Code, receipt.Code) })
}

// ApplyLookupReceipt applies a receipt from a lookup. A code that can refuse a whole call may be another number's fault, so it
// counts only if that call was accepted, or the message was alone in it.
func (b *Batch) ApplyLookupReceipt(ctx context.Context, m *messaging.Message, channel ident.ID, receipt provider.Receipt) (ReceiptResult, error) {
	return b.applyReceipt(ctx, m, channel, receipt, func(store.Attempt) bool { return false })
}

func (b *Batch) applyReceipt(ctx context.Context, m *messaging.Message, channel ident.ID, receipt provider.Receipt, echoes func(store.Attempt) bool) (ReceiptResult, error) {
	if !receipt.MayEcho || m.Attempts == 0 {
		return b.acceptReceipt(m, channel, receipt), nil
	}
	attempts, err := store.Attempts(ctx, b.Tx.SQL, b.Batch, m.Seq)
	if err != nil {
		return Dropped, err
	}
	if slices.ContainsFunc(attempts, func(a store.Attempt) bool {
		if a.Outcome == provider.Unknown { // It may have been refused, and sent again since.
			return a.Number < m.Attempts && b.Campaign != 0 && !a.Call.Alone()
		}
		return a.Outcome != provider.Accepted && echoes(a)
	}) {
		return Dropped, nil
	}
	switch speaks, err := store.IsCodeAttributable(ctx, b.Tx.SQL, b.idOf(m)); {
	case err != nil:
		return Dropped, err
	case speaks || wasAccepted(m):
		return b.acceptReceipt(m, channel, receipt), nil
	case m.State != messaging.Sending && m.State != messaging.Unknown:
		return Dropped, nil
	}
	receipt.Code = provider.Clip(receipt.Code, provider.LongestCode)
	held := store.HeldReceipt{Message: b.idOf(m), Attempt: m.Attempts, Channel: channel, Receipt: receipt}
	return Held, store.HoldReceipt(ctx, b.Tx.SQL, held, b.Tx.Now)
}

// ReleaseReceipt ends the wait of one of store.DecidedReceipts. It counts unless its call was refused.
func (b *Batch) ReleaseReceipt(ctx context.Context, held store.HeldReceipt) error {
	m, _, err := b.Message(ctx, held.Message.Seq)
	if err != nil {
		return err
	}
	there, err := store.RemoveHeldReceipt(ctx, b.Tx.SQL, held)
	if there && m.Attempts == held.Attempt && (wasAccepted(&m) || m.State == messaging.Unknown) {
		b.acceptReceipt(&m, held.Channel, held.Receipt)
	}
	return err
}

func wasAccepted(m *messaging.Message) bool { return m.State == messaging.Accepted || hasReceipt(m) }

func hasReceipt(m *messaging.Message) bool {
	return m.State == messaging.Delivered || m.State == messaging.Undelivered
}

// sameCode overlooks a prefix such as "isv.", which a provider does not always write.
func sameCode(a, b string) bool {
	return strings.EqualFold(a[strings.LastIndex(a, ".")+1:], b[strings.LastIndex(b, ".")+1:])
}

// acceptReceipt lets the first receipt for a message decide its state. An opt-out counts in a later one too.
func (b *Batch) acceptReceipt(m *messaging.Message, channel ident.ID, receipt provider.Receipt) ReceiptResult {
	state, code := messaging.Undelivered, provider.Clip(receipt.Code, provider.LongestCode)
	if hasReceipt(m) {
		if receipt.Fault == provider.OptedOut && !b.Sandbox && (code == "" || code != m.Code) {
			b.RecordNumberFault(m, channel, receipt.Fault, code)
		}
		return Applied
	}
	if receipt.Delivered {
		state = messaging.Delivered
	}
	if b.Sandbox || b.Staff || !b.Confirm(m, state, channel, code) {
		return Unmatched
	}
	b.RecordNumberFault(m, channel, receipt.Fault, code)
	m.State = state
	return Applied
}
