// Package optin is the vocabulary of consent to marketing, and the plain values that the customer and delivery services
// exchange about it. The first keeps what customers have agreed to, and the second the blacklist.
package optin

import (
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Status is whether a person has agreed to marketing.
type Status string

// The statuses.
const (
	Unrecorded Status = "unrecorded"
	Given      Status = "given"
	Refused    Status = "refused"
)

// Update is what the customer service knows of a number.
type Update struct {
	Phone phone.Number
	// Customer is whether the number is a customer's.
	Customer bool
	// Status leaves the blacklist aside. One with a higher Revision replaces it, so updates may arrive in any order.
	Status   Status
	Revision ident.ID
	// OptOut puts the number on the blacklist.
	OptOut bool
	// Erased is a refusal to keep.
	Erased *ErasedRefusal
	// Restored names an erased customer whose refusal the number's new customer has been given.
	Restored ident.ID
}

// Kept is what the delivery service answers about some numbers.
type Kept struct {
	OptOuts []OptOut
	// Refusals are those of numbers that are customers' again.
	Refusals []ErasedRefusal
}

// FromErased is the source of what was kept when a customer was erased.
const FromErased = "erased"

// ErasedRefusal is what outlives a customer who had refused. It is stored under a keyed hash of the number.
type ErasedRefusal struct {
	Phone    phone.Number
	Customer ident.ID
	// At is zero if no time was supplied.
	At, RecordedAt time.Time
}

// Time is the moment that a yes must follow.
func (r ErasedRefusal) Time() time.Time {
	if r.At.IsZero() {
		return r.RecordedAt
	}
	return r.At
}

// OptOut is a number's blacklist entry, unless that only says that the number is out of service.
type OptOut struct {
	Phone  phone.Number
	Source string
	// At is zero if an erasure has removed it.
	At time.Time
}

// Kind is what an entry of a customer's history is about.
type Kind string

// The kinds.
const (
	Stated   Kind = "consent"
	OptedOut Kind = "opt_out"
	Lifted   Kind = "opt_out_lifted"
)

// ConsentEntry is one change in a customer's history.
type ConsentEntry struct {
	ID         ident.ID   `json:"-"`
	Kind       Kind       `json:"kind" enum:"consent,opt_out,opt_out_lifted" doc:"consent is a yes or a no that was supplied. The others follow the blacklist."`
	Status     Status     `json:"status" enum:"given,refused,unrecorded"`
	Source     string     `json:"source" doc:"As it was supplied, or else empty. For an opt-out, the source of its blacklist entry."`
	At         *time.Time `json:"at" doc:"Null if no time was supplied."`
	RecordedAt time.Time  `json:"recorded_at"`
	// Implied is set if a file gave a source or a time, and no yes.
	Implied bool `json:"-"`
}

// Known returns nil for no time.
func Known(at time.Time) *time.Time {
	if at.IsZero() {
		return nil
	}
	return &at
}
