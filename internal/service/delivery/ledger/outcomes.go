package ledger

import (
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// OutcomeCount is some messages that have come to an outcome together. Their channel is 0 if they reached none.
type OutcomeCount struct {
	Merchant ident.Merchant
	Channel  ident.ID
	State    messaging.State
	Messages int
}

func (b *Batch) countOutcome(m *transitionGroup) {
	if state := m.to.State; b.Tx.ledger.OnOutcome != nil && state != m.from.State && state != messaging.Pending && state != messaging.Sending {
		b.Tx.outcomes = append(b.Tx.outcomes, OutcomeCount{b.Merchant, m.to.Channel, state, len(m.seqs)})
	}
}
