// Package session manages the connection of an SMPP or CMPP channel: bind, window, keep-alive, reconnection and unbind.
// It uses SMPP's terms. CMPP's connect, active test and terminate are its bind, enquire_link and unbind.
//
// It repeats only a submit that was certainly not taken, and acknowledges what the provider delivers only once that is
// stored. So a crash leaves the outcome of some submits unknown, and loses no receipt or reply.
//
// A sender outlives its connections, each of which is a conn. A transfer submits the parts of one message, and the
// pacer decides when a message may begin and when its next part may go.
package session

import "github.com/hongyan-sms/hongyan/internal/provider"

// Protocol is what differs between SMPP and CMPP. It does no I/O, and is safe for concurrent use.
type Protocol interface {
	Dialect() Dialect
	// BindRequests returns the binds to try in turn. There are several where providers differ on how credentials are
	// written.
	BindRequests() []PDU
	// ParseBindResponse returns the code of a refused bind, or "".
	ParseBindResponse(response PDU) string
	// EncodeSubmits returns a PDU for each part of a message. The parts of a long message share the reference.
	EncodeSubmits(message provider.Message, reference byte) []PDU
	// ParseSubmitResponse returns the result of one part.
	ParseSubmitResponse(response PDU) provider.Result
	// ParseDeliver reads a receipt or a reply.
	ParseDeliver(request PDU) (delivery Delivery, readable bool)
	// Respond returns the response to a provider's request, and whether one is to be sent.
	Respond(request PDU, ack Ack) (response PDU, due bool)
}

// Dialect is a protocol's header, and the commands that a session must tell apart.
type Dialect struct {
	HasStatus                    bool
	Deliver, EnquireLink, Unbind uint32
}

// Ack says how a provider's request was handled.
type Ack int

// The ways to acknowledge a request.
const (
	AckOK Ack = iota
	// AckRetry asks for the request again, because it could not be stored.
	AckRetry
	AckMalformed
	AckUnsupported
)

// Delivery is a receipt, a reply or a segment of a reply. It is empty if there is nothing to store, as with a state
// that is not final.
type Delivery struct {
	Receipt *provider.Receipt
	Segment *Segment
}

// The codes that both protocols use.
const (
	BadCredentials = "bad_credentials"
	Throttled      = "throttled"
	// Unbound, as the code of a submit, makes the session bind again.
	Unbound = "logged_out"

	codeLost    = "connection_lost"
	codeStopped = "not_connected"
	codeTimeout = "timeout"
	codeFull    = "window_full"
	codeTooSlow = "timeout_too_short"
)
