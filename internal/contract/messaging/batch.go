package messaging

import (
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// BatchState says whether a batch's messages may be sent.
type BatchState string

// The states of a batch. Only an open batch sends. Cancelled and discarded are final.
const (
	BatchStaging   BatchState = "staging"
	BatchOpen      BatchState = "open"
	BatchPaused    BatchState = "paused"
	BatchCancelled BatchState = "cancelled"
	BatchDiscarded BatchState = "discarded"
)

// SendOptions says what a campaign sends, through which channels, and at what prices.
type SendOptions struct {
	Version  ident.ID
	Channels []ident.ID
	// Quote is the quote that a person confirmed, or nil for the current prices.
	Quote         *Quote
	Timezone      string
	ServiceNotice bool
}

// Launch describes the batch that a campaign is about to stage.
type Launch struct {
	SendOptions
	Batch     ident.ID
	Campaign  ident.ID
	ExpiresAt time.Time
	// CopyOf is the draft that a recurring job made the campaign from, or 0.
	CopyOf ident.ID
}

// Command is the whole state that a campaign wants its batch to have. A later revision replaces an earlier one, so
// commands may arrive twice or out of order.
type Command struct {
	Merchant ident.Merchant `json:"merchant"`
	Batch    ident.ID       `json:"batch"`
	Revision int64          `json:"revision"`
	State    BatchState     `json:"state"`
	Resend   Resend         `json:"resend,omitzero"`
}

// ResendGroup is a class of messages that a person may resend.
type ResendGroup string

// The groups.
const (
	FailedGroup  ResendGroup = "failed"
	CappedGroup  ResendGroup = "capped"
	UnknownGroup ResendGroup = "unknown"
)

// Resend is a request to send some groups of a batch's messages again. It is carried out once for each revision.
type Resend struct {
	Revision int64         `json:"revision"`
	To       []ResendGroup `json:"to"`
}

// Covers reports whether the request includes a message in a status.
func (r Resend) Covers(s Status) bool {
	return s.State == Failed && slices.Contains(r.To, FailedGroup) ||
		s.State == Unknown && slices.Contains(r.To, UnknownGroup) ||
		s.State == Suppressed && s.Reason == Capped && slices.Contains(r.To, CappedGroup)
}

// Report tells a campaign that its batch has finished, or has work again.
type Report struct {
	Merchant ident.Merchant `json:"merchant"`
	Campaign ident.ID       `json:"campaign"`
	// Revision is that of the last command that the batch applied. Serial orders the batch's reports.
	Revision int64 `json:"revision"`
	Serial   int64 `json:"serial"`
	Finished bool  `json:"finished"`
	Paused   bool  `json:"paused"`
}

// Progress is a batch's counts and cost so far, and why it is waiting if it is.
type Progress struct {
	Counts Counts `json:"counts"`
	// Reasons counts the messages that were not sent, or may not have been, by reason.
	Reasons         map[Reason]int64 `json:"reasons" doc:"The failed, unknown, suppressed and cancelled messages, by reason."`
	BilledParts     int64            `json:"billed_parts" doc:"The parts of the accepted and delivered messages, and of those unknown for 72 hours."`
	Cost            string           `json:"cost,omitempty" doc:"What those parts cost, if its channels have prices."`
	WaitingFor      Reason           `json:"waiting_for,omitempty" enum:"send_window,hold,old_copy,no_channel,quota,recheck" doc:"Why nothing is going out."`
	HeldUpBy        []FailingChannel `json:"held_up_by,omitempty" doc:"Set while every channel that could send it is failing or slow."`
	Sandbox         bool             `json:"sandbox" doc:"Whether it goes to a sandbox channel, which sends nothing."`
	TemplateVersion int64            `json:"template_version,omitempty" doc:"The version of the template at the launch."`
	// Staging is set until the batch has its first command. Until then no log or statistic shows its messages.
	Staging bool `json:"-"`
}

// FailingChannel is a channel whose calls fail or are slow.
type FailingChannel struct {
	ID           ident.ID  `json:"id"`
	Name         string    `json:"name"`
	FailureCode  string    `json:"failure_code"`
	FailingSince time.Time `json:"failing_since"`
}
