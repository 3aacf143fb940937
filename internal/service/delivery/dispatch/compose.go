package dispatch

import (
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// compose makes what a provider gets of a marked message.
func (c *claim) compose(m *messaging.Message) provider.Message {
	out := provider.Message{ID: messaging.MessageID{Batch: c.Batch, Seq: m.Seq}.String(), To: m.Recipient, Kind: c.batch.Version.Kind}
	if c.batch.Staff {
		notification := c.ledger.UnsealNotification(m)
		pieces := notification.PiecesFor(c.way.Address, c.LongestText)
		if c.Idempotent && notification.EventID != "" {
			out.ID = notification.EventID
		}
		out.To, out.Subject, out.Event = notification.Addresses[c.way.Address], notification.Subject, notification.Event
		out.Text = pieces[min(int(m.Piece), len(pieces)-1)]
		return out
	}
	// It was rendered without fault when it entered the ledger, from the same values and version.
	out.Text, _, _ = c.wording.Render(sms.Recipient{Phone: phone.Number(m.Recipient), Values: m.Values})
	if binding := c.way.Binding; c.way.Templated {
		out.Label, out.Approved = labelOf(c.batch, m), &binding.Approved
		for i, text := range c.wording.Fill(m.Values) {
			out.Values = append(out.Values, provider.Value{Name: binding.Variables[i], Text: text})
		}
	}
	return out
}

// labelOf is the same for all of a campaign's messages, where the number tells them apart, so that they can share a call.
func labelOf(batch *store.Batch, m *messaging.Message) string {
	if batch.Campaign != 0 {
		return batch.ID.String()
	}
	return messaging.MessageID{Batch: batch.ID, Seq: m.Seq}.String()
}
