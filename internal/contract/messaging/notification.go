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
	// Recipient says whom it is for, or about, in the log. An erasure finds it by this.
	Recipient     string
	Subject, Text string
	// Personal follows the text where only the recipient reads it: never in a group, a webhook or the log.
	Personal string
	// Confidential keeps all but the subject out of the log.
	Confidential bool
	// Event is the JSON that a webhook posts. EventID takes the place of the message's ID there, so that a receiver can
	// drop a repeat that is another message.
	Event   json.RawMessage
	EventID string
	// Addresses is the recipient's, by the Address of a kind of channel.
	Addresses map[string]string
	// Key, if there is one, makes entering the note safe to repeat for a day.
	Key string
	// ExpiresAt is zero if it is worth sending however late.
	ExpiresAt time.Time
	// TraceID is set if its cause is not the call that enters it.
	TraceID string
}

// TestRecipient is the recipient of the note that tests a channel, which no roll-out leaves out.
const TestRecipient = "(test)"

// Values is how the ledger stores it.
func (n Notification) Values() []string {
	addresses, _ := json.Marshal(n.Addresses) // Texts always encode.
	return []string{n.Subject, n.Text, string(n.Event), string(addresses), n.Personal, n.EventID, strconv.FormatBool(n.Confidential)}
}

// Notification reads a message to staff, which is empty once it is erased.
func (m *Message) Notification() Notification {
	notification := Notification{Recipient: m.Recipient, ExpiresAt: m.ExpiresAt}
	if v := m.Values; len(v) >= 7 {
		notification.Subject, notification.Text, notification.Event, notification.Personal, notification.EventID, notification.Confidential = v[0], v[1], json.RawMessage(v[2]), v[4], v[5], v[6] == "true"
		_ = json.Unmarshal([]byte(v[3]), &notification.Addresses) // Only Values writes it.
	}
	return notification
}

// PiecesFor returns the text as it goes through a channel that writes to one kind of address, or to a group for none.
func (n Notification) PiecesFor(address string, maxBytes int) []string {
	if address != "" && n.Personal != "" {
		return Pieces(n.Text+"\n"+n.Personal, maxBytes)
	}
	return Pieces(n.Text, maxBytes)
}

// Pieces cuts a text into pieces of at most so many bytes, on line ends where it can. With 0 it is one piece.
func Pieces(text string, maxBytes int) (pieces []string) {
	for maxBytes > 0 && len(text) > maxBytes {
		cut := strings.LastIndexByte(text[:maxBytes+1], '\n')
		if cut <= 0 {
			for cut = maxBytes; cut > 1 && !utf8.RuneStart(text[cut]); {
				cut--
			}
		}
		pieces, text = append(pieces, text[:cut]), strings.TrimLeft(text[cut:], "\n")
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

// Envelope is the body of a webhook.
func Envelope(event Event, at time.Time, data any) json.RawMessage {
	body, _ := json.Marshal(map[string]any{"type": event, "timestamp": at, "data": data}) // Callers give plain values.
	return body
}
