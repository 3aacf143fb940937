package books

import (
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/ledger"
	"github.com/hongyan-sms/hongyan/internal/sms"
)

// NewMessage is a message as it enters the ledger: pending, or suppressed if its text cannot be made.
func NewMessage(wording *sms.Template, to sms.Recipient, seq int64, now time.Time) ledger.Message {
	_, parts, err := wording.Render(to)
	m := ledger.Message{
		Seq: seq, Recipient: string(to.Phone), Values: to.Values, Parts: int64(parts),
		Status: ledger.Status{State: ledger.Pending, At: now},
	}
	if errors.Is(err, sms.ErrMissingVariable) {
		m.State, m.Reason = ledger.Suppressed, ledger.MissingVariable
	} else if err != nil {
		m.State, m.Reason = ledger.Suppressed, ledger.TooLong
		m.Values = nil
	}
	return m
}
