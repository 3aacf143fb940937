package messaging

import (
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Message is one row of the ledger.
type Message struct {
	Seq int64
	// Recipient is a phone number or another address. It is empty once its owner is erased.
	Recipient string
	// Values are the recipient's values for the template's variables.
	Values []string
	Parts  int64
	// TraceID is set on a single message. A campaign's messages use their batch's trace.
	TraceID string
	// ExpiresAt is set on a single message or a notification that must not be sent after that time.
	ExpiresAt time.Time
	Status
}

// Status is the part of a message that changes.
type Status struct {
	State  State
	Reason Reason
	// Code is the provider's own code for what happened.
	Code string
	// Attempts counts the times that the message was marked as sending. It also identifies the current attempt.
	Attempts int64
	// Retries counts only the attempts that the provider asked to have repeated.
	Retries int64
	Channel ident.ID
	// At is when the message was last marked as sending, suppressed or cancelled, or else when it was added.
	At time.Time
	// ExhaustedChannels has a bit for each channel that a notification has given up on, by the channel's tier.
	ExhaustedChannels int64
	// Piece counts the pieces of a long notification that have been sent on its current channel.
	Piece int64
}

// Billed reports whether a message in this status is paid for.
func (s Status) Billed() bool {
	return s.State == Accepted || s.State == Delivered || s.Reason == Unresolved
}

// To returns a copy of the status with another state, reason and code.
func (s Status) To(state State, reason Reason, code string) Status {
	s.State, s.Reason, s.Code = state, reason, code
	return s
}

// MessageID identifies a message. It is the same on every attempt, and reveals nothing about the recipient.
type MessageID struct {
	Batch ident.ID
	Seq   int64
}

func (id MessageID) String() string { return id.Batch.String() + "-" + ident.ID(id.Seq).String() }

// ParseMessageID reads an ID as String writes it. Any other text gives an ID that matches no message.
func ParseMessageID(text string) MessageID {
	batch, seq, _ := strings.Cut(text, "-")
	return MessageID{Batch: ident.Parse(batch), Seq: int64(ident.Parse(seq))}
}

// Counts is how many of a batch's messages are in each state.
type Counts struct {
	Audience    int64 `json:"audience" doc:"The sum of the others."`
	Pending     int64 `json:"pending"`
	Sending     int64 `json:"sending"`
	Accepted    int64 `json:"accepted"`
	Delivered   int64 `json:"delivered"`
	Undelivered int64 `json:"undelivered"`
	Failed      int64 `json:"failed"`
	Unknown     int64 `json:"unknown"`
	Suppressed  int64 `json:"suppressed"`
	Cancelled   int64 `json:"cancelled"`
}

// Add counts n messages in a state.
func (c *Counts) Add(state State, n int64) {
	inStateOrder := [...]*int64{
		&c.Pending, &c.Sending, &c.Accepted, &c.Delivered, &c.Undelivered, &c.Failed, &c.Unknown, &c.Suppressed, &c.Cancelled,
	}
	*inStateOrder[state-Pending] += n
	c.Audience += n
}
