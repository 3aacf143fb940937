// Package provider defines what the dispatcher needs from a way of sending messages. Each package below it is an
// adapter for one provider or protocol. An adapter only translates: it never repeats a call that may have been
// accepted, follows a redirect or decides a message's state.
package provider

import (
	"context"
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
)

// Sender sends messages. It is safe for concurrent use. It may also be a Checker, Finder, CallbackReader, Receiver,
// Puller or Templater.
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
	// OtherHosts are the hosts, other than Host, that are sent the channel's credentials.
	OtherHosts string `json:"-"`
	// OnPrivateNetwork is set if the provider is on a private network, and so may reach a private callback URL.
	OnPrivateNetwork bool `json:"-"`
	// Signature is the signature that the provider adds to every message, if any. The channel can carry no text with
	// another.
	Signature string `json:"-"`
	// SameValues is set if the messages of one call must have the same values.
	SameValues bool `json:"-"`
	// RateLimit, a number a second, and InFlightLimit are the provider's own limits, or 0. They apply whatever the
	// channel sets. A sender that is being throttled may change RateLimit at any moment.
	RateLimit     float64 `json:"-"`
	InFlightLimit int     `json:"-"`
	// CountsParts is set if each part of a long message is a submit of its own, and so counts against a rate.
	CountsParts bool `json:"-"`
	// MaxTextBytes limits the Text of a message to staff, unless it is 0. A longer text is split over several calls.
	MaxTextBytes int `json:"-"`
	// Idempotent is set if the other side drops a repeated ID, so that a message with an unknown outcome may be sent
	// again.
	Idempotent bool `json:"-"`
	// FindsReceipts is set if Find can tell whether an accepted message was delivered.
	FindsReceipts bool `json:"-"`
	// AsksNoReceipts is set if the sender requests no receipts, although it reads callbacks.
	AsksNoReceipts bool `json:"-"`
	// FindsByText is set if the provider's list has no label, so that Find must match a message by its time and text.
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

	// Label, Approved and Values are set for a Templater. The messages of a call share Label and Approved, and are all
	// mainland or all abroad. Label and To together identify a message.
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
	// Rejected is a permanent refusal of this message.
	Rejected Outcome = "rejected"
	// Retry is a temporary refusal of this message.
	Retry Outcome = "retry"
	// NotTaken is a fault of the channel, such as an outage, throttling or bad credentials.
	NotTaken Outcome = "not_taken"
	// Refused is a refusal of the whole call for something in it.
	Refused Outcome = "refused"
	// Unapproved is a refusal of the call's template or signature. The channel works for other templates. With a
	// RetryAfter the refusal is temporary.
	Unapproved Outcome = "unapproved"
	Unknown    Outcome = "unknown"
	// Absent is a Finder's definite result that the message was not taken and never will be.
	Absent Outcome = "absent"
	// Reached is a Checker's result that the host accepts connections, and that nothing more was tried.
	Reached Outcome = "reached"
)

// NumberFault is what a provider has learnt of a number itself.
type NumberFault string

// The faults of a number.
const (
	OptedOut NumberFault = "opted_out"
	// Dead is a number that does not exist or is out of service. Carriers also report it of a number that has unpaid
	// bills or is being ported.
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
	// RetryAfter is how long the provider asked the caller to wait.
	RetryAfter time.Duration
	// Busy is set if the call was NotTaken only because the provider is accepting other calls at its maximum rate.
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

// MaxCodeLength is how many characters of a provider's code are stored.
const MaxCodeLength = 64

// Truncate makes a provider's text valid UTF-8, and cuts it to a number of characters.
func Truncate(text string, characters int) string {
	text = strings.ToValidUTF8(text, "?")
	if utf8.RuneCountInString(text) <= characters {
		return text
	}
	return string([]rune(text)[:characters])
}
