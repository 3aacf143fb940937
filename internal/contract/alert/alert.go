// Package alert is how a service says what is wrong with it now. The ops service asks again and again: it raises what
// is new, and resolves what is no longer said.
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
	SchedulerSilent   Kind = "scheduler_silent"
	JobFailed         Kind = "job_failed"
	JobLate           Kind = "job_late"
	ScanMissed        Kind = "scan_missed"
	PushesFailing     Kind = "pushes_failing"
	CompensationQueue Kind = "compensation_queue"
	StaleReceivables  Kind = "stale_receivables"
	CampaignStalled   Kind = "campaign_stalled"
	CampaignLate      Kind = "campaign_late"
	BreakerOpen       Kind = "breaker_open"
	DeadLetters       Kind = "dead_letters"
	RateLimiting      Kind = "rate_limiting"
	LoggedErrors      Kind = "logged_errors"
	NoReceipts        Kind = "no_receipts"
	LookupsFailing    Kind = "lookups_failing"
	RepliesUnclear    Kind = "replies_unclear"
	OptOutsDoubted    Kind = "opt_outs_doubted"
	RepliesUnheard    Kind = "replies_unheard"
	PullFailing       Kind = "pull_failing"
	ApprovalWithdrawn Kind = "approval_withdrawn"
	CarrierBlocks     Kind = "carrier_blocks"
	SyncFailing       Kind = "sync_failing"
	TemplateKind      Kind = "template_kind"
	LowBalance        Kind = "low_balance"
	LowDisk           Kind = "low_disk"
	BackEndDown       Kind = "back_end_down"
	DeadWork          Kind = "dead_work"
	ServiceMissing    Kind = "service_missing"
	NodeSilent        Kind = "node_silent"
	RegistryDown      Kind = "registry_down"
	SettingsRefused   Kind = "settings_refused"
	NoBackup          Kind = "no_backup"
	WorkHeld          Kind = "work_held"
)

// Kinds is every kind.
var Kinds = []Kind{
	SchedulerSilent, JobFailed, JobLate, ScanMissed, PushesFailing, CompensationQueue, StaleReceivables, CampaignStalled, LookupsFailing,
	CampaignLate, BreakerOpen, DeadLetters, RateLimiting, LoggedErrors, NoReceipts, RepliesUnclear, LowBalance, LowDisk, BackEndDown, DeadWork,
	ServiceMissing, NodeSilent, RegistryDown, SettingsRefused, NoBackup, WorkHeld, RepliesUnheard, PullFailing,
	ApprovalWithdrawn, CarrierBlocks, SyncFailing, TemplateKind, OptOutsDoubted,
}

// Recipient is whom the ledger shows an alert's own notes as being for.
const Recipient = "(alerts)"

// Severity is how soon somebody should look.
type Severity string

// The severities.
const (
	Warning  Severity = "warning"
	Critical Severity = "critical"
)

// Above reports whether s is the graver. Both severities are above none.
func (s Severity) Above(other Severity) bool { return s != other && (s == Critical || other == "") }

// Condition is one thing that is wrong. Merchant, Kind and Subject say whether it is the same as before.
type Condition struct {
	// Merchant is 0 for what concerns the operator.
	Merchant ident.Merchant
	Kind     Kind
	// Subject tells those of one kind apart, such as a channel's ID. It has at most 100 characters.
	Subject  string
	Severity Severity
	// Text says what is wrong and what to do, in both languages.
	Text *problem.Problem
	// Patience is how long it must be said, without a break, before it is raised.
	Patience time.Duration
}

// Watch returns all that is wrong with one part of the platform, for every merchant.
type Watch func(ctx context.Context) ([]Condition, error)

// Say declares the text of a trouble. Both formats take the same arguments.
func Say(english, chinese string) *problem.Definition {
	return problem.Define("", "", english, chinese)
}
