package ledger

import (
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Arrival is some messages that have come to an outcome together. Their channel is 0 if they reached none.
type Arrival struct {
	Merchant ident.Merchant
	Channel  ident.ID
	State    messaging.State
	Messages int
}

func (b *Batch) noteArrival(m *move) {
	if state := m.to.State; b.Tx.ledger.Arrived != nil && state != m.from.State && state != messaging.Pending && state != messaging.Sending {
		b.Tx.arrivals = append(b.Tx.arrivals, Arrival{b.Merchant, m.to.Channel, state, len(m.seqs)})
	}
}
