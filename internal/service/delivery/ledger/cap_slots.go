package ledger

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// slotEdit is a change to a number's history. The history is read only at the next Flush.
type slotEdit struct {
	phone string
	at    time.Time
	apply func(policy.History, time.Time) policy.History
}

// capped reports whether the batch's messages count towards the frequency cap. Sandbox messages must not use up
// real slots.
func (b *Batch) capped() bool {
	return b.Version.Kind == sms.Marketing && !b.Sandbox && b.Kind.Meets(policy.CheckCaps)
}

// notTaken reports whether a new status shows that the last attempt reached nobody.
func notTaken(to messaging.Status) bool {
	return to.State == messaging.Failed || to.State == messaging.Pending && to.Reason != messaging.Resent
}

// updateCapSlot frees the slot of a message that the provider did not take, and takes it again if evidence shows that
// the provider did. An unknown message that a person resends keeps its slot, since it may have arrived.
func (b *Batch) updateCapSlot(m *messaging.Message, to messaging.Status) {
	if !b.capped() || m.Recipient == "" {
		return
	}
	edit := slotEdit{phone: m.Recipient, at: m.At}
	switch {
	case notTaken(to):
		edit.apply = policy.History.Remove
	case m.State == messaging.Pending && (to.State == messaging.Accepted || to.State == messaging.Delivered || to.State == messaging.Undelivered):
		edit.apply = policy.History.Add
	default:
		return
	}
	b.buffer.slotEdits = append(b.buffer.slotEdits, edit)
}

// saveSlots stores the histories that MarkSending has extended, and then applies the edits.
func (b *Batch) saveSlots(ctx context.Context, taken []store.CapSlots, edits []slotEdit) error {
	if err := store.SaveCapSlots(ctx, b.Tx.SQL, b.Merchant, taken); err != nil {
		return err
	}
	if len(edits) == 0 {
		return nil
	}
	phones := make([]string, len(edits))
	for i, edit := range edits {
		phones[i] = edit.phone
	}
	// Only rows that exist are written, so that an erased number does not come back.
	rows, err := store.GetCapSlots(ctx, b.Tx.SQL, b.Merchant, phones)
	if err != nil {
		return err
	}
	byPhone := make(map[string]*store.CapSlots, len(rows))
	for i := range rows {
		byPhone[rows[i].Phone] = &rows[i]
	}
	for _, edit := range edits {
		if row := byPhone[edit.phone]; row != nil {
			row.History = edit.apply(row.History, edit.at)
		}
	}
	edited := make([]store.CapSlots, 0, len(byPhone))
	for _, row := range byPhone {
		edited = append(edited, *row)
	}
	return store.SaveCapSlots(ctx, b.Tx.SQL, b.Merchant, edited)
}
