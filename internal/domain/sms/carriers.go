package sms

import "slices"

// FilingState is the state of a signature's registration with one carrier.
type FilingState string

// The states of a filing.
const (
	FilingUnknown FilingState = "unknown"
	FilingMissing FilingState = "not_filed"
	FilingPending FilingState = "pending"
	FilingFailed  FilingState = "failed"
	// FilingLapsed means that the filing expired after six months without traffic.
	FilingLapsed FilingState = "lapsed"
	// FilingUnproven means that the filing was approved, but too little has been sent to show that it works.
	FilingUnproven FilingState = "unproven"
	FilingGood     FilingState = "filed"
)

// CarrierFiling is a signature's registration with one mainland carrier.
type CarrierFiling struct {
	Carrier string      `json:"carrier" enum:"mobile,unicom,telecom"`
	State   FilingState `json:"state" enum:"filed,unproven,pending,not_filed,failed,lapsed,unknown" doc:"The carrier blocks the signature while this is pending, not_filed, failed or lapsed."`
	Reason  string      `json:"reason,omitempty" doc:"The carrier's words, or the code of why the state is unknown."`
}

// NeedsAction reports whether the carrier will block the signature until somebody acts.
func (c CarrierFiling) NeedsAction() bool {
	return c.State == FilingMissing || c.State == FilingFailed || c.State == FilingLapsed
}

// Blocks reports whether the carrier is known not to carry the signature.
func (c CarrierFiling) Blocks() bool { return c.NeedsAction() || c.State == FilingPending }

// Filing is a signature's registration with each carrier, which is separate from the provider's approval. It is empty
// if the provider does not report registrations.
type Filing []CarrierFiling

// UnknownFiling returns a filing that is unknown for every carrier, with code as the reason.
func UnknownFiling(code string) Filing {
	return Filing{{"mobile", FilingUnknown, code}, {"unicom", FilingUnknown, code}, {"telecom", FilingUnknown, code}}
}

// Blocked reports whether any carrier blocks the signature.
func (f Filing) Blocked() bool { return slices.ContainsFunc(f, CarrierFiling.Blocks) }

// MayBeBlocked reports whether any carrier blocks the signature, or may.
func (f Filing) MayBeBlocked() bool {
	return slices.ContainsFunc(f, func(c CarrierFiling) bool { return c.Blocks() || c.State == FilingUnknown })
}
