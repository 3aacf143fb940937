// Package provider is what the dispatcher needs of a way to send messages. An adapter only translates: it never retries,
// follows a redirect or decides a message's state.
package provider

import (
	"context"
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"
)

// Kind is one sort of channel.
type Kind struct {
	Name string
	// Open checks a channel's configuration, and returns its sender. It makes no connection.
	Open func(config json.RawMessage) (Sender, error)
}

// Sender sends messages. It is safe for concurrent use, and may also be a Finder and a Listener.
type Sender interface {
	// Describe returns what may be shown of the configuration.
	Describe() Description
	// Send makes one call with at most BatchSize messages. It writes nothing after ctx's deadline.
	Send(ctx context.Context, messages []Message) Answer
}

// Description is the part of a configuration that is no secret.
type Description struct {
	Host      string `json:"host,omitempty" doc:"Where it sends."`
	BatchSize int    `json:"batch_size" doc:"The most messages in one call."`
	// Destination changes when calls or lookups may reach another provider or account. It is never shown.
	Destination string `json:"-"`
}

// Message is what goes to a provider.
type Message struct{ ID, To, Text string }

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
	Unknown Outcome = "unknown"
	// Absent is a Finder's word, with authority, that the message was not taken and never will be.
	Absent Outcome = "absent"
)

// Result is a message's outcome, and the provider's code for it.
type Result struct {
	Outcome Outcome
	Code    string
}

// Answer has one result for each message of a call, in order.
type Answer struct {
	Results []Result
	// RetryAfter is how long the provider asked to be left alone.
	RetryAfter time.Duration
}

// All is the answer that gives every message of a call the same result.
func All(messages []Message, outcome Outcome, code string) Answer {
	results := make([]Result, len(messages))
	for i := range results {
		results[i] = Result{Outcome: outcome, Code: code}
	}
	return Answer{Results: results}
}

// Finder can ask a provider about messages whose fate is unknown.
type Finder interface {
	// Find maps an ID to Accepted or Absent, and leaves out the ones it cannot be sure of.
	Find(ctx context.Context, ids []string) (map[string]Outcome, error)
}

// Listener can read what a provider posts to a channel's callback URL.
type Listener interface {
	// ReadCallback returns every item that it can read, also beside an error.
	ReadCallback(body []byte) (Callback, error)
}

// Callback is news from a provider.
type Callback struct {
	Receipts []Receipt
	Replies  []Reply
}

// Receipt says whether a message reached the handset.
type Receipt struct {
	ID        string
	Delivered bool
	Code      string
}

// Reply is a recipient's answer.
type Reply struct{ From, Text string }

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
