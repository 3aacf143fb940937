package dispatch

import (
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
)

// settleNote is settle for a message to staff. A missed alert is worse than a repeated one, so a note in doubt is sent
// again: to the same receiver if that drops repeats, and otherwise through the next channel.
func settleNote(batch *ledger.Batch, c *Call, m *messaging.Message, result provider.Result) {
	outcome := result.Outcome
	if outcome == provider.Unknown && c.claim.Idempotent {
		outcome = provider.Retry
	}
	givenUp := outcome != provider.Accepted && outcome != provider.NotTaken &&
		(outcome != provider.Retry || m.Retries >= int64(len(c.claim.retryDelays)))
	switch {
	case outcome == provider.Accepted && int(m.Piece)+1 < len(c.claim.ledger.UnsealNotification(m).PiecesFor(c.claim.way.Address, c.claim.LongestText)):
		batch.RecordAttempt(m, result)
		more := m.To(messaging.Pending, messaging.NextPiece, "")
		more.Piece++
		batch.Requeue(m, more, 0, 0)
	case givenUp && !c.lastResort:
		batch.RecordAttempt(m, result)
		onward := m.To(messaging.Pending, messaging.NextChannel, result.Code)
		onward.ExhaustedChannels, onward.Retries = m.ExhaustedChannels|1<<c.claim.way.Tier, 0
		batch.Requeue(m, onward, 0, 0)
	default:
		apply(batch, c, m, result, outcome)
	}
}
