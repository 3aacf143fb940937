// Package provider is what the dispatcher needs of a way to send messages. An adapter only translates: it never repeats
// what may have been taken, follows a redirect or decides a message's state.
package provider

import (
	"context"
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
)

// Sender sends messages. It is safe for concurrent use. It may also be a Checker, Finder, Listener, Link, Puller or Templater.
type Sender interface {
	Describe() Description
	// Send makes one call with at most BatchSize messages. It writes nothing after ctx's deadline.
	Send(ctx context.Context, messages []Message) Answer
}

// Checker can try a channel's address and credentials without sending a message.
type Checker interface {
	// Check answers Accepted if the provider took the credentials, Reached if it could only connect, and otherwise
	// NotTaken with the code of what is wrong.
	Check(ctx context.Context) Result
}

// Description is what a sender can do. It holds no secret, but for Destination.
type Description struct {
	Host      string `json:"host,omitempty" doc:"Where it sends."`
	BatchSize int    `json:"batch_size" doc:"The most messages in one call."`
	// Destination changes when calls or lookups may reach another provider or account. It is never shown.
	Destination string `json:"-"`
	// Account is set if several Destinations lead to one account, and is the same for all of them.
	Account string `json:"-"`
	// OtherHosts are those beside Host that see its credentials.
	OtherHosts string `json:"-"`
	// Nearby is set if the provider is on a private network, and so may reach a private callback URL.
	Nearby bool `json:"-"`
	// Signature is set if the provider adds this one to every message, so that it can carry no text with another.
	Signature string `json:"-"`
	// SameValues is set if the messages of one call must have the same values.
	SameValues bool `json:"-"`
	// MostPerSecond and MostInFlight are the provider's own limits, or 0. They hold whatever the channel sets.
	// A sender that is being throttled may change the first from one moment to the next.
	MostPerSecond float64 `json:"-"`
	MostInFlight  int     `json:"-"`
	// CountsParts is set if each part of a long message is a submit of its own, and so counts against a rate.
	CountsParts bool `json:"-"`
	// LongestText is the most bytes of Text in a message to staff, or 0. A longer one comes in pieces, a call for each.
	LongestText int `json:"-"`
	// Idempotent is set if the receiver drops a repeat of an ID, so that a message in doubt may be sent again.
	Idempotent bool `json:"-"`
	// FindsReceipts is set if Find can tell whether an accepted message was delivered.
	FindsReceipts bool `json:"-"`
	// AsksNoReceipts is set if none can come, though it takes callbacks.
	AsksNoReceipts bool `json:"-"`
	// FindsByText is set if the provider's list has no label, so that Find must know a message by its time and text.
	FindsByText bool `json:"-"`
	// CallbackFragment ends the callback URL as it is shown, for a provider that takes settings there.
	CallbackFragment string `json:"-"`
}

// Message is what goes to a provider.
type Message struct {
	// ID is the same on every attempt.
	ID string
	// To is a phone number in E.164, or a person's address for the kind's Address. It is empty if the kind has none.
	To string
	// Text is all that the recipient reads, and must reach them as plain text.
	Text string
	Kind sms.Kind

	// Label, Approved and Values are set for a Templater. The messages of a call share the first two, and are all
	// mainland or all abroad. Label and To together name a message.
	Label    string
	Approved *Approved
	Values   []Value

	// Subject and Event are set in a message to staff. Event is the JSON that a webhook posts.
	Subject string
	Event   json.RawMessage
}

// Outcome is what became of one message in a call.
type Outcome string

// The outcomes. Only Accepted and Unknown can mean that the message was taken.
const (
	Accepted Outcome = "accepted"
	// Rejected is a refusal of this message for good.
	Rejected Outcome = "rejected"
	// Retry is a refusal of this message for now.
	Retry Outcome = "retry"
	// NotTaken is a fault of the channel, such as an outage, throttling or bad credentials.
	NotTaken Outcome = "not_taken"
	// Refused is a refusal of the whole call for something in it.
	Refused Outcome = "refused"
	// Unapproved is a refusal of the call's template or signature. The channel works for others. With a
	// RetryAfter it is a refusal only for now.
	Unapproved Outcome = "unapproved"
	Unknown    Outcome = "unknown"
	// Absent is a Finder's word, with authority, that the message was not taken and never will be.
	Absent Outcome = "absent"
	// Reached is a Checker's word that the host takes connections, and that nothing more was tried.
	Reached Outcome = "reached"
)

// NumberFault is what a provider has learnt of a number itself.
type NumberFault string

// The faults of a number.
const (
	OptedOut NumberFault = "opted_out"
	// Dead is a number that does not exist or is out of service. Carriers also say so of one that is in arrears or being ported.
	Dead NumberFault = "dead"
)

// Result is a message's outcome, and the provider's code for it. The code is shown and logged, so it is never free text
// that could hold a number or a secret.
type Result struct {
	Outcome Outcome
	Code    string
	Fault   NumberFault
	// References are the provider's own IDs for a message that it took, one for each receipt to come. Give them only if
	// its receipts cannot name the message by ID or Label.
	References []string
}

// Answer has one result for each message of a call, in order.
type Answer struct {
	Results []Result
	// RetryAfter is how long the provider asked to be left alone.
	RetryAfter time.Duration
	// Busy is set if the call was NotTaken only because the provider is taking others as fast as it will.
	Busy bool
	// CallbackRefused is set if the provider says that it cannot reach the callback URL.
	CallbackRefused bool
}

// All is the answer that gives every message of a call the same result.
func All(messages []Message, outcome Outcome, code string) Answer {
	results := make([]Result, len(messages))
	for i := range results {
		results[i] = Result{Outcome: outcome, Code: code}
	}
	return Answer{Results: results}
}

// LongestCode is how much of a provider's code is kept.
const LongestCode = 64

// Clip makes a provider's text fit a column of so many characters.
func Clip(text string, characters int) string {
	text = strings.ToValidUTF8(text, "?")
	if utf8.RuneCountInString(text) <= characters {
		return text
	}
	return string([]rune(text)[:characters])
}
