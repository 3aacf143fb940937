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
	// TraceID is set on a single message. One in a campaign has its batch's.
	TraceID string
	// ExpiresAt is set on a code or a note that is not worth sending later.
	ExpiresAt time.Time
	Status
}

// Status is the part of a message that changes.
type Status struct {
	State  State
	Reason Reason
	// Code is the provider's own word for what happened.
	Code string
	// Attempts counts every time it was marked as sending, so it also tells one attempt's answer from another's.
	Attempts int64
	// Retries counts only the attempts that the provider asked to have repeated.
	Retries int64
	Channel ident.ID
	// At is when it was last marked as sending or left out, or else when it entered the ledger.
	At time.Time
	// ExhaustedChannels has a bit for each channel that a note has given up on, and Piece counts the pieces of it that have gone.
	ExhaustedChannels, Piece int64
}

// Billed reports whether a message in this status is paid for.
func (s Status) Billed() bool {
	return s.State == Accepted || s.State == Delivered || s.Reason == Unresolved
}

// To returns the status in another state.
func (s Status) To(state State, reason Reason, code string) Status {
	s.State, s.Reason, s.Code = state, reason, code
	return s
}

// MessageID names a message. It is the same on every attempt, and says nothing of the recipient.
type MessageID struct {
	Batch ident.ID
	Seq   int64
}

func (id MessageID) String() string { return id.Batch.String() + "-" + ident.ID(id.Seq).String() }

// ParseMessageID reads an ID as String spells it. Other text names nothing.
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
	c.Audience += n
	*[]*int64{
		&c.Pending, &c.Sending, &c.Accepted, &c.Delivered, &c.Undelivered, &c.Failed, &c.Unknown, &c.Suppressed, &c.Cancelled,
	}[state-Pending] += n
}
