package ledger

import (
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// OutcomeCount counts messages that reached the same outcome in one commit. An outcome is any state but pending and
// sending. Channel is 0 if the messages were never given to a channel.
type OutcomeCount struct {
	Merchant ident.Merchant
	Channel  ident.ID
	State    messaging.State
	Messages int
}

// inProgress reports whether a state is not an outcome.
func inProgress(state messaging.State) bool {
	return state == messaging.Pending || state == messaging.Sending
}

// countOutcome keeps a group for Ledger.OnOutcome, if its messages have reached a new outcome.
func (b *Batch) countOutcome(group *transitionGroup) {
	state := group.to.State
	if b.Tx.ledger.OnOutcome == nil || state == group.from.State || inProgress(state) {
		return
	}
	b.Tx.outcomes = append(b.Tx.outcomes, OutcomeCount{Merchant: b.Merchant, Channel: group.to.Channel, State: state, Messages: len(group.seqs)})
}
