package dispatch

import (
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
)

// composeNotification returns the piece of a notification that is next to be sent.
func (c *claim) composeNotification(m *messaging.Message) provider.Message {
	notification := c.ledger.UnsealNotification(m)
	pieces := notification.PiecesFor(c.route.Address, c.MaxTextBytes)
	out := provider.Message{
		ID:      c.messageID(m),
		To:      notification.Addresses[c.route.Address],
		Kind:    c.batch.Version.Kind,
		Subject: notification.Subject,
		Event:   notification.Event,
		Text:    pieces[min(int(m.Piece), len(pieces)-1)],
	}
	if c.Idempotent && notification.EventID != "" {
		out.ID = notification.EventID
	}
	return out
}

// recordNotificationResult is recordResult for a notification. A missed alert is worse than a repeated one, so a
// notification that got no answer is sent again: to the same receiver if that drops repeats, and otherwise through the
// next channel. One that a channel refuses also goes to the next. On its last channel it ends as an SMS would.
func recordNotificationResult(batch *ledger.Batch, c *Call, m *messaging.Message, result provider.Result) {
	outcome := result.Outcome
	if outcome == provider.Unknown && c.claim.Idempotent {
		outcome = provider.Retry
	}
	switch {
	case outcome == provider.Accepted && c.claim.hasMorePieces(m):
		batch.RecordAttempt(m, result)
		next := m.To(messaging.Pending, messaging.NextPiece, "")
		next.Piece++
		batch.Requeue(m, next, 0, 0)
	case c.claim.exhaustsChannel(m, outcome) && !c.lastRoute:
		batch.RecordAttempt(m, result)
		next := m.To(messaging.Pending, messaging.NextChannel, result.Code)
		next.ExhaustedChannels |= 1 << c.claim.route.Tier
		next.Retries = 0
		batch.Requeue(m, next, 0, 0)
	default:
		applyOutcome(batch, c, m, result, outcome)
	}
}

func (c *claim) hasMorePieces(m *messaging.Message) bool {
	pieces := c.ledger.UnsealNotification(m).PiecesFor(c.route.Address, c.MaxTextBytes)
	return int(m.Piece)+1 < len(pieces)
}

// exhaustsChannel reports whether an outcome ends a notification's attempts on the claim's channel without success.
func (c *claim) exhaustsChannel(m *messaging.Message, outcome provider.Outcome) bool {
	switch outcome {
	case provider.Accepted, provider.NotTaken:
		return false
	case provider.Retry:
		return m.Retries >= int64(len(c.retryDelays))
	default:
		return true
	}
}
