package provider

import (
	"context"
	"net/http"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// The errors of a callback whose signature is wrong, or whose body cannot be parsed.
var (
	ErrBadSignature = problem.Define(problem.Forbidden, "forged_callback", "the signature is missing or wrong", "签名缺失或不正确")
	ErrMalformed    = problem.Define(problem.Invalid, "invalid_callback", "the callback cannot be read: %s", "无法解析回调内容：%s")
)

// Inbound is the receipts and replies that come from a provider.
type Inbound struct {
	Receipts []Receipt
	Replies  []Reply
}

// Receipt is a final report on whether a message reached the handset.
type Receipt struct {
	// A receipt identifies its message by ID, by a Label in ID together with To, or by one of the message's References.
	// To may be masked. An opt-out has To whenever the provider gives it, since the recipient may have been erased.
	ID, To, Reference string
	Delivered         bool
	Code              string
	Fault             NumberFault
	// MayEcho is set if Code can also refuse a whole call, which the provider may then report for each of its numbers.
	MayEcho bool
}

// Reply is a recipient's answer.
type Reply struct {
	// From may be masked.
	From, Text string
	// OrFrom is a second reading of the sender's number, if the provider writes two countries' numbers alike.
	OrFrom string
	// Reference is the provider's ID for the reply, if there is one, by which a repeat is stored once. Without it, a
	// repeat can be recognised only by its text and time.
	Reference string
	// SentAt is by the provider's clock, or zero. Only a ReplyFinder need give it.
	SentAt time.Time
	// OptOut is set if the provider treats the reply as an opt-out, whatever its text.
	OptOut bool
}

// CallbackRequest is a request to a channel's callback URL.
type CallbackRequest struct {
	// URL is the public callback URL, with the request's query.
	URL    string
	Header http.Header
	Body   []byte
}

// CallbackReader parses what a provider posts to a channel's callback URL.
type CallbackReader interface {
	// ReadCallback returns every item that it can parse, even with ErrMalformed. With ErrBadSignature it returns none.
	ReadCallback(request CallbackRequest) (Inbound, error)
	// Acknowledgement is the answer that the provider expects once its callback is stored.
	Acknowledgement() (contentType, body string)
}

// Receiver is a sender that receives its own receipts and replies: over the connection that it sends on, unless it is a
// Puller.
type Receiver interface {
	// Run connects, and reconnects, until ctx ends. It then logs out and returns. Send works only while Run is running.
	Run(ctx context.Context, inbox Inbox)
}

// Connection is a Receiver that logs in.
type Connection interface {
	// FailureCode says why the connection is not logged in, or is "".
	FailureCode() string
}

// Inbox stores what a Receiver receives.
type Inbox interface {
	// Store commits receipts and replies. The receiver acknowledges them to the provider only if that succeeds.
	Store(ctx context.Context, inbound Inbound) error
	// CountMalformed counts an item that could not be parsed.
	CountMalformed(ctx context.Context)
	// Pull calls fetch, commits the items, and only then deletes them at the provider. The result's Code is that of the
	// first step to fail.
	Pull(ctx context.Context, from Source, fetch func(context.Context) PullResult) PullResult
}

// Lookup asks a provider about one message.
type Lookup struct {
	ID, To, Label string
	// References are the provider's IDs for the message, if its call was answered.
	References []string
	// SentAt is when its attempt was marked, just before the call.
	SentAt time.Time
	// Text and Values are set if the sender FindsByText and there are no References.
	Text   string
	Values []string
	// OtherAttempts are the calls that a provider's list could confuse with this one: the message's earlier attempts
	// and, if Text is set, those of other messages to the number around that time.
	OtherAttempts []Attempt
}

// Attempt is what is recorded of one call to a number. Its outcome is Unknown while it is in flight.
type Attempt struct {
	At time.Time
	Result
	// Text is set if the Lookup's Text is.
	Text string
}

// LookupWindow is how long before and after a message its Lookup's OtherAttempts reach.
const LookupWindow = 15 * time.Minute

// LookupResult is what a provider knows of a message.
type LookupResult struct {
	// Outcome is Accepted or Absent.
	Outcome Outcome
	// Receipt is set if it is also known whether the message arrived. It need not name the message.
	Receipt *Receipt
	// References are the Result.References that the lost response would have given.
	References []string
}

// Finder can ask a provider about messages whose outcome is unknown.
type Finder interface {
	// Find returns the results by the ID of their lookups, and leaves out those that it cannot be sure of or had no
	// time for. With an error it still returns what it has found.
	Find(ctx context.Context, questions []Lookup) (map[string]LookupResult, error)
}
