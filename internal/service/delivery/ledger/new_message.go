package ledger

import (
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
)

// NewMessage returns a message to add to the ledger. It is pending, or suppressed if its text cannot be rendered.
func NewMessage(wording *sms.Template, to sms.Recipient, seq int64, now time.Time) messaging.Message {
	_, parts, err := wording.Render(to)
	m := messaging.Message{
		Seq: seq, Recipient: string(to.Phone), Values: to.Values, Parts: int64(parts),
		Status: messaging.Status{State: messaging.Pending, At: now},
	}
	if errors.Is(err, sms.ErrMissingVariable) {
		m.State, m.Reason = messaging.Suppressed, messaging.MissingVariable
	} else if err != nil {
		m.State, m.Reason = messaging.Suppressed, messaging.TooLong
		m.Values = nil
	}
	return m
}
