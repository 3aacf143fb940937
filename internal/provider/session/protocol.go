// Package session holds the connection of an SMPP or CMPP channel: login, window, keep-alive, reconnection and logout.
// It repeats only a submit that was certainly not taken, and acknowledges what the provider delivers only once it is
// stored, so a crash leaves submits in doubt and loses no receipt or reply.
package session

import "github.com/hongyan-sms/hongyan/internal/provider"

// Protocol is what differs between SMPP and CMPP. It does no I/O, and is safe for concurrent use.
type Protocol interface {
	Dialect() Dialect
	// Logins has more than one frame where providers differ on how credentials are written.
	Logins() []Frame
	// LoginFault reads the answer to a login, and returns the code of a refusal or "".
	LoginFault(answer Frame) string
	// Submits returns a frame for each part of a message. The parts of a long one share the reference.
	Submits(message provider.Message, reference byte) []Frame
	// Submitted reads the answer to one part.
	Submitted(answer Frame) provider.Result
	// Delivered reads a receipt or a reply.
	Delivered(request Frame) (delivery Delivery, readable bool)
	// Answer is what a request of the provider's gets, if anything.
	Answer(request Frame, verdict Verdict) (answer Frame, due bool)
}

// Dialect is a protocol's header, and the commands that a session must tell apart.
type Dialect struct {
	HasStatus             bool
	Deliver, Ping, Logout uint32
}

// Verdict is what became of a provider's request.
type Verdict int

// The verdicts.
const (
	Done Verdict = iota
	// Later asks for it again, as it could not be stored.
	Later
	Malformed
	Unsupported
)

// Delivery is a receipt, a reply or a piece of one. It is empty if there is nothing to keep, as with a state that is
// not final.
type Delivery struct {
	Receipt *provider.Receipt
	Piece   *Piece
}

// The codes that both protocols use.
const (
	BadCredentials = "bad_credentials"
	Throttled      = "throttled"
	// LoggedOut, as the code of a submit, has the session log in again.
	LoggedOut = "logged_out"

	codeLost    = "connection_lost"
	codeStopped = "not_connected"
	codeTimeout = "timeout"
	codeFull    = "window_full"
	codeTooSlow = "timeout_too_short"
)
