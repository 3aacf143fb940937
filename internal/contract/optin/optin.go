// Package optin defines the values about consent to marketing that the customer and delivery services exchange. The
// customer service stores what customers have agreed to, and the delivery service stores the blacklist.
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
	// Status does not reflect the blacklist. A status with a higher Revision replaces it, so updates may arrive in any
	// order.
	Status   Status
	Revision ident.ID
	// OptOut puts the number on the blacklist.
	OptOut bool
	// Erased is set if the customer was erased and had refused, so that the refusal is kept.
	Erased *ErasedRefusal
	// Restored is the ID of an erased customer whose refusal has passed to the number's new customer.
	Restored ident.ID
}

// UpdateResult is the delivery service's answer to some updates.
type UpdateResult struct {
	OptOuts []OptOut
	// Refusals are the erased customers' refusals for numbers that belong to a customer again.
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

// Time returns when the person refused. Only a later consent overrides the refusal.
func (r ErasedRefusal) Time() time.Time {
	if r.At.IsZero() {
		return r.RecordedAt
	}
	return r.At
}

// OptOut is a number's blacklist entry. An entry that only marks a number as out of service is not an opt-out.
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
	// Implied is set if a file gave a source or a time, but no explicit consent.
	Implied bool `json:"-"`
}

// TimeOrNil returns nil for the zero time.
func TimeOrNil(at time.Time) *time.Time {
	if at.IsZero() {
		return nil
	}
	return &at
}
