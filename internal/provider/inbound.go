package provider

import (
	"context"
	"net/http"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// What a Listener answers to a callback that it cannot believe, or cannot read.
var (
	ErrForged    = problem.Define(problem.Forbidden, "forged_callback", "the signature is missing or wrong", "签名缺失或不正确")
	ErrMalformed = problem.Define(problem.Invalid, "invalid_callback", "the callback cannot be read: %s", "无法解析回调内容：%s")
)

// Inbound is what a provider reports by itself.
type Inbound struct {
	Receipts []Receipt
	Replies  []Reply
}

// Receipt says whether a message reached the handset. One that is not final is no Receipt.
type Receipt struct {
	// It names its message by ID, by a Label in ID together with To, or by one of its References.
	// To may be masked. An opt-out has it wherever the provider tells it, since its recipient may have been erased.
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
	// OrFrom is another reading of the sender, if the provider writes two countries' numbers alike.
	OrFrom string
	// Reference is the provider's ID for it, if there is one. A reply that comes again under it is kept once. With none,
	// only its words and its time can show a repeat.
	Reference string
	// SentAt is by the provider's clock, or zero. Only a ReplyFinder need give it.
	SentAt time.Time
	// OptOut is set if the provider takes it as one, whatever its words.
	OptOut bool
}

// Posted is a request to a channel's callback URL.
type Posted struct {
	// URL is the public one, with the request's query.
	URL    string
	Header http.Header
	Body   []byte
}

// Listener can read what a provider posts to a channel's callback URL.
type Listener interface {
	// ReadCallback returns every item that it can read, also beside ErrMalformed. With ErrForged it returns none.
	ReadCallback(posted Posted) (Inbound, error)
	// Acknowledgement is the answer that the provider expects once its callback is stored.
	Acknowledgement() (contentType, body string)
}

// Link is a sender that gets its news by itself: over the connection that it sends on, unless it is a Puller.
type Link interface {
	// Run connects, and connects again, until ctx ends. It then logs out and returns. Only while it runs can Send work.
	Run(ctx context.Context, inbox Inbox)
}

// Connection is a Link that logs in.
type Connection interface {
	// Fault is the code of why it is not logged in, or "".
	Fault() string
}

// Inbox takes what comes over a Link.
type Inbox interface {
	// Store commits news. The link acknowledges it to the provider only if that succeeds.
	Store(ctx context.Context, inbound Inbound) error
	// Malformed counts something that could not be read.
	Malformed(ctx context.Context)
	// Pull calls fetch, commits what it brings, and only then has that deleted. The Code that it returns is that of the
	// first step to fail.
	Pull(ctx context.Context, from Source, fetch func(context.Context) Haul) Haul
}

// Question asks about one message.
type Question struct {
	ID, To, Label string
	// References are those that its call was answered with, if it was.
	References []string
	// SentAt is when its attempt was marked, just before the call.
	SentAt time.Time
	// Text and Values are set if the sender FindsByText and there are no References.
	Text   string
	Values []string
	// Others are the calls that a provider's list could confuse with this one: the message's earlier attempts and, with
	// Text, those of other messages to the number around that time.
	Others []Attempt
}

// Attempt is what is recorded of one call to a number. Its outcome is Unknown while it is in flight.
type Attempt struct {
	At time.Time
	Result
	// Text is set if that of its Question is.
	Text string
}

// Nearby is how far in time from a message its Question's Others reach.
const Nearby = 15 * time.Minute

// Finding is a provider's word on a message.
type Finding struct {
	// Outcome is Accepted or Absent.
	Outcome Outcome
	// Receipt is set if it is also known whether the message arrived. It need not name the message.
	Receipt *Receipt
	// References are those of Result, which a lost answer would have given.
	References []string
}

// Finder can ask a provider about messages whose fate is unknown.
type Finder interface {
	// Find maps the ID of a question to its answer, and leaves out those that it cannot be sure of or had no time for.
	// It returns what it has found also beside an error.
	Find(ctx context.Context, questions []Question) (map[string]Finding, error)
}
