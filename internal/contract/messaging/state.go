// Package messaging defines a message's states and the transitions between them, and the plain values that the delivery
// service exchanges with the other services about messages and batches.
package messaging

import (
	"fmt"
	"slices"
)

// State is the stage that a message has reached. The numbers are stored. They start at 2 because SQLite stores 0 and 1
// in no bytes, and a row that keeps its size is updated in place.
type State int64

// The states.
const (
	Pending State = iota + 2
	Sending
	Accepted
	Delivered
	Undelivered
	Failed
	Unknown
	Suppressed
	Cancelled
)

// StateNames has the name of every state, in the order of the constants.
var StateNames = []string{
	"pending", "sending", "accepted", "delivered", "undelivered", "failed", "unknown", "suppressed", "cancelled",
}

func (s State) String() string {
	if s < Pending || s > Cancelled {
		return fmt.Sprintf("state %d", int64(s))
	}
	return StateNames[s-Pending]
}

// ParseState returns the state with a name, or 0 if there is none.
func ParseState(name string) State {
	if i := slices.Index(StateNames, name); i >= 0 {
		return Pending + State(i)
	}
	return 0
}

// Reason says why a message is in its state, or why a batch waits.
type Reason string

// Why a message was suppressed or cancelled.
const (
	Blacklisted       Reason = "blacklist"
	NoConsent         Reason = "no_consent"
	ReplyUnclear      Reason = "reply_unclear"
	Capped            Reason = "frequency_cap"
	MissingVariable   Reason = "missing_variable"
	TooLong           Reason = "too_long"
	Expired           Reason = "expired"
	CampaignCancelled Reason = "campaign_cancelled"
	Erased            Reason = "erased"
	Withdrawn         Reason = "withdrawn"
	NoRoute           Reason = "no_route"
	ValueRefused      Reason = "value_refused"
)

// Why a message failed.
const (
	Rejected      Reason = "rejected"
	CallRefused   Reason = "call_refused"
	RetriesUsedUp Reason = "retries_used_up"
)

// Why a message is unknown.
const (
	NoAnswer    Reason = "no_answer"
	Interrupted Reason = "interrupted"
	Restored    Reason = "restored"
	// Unresolved means that the message has been unknown for so long that it is charged.
	Unresolved Reason = "unresolved"
)

// Why a message is pending again.
const (
	RetryAsked   Reason = "retry"
	ChannelFault Reason = "channel_fault"
	CallSplit    Reason = "call_split"
	NeverArrived Reason = "never_arrived"
	Resent       Reason = "resent"
	NextChannel  Reason = "next_channel"
	NextPiece    Reason = "next_piece"
)

// Why a batch waits.
const (
	BatchClosed   Reason = "paused"
	OnHold        Reason = "hold"
	OutsideWindow Reason = "send_window"
	NoChannel     Reason = "no_channel"
	Rechecking    Reason = "recheck"
	OverQuota     Reason = "quota"
)

// transitions lists the states that may follow each state. The documentation of package ledger gives the causes.
var transitions = map[State][]State{
	Pending:  {Sending, Suppressed, Cancelled, Accepted, Delivered, Undelivered},
	Sending:  {Pending, Failed, Unknown, Accepted, Delivered, Undelivered},
	Unknown:  {Pending, Failed, Accepted, Delivered, Undelivered},
	Accepted: {Delivered, Undelivered},
	Failed:   {Pending},
}

// CanTransitionTo reports whether a message in this status may change to a state.
func (s Status) CanTransitionTo(next State) bool {
	if s.State == Suppressed { // A person may try again once the cap has room. No other suppression is ever lifted.
		return s.Reason == Capped && next == Pending
	}
	return slices.Contains(transitions[s.State], next)
}
