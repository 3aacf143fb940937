package sms

import "slices"

// FilingState is how far one carrier has got with a signature.
type FilingState string

// The states of a filing.
const (
	FilingUnknown FilingState = "unknown"
	FilingMissing FilingState = "not_filed"
	FilingPending FilingState = "pending"
	FilingFailed  FilingState = "failed"
	// FilingLapsed follows six months in which nothing was sent.
	FilingLapsed FilingState = "lapsed"
	// FilingUnproven has passed, but too little has been sent to show that it works.
	FilingUnproven FilingState = "unproven"
	FilingGood     FilingState = "filed"
)

// CarrierFiling is how a signature stands with one mainland carrier.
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

// Filing is how a signature stands with each carrier, whatever its provider has approved. It is empty where the
// provider never tells.
type Filing []CarrierFiling

// UnknownFiling is a filing that could not be had, with the code of why.
func UnknownFiling(code string) Filing {
	return Filing{{"mobile", FilingUnknown, code}, {"unicom", FilingUnknown, code}, {"telecom", FilingUnknown, code}}
}

// Blocked reports whether any carrier blocks the signature.
func (f Filing) Blocked() bool { return slices.ContainsFunc(f, CarrierFiling.Blocks) }

// MayBeBlocked reports whether any carrier blocks the signature, or may.
func (f Filing) MayBeBlocked() bool {
	return slices.ContainsFunc(f, func(c CarrierFiling) bool { return c.Blocks() || c.State == FilingUnknown })
}
