package ledger

import (
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// RecordAttempt stores the result of the attempt that m's status describes.
func (b *Batch) RecordAttempt(m *messaging.Message, result provider.Result) {
	b.RecordCallAttempt(store.CallRange{}, m, result)
}

// RecordCallAttempt is RecordAttempt for a caller that knows which seqs shared the call.
func (b *Batch) RecordCallAttempt(call store.CallRange, m *messaging.Message, result provider.Result) {
	b.buffer.attempts = append(b.buffer.attempts,
		store.Attempt{ID: b.idOf(m), Number: m.Attempts, Channel: m.Channel, MarkedAt: m.At, Call: call, Result: result})
}

// RecordReferences stores a provider's own IDs for an attempt, by which receipts find the message. Unless the attempt
// was accepted, some parts may have no ID. One more part is then expected than there are IDs, so that receipts for the
// known parts cannot make the whole message delivered.
func (b *Batch) RecordReferences(m *messaging.Message, result provider.Result) {
	parts := int64(len(result.References))
	if result.Outcome != provider.Accepted {
		parts++
	}
	for _, name := range result.References {
		b.buffer.references = append(b.buffer.references, store.Reference{
			Channel: m.Channel, Name: provider.Truncate(name, store.MaxReferenceLength), Merchant: b.Merchant, Message: b.idOf(m),
			Attempt: m.Attempts, Parts: parts, MarkedAt: m.At,
		})
	}
}
