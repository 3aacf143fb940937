package messaging

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Notification is a message to staff or to a system. Unlike an SMS, it would rather arrive twice than not at all.
type Notification struct {
	// Recipient is whom the notification is for, or about, as the log shows it. An erasure finds it by this field.
	Recipient     string
	Subject, Text string
	// Personal is appended to the text only where the recipient alone reads it: never in a group, a webhook or the log.
	Personal string
	// Confidential keeps all but the subject out of the log.
	Confidential bool
	// Event is the JSON that a webhook posts. EventID replaces the message's ID there, so that a receiver can recognise
	// the same event in a second message.
	Event   json.RawMessage
	EventID string
	// Addresses has the recipient's addresses, keyed by the kind of address that a channel writes to.
	Addresses map[string]string
	// Key is an optional idempotency key, which makes adding the notification safe to repeat for a day.
	Key string
	// ExpiresAt is zero if the notification never expires.
	ExpiresAt time.Time
	// TraceID is set if the notification belongs to another trace than the call that adds it.
	TraceID string
}

// TestRecipient is the recipient of the notification that tests a channel. No roll-out excludes it.
const TestRecipient = "(test)"

// Values returns the notification in the form of Message.Values, in which the ledger stores it.
func (n Notification) Values() []string {
	addresses, _ := json.Marshal(n.Addresses) // Texts always encode.
	return []string{n.Subject, n.Text, string(n.Event), string(addresses), n.Personal, n.EventID, strconv.FormatBool(n.Confidential)}
}

// Notification decodes what Notification.Values has stored in the message. It has no content after an erasure.
func (m *Message) Notification() Notification {
	n := Notification{Recipient: m.Recipient, ExpiresAt: m.ExpiresAt}
	if len(m.Values) < 7 {
		return n
	}
	n.Subject = m.Values[0]
	n.Text = m.Values[1]
	n.Event = json.RawMessage(m.Values[2])
	_ = json.Unmarshal([]byte(m.Values[3]), &n.Addresses) // Only Values writes it.
	n.Personal = m.Values[4]
	n.EventID = m.Values[5]
	n.Confidential = m.Values[6] == "true"
	return n
}

// PiecesFor returns the text in pieces, for a channel that writes to a kind of address. An empty address means a group
// or a webhook, which does not get the personal part.
func (n Notification) PiecesFor(address string, maxBytes int) []string {
	if address != "" && n.Personal != "" {
		return Pieces(n.Text+"\n"+n.Personal, maxBytes)
	}
	return Pieces(n.Text, maxBytes)
}

// Pieces splits a text into pieces of at most maxBytes, at line ends where it can. A maxBytes of 0 means no limit.
func Pieces(text string, maxBytes int) (pieces []string) {
	for maxBytes > 0 && len(text) > maxBytes {
		cut := strings.LastIndexByte(text[:maxBytes+1], '\n')
		if cut <= 0 {
			for cut = maxBytes; cut > 1 && !utf8.RuneStart(text[cut]); {
				cut--
			}
		}
		pieces = append(pieces, text[:cut])
		text = strings.TrimLeft(text[cut:], "\n")
	}
	if text == "" && pieces != nil {
		return pieces
	}
	return append(pieces, text)
}

// Event is something that a merchant's webhook can subscribe to.
type Event string

// The events.
const (
	MessageOutcome  Event = "message.outcome"
	CampaignOutcome Event = "campaign.outcome"
	ReplyReceived   Event = "reply.received"
	OptedOut        Event = "recipient.opted_out"
)

// Envelope returns the body that a webhook posts for an event.
func Envelope(event Event, at time.Time, data any) json.RawMessage {
	body, _ := json.Marshal(map[string]any{"type": event, "timestamp": at, "data": data}) // Callers give plain values.
	return body
}
