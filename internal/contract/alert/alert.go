// Package alert defines how a service reports its current faults. The ops service polls each service's watches. It
// raises an alert for a new condition, and resolves the alert once the condition is not reported any more.
package alert

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// Kind is what an alert is about.
type Kind string

// The kinds.
const (
	SchedulerSilent    Kind = "scheduler_silent"
	JobFailed          Kind = "job_failed"
	JobLate            Kind = "job_late"
	ScanMissed         Kind = "scan_missed"
	PushesFailing      Kind = "pushes_failing"
	CompensationQueue  Kind = "compensation_queue"
	StaleReceivables   Kind = "stale_receivables"
	CampaignStalled    Kind = "campaign_stalled"
	CampaignLate       Kind = "campaign_late"
	BreakerOpen        Kind = "breaker_open"
	DeadLetters        Kind = "dead_letters"
	RateLimiting       Kind = "rate_limiting"
	LoggedErrors       Kind = "logged_errors"
	NoReceipts         Kind = "no_receipts"
	LookupsFailing     Kind = "lookups_failing"
	RepliesUnclear     Kind = "replies_unclear"
	OptOutsDistrusted  Kind = "opt_outs_doubted"
	RepliesNotReceived Kind = "replies_unheard"
	PullFailing        Kind = "pull_failing"
	ApprovalWithdrawn  Kind = "approval_withdrawn"
	CarrierBlocks      Kind = "carrier_blocks"
	SyncFailing        Kind = "sync_failing"
	TemplateKind       Kind = "template_kind"
	LowBalance         Kind = "low_balance"
	LowDisk            Kind = "low_disk"
	BackEndDown        Kind = "back_end_down"
	DeadWork           Kind = "dead_work"
	ServiceMissing     Kind = "service_missing"
	NodeSilent         Kind = "node_silent"
	RegistryDown       Kind = "registry_down"
	SettingsRefused    Kind = "settings_refused"
	NoBackup           Kind = "no_backup"
	WorkHeld           Kind = "work_held"
)

// Kinds is every kind.
var Kinds = []Kind{
	SchedulerSilent, JobFailed, JobLate, ScanMissed, PushesFailing, CompensationQueue, StaleReceivables, CampaignStalled, LookupsFailing,
	CampaignLate, BreakerOpen, DeadLetters, RateLimiting, LoggedErrors, NoReceipts, RepliesUnclear, LowBalance, LowDisk, BackEndDown, DeadWork,
	ServiceMissing, NodeSilent, RegistryDown, SettingsRefused, NoBackup, WorkHeld, RepliesNotReceived, PullFailing,
	ApprovalWithdrawn, CarrierBlocks, SyncFailing, TemplateKind, OptOutsDistrusted,
}

// Recipient stands in the ledger for the recipient of an alert's notifications.
const Recipient = "(alerts)"

// Severity is how soon somebody should look.
type Severity string

// The severities.
const (
	Warning  Severity = "warning"
	Critical Severity = "critical"
)

// Above reports whether s is more severe than other. Both severities are above the empty one.
func (s Severity) Above(other Severity) bool { return s != other && (s == Critical || other == "") }

// Condition is one fault. Merchant, Kind and Subject together identify it from one round to the next.
type Condition struct {
	// Merchant is 0 for what concerns the operator.
	Merchant ident.Merchant
	Kind     Kind
	// Subject distinguishes conditions of one kind, for example by a channel's ID. It has at most 100 characters.
	Subject  string
	Severity Severity
	// Text says what is wrong and what to do, in both languages.
	Text *problem.Problem
	// RaiseAfter is how long the condition must be reported, without a break, before an alert is raised.
	RaiseAfter time.Duration
}

// Watch returns the current conditions of one part of the platform, for all merchants.
type Watch func(ctx context.Context) ([]Condition, error)

// DefineText declares the text of a condition. Both formats take the same arguments.
func DefineText(english, chinese string) *problem.Definition {
	return problem.Define("", "", english, chinese)
}
