package policy

import (
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
)

// Lane is a batch's priority: a lower one is always served first.
type Lane int64

// The lanes.
const (
	CodeLane Lane = iota
	NoticeLane
	BulkLane
)

// BatchKind says what a batch is for. It is stored.
type BatchKind string

// The kinds of batch.
const (
	// CampaignBatch is one launch of a campaign. Its source is the campaign.
	CampaignBatch BatchKind = "campaign"
	// SingleBatch is one day's single messages from one version of a template. Its source is the template.
	SingleBatch BatchKind = "single"
	// TestBatch is one test send to the staff's own phones. Its source is the template.
	TestBatch BatchKind = "test"
	// StaffBatch is one day's notes to staff through the same channels.
	StaffBatch BatchKind = "staff"
	// EventBatch is one day's events for one webhook, apart from the bulk ones. Its source is the webhook's channel.
	EventBatch BatchKind = "event"
	// BulkEventBatch is like EventBatch, for the events that come by the thousand and would hold up the others.
	BulkEventBatch BatchKind = "bulk_event"
)

// Traits is how the batches of one kind are stored, checked and sent.
type Traits struct {
	// Lane is the batch's lane, unless LaneByTemplate leaves that to the kind of its template.
	Lane           Lane
	LaneByTemplate bool
	// Notification is set if the messages are not SMS. They have no template, cost nothing, and try the batch's
	// channels in order.
	Notification bool
	// Staged is set if the batch is filled before it opens. Its seqs count from 1, it writes to a recipient once, and
	// its messages share a label, a trace and an expiry. Other batches take messages at any time, and their seqs are
	// time-ordered IDs.
	Staged bool
	// Ticketed lets package ticket distribute the batch among nodes.
	Ticketed bool
	// Outcome is the webhook event for a message's outcome, if there is one.
	Outcome messaging.Event
	// Checks is the checks that the batch meets, beyond those that all do.
	Checks Checks
}

// Checks is a set of checks that only some kinds of batch meet. Most also depend on the template: no code waits for the
// send window, for example.
type Checks uint

// The checks that depend on a batch's kind.
const (
	// CheckOptOuts honours the blacklist, refusals and unclear replies.
	CheckOptOuts Checks = 1 << iota
	// CheckConsent requires a recorded consent, if the merchant asks for that.
	CheckConsent
	CheckWindow
	CheckCaps
	CheckQuota
	CheckOperatorHold
	// CheckLostReplies waits while a channel's lost replies are being recovered.
	CheckLostReplies

	// customerChecks is what every SMS to a customer meets.
	customerChecks = CheckOptOuts | CheckConsent | CheckWindow | CheckCaps | CheckQuota | CheckLostReplies
)

var traits = map[BatchKind]Traits{
	CampaignBatch:  {Lane: BulkLane, Staged: true, Ticketed: true, Outcome: messaging.CampaignOutcome, Checks: customerChecks | CheckOperatorHold},
	SingleBatch:    {LaneByTemplate: true, Outcome: messaging.MessageOutcome, Checks: customerChecks},
	TestBatch:      {Lane: NoticeLane, Outcome: messaging.MessageOutcome, Checks: CheckOptOuts | CheckQuota | CheckOperatorHold},
	StaffBatch:     {Lane: NoticeLane, Notification: true},
	EventBatch:     {Lane: NoticeLane, Notification: true},
	BulkEventBatch: {Lane: BulkLane, Notification: true},
}

var templateLanes = map[sms.Kind]Lane{sms.Code: CodeLane, sms.Notice: NoticeLane, sms.Marketing: BulkLane}

// Traits returns the kind's row of the table.
func (k BatchKind) Traits() Traits { return traits[k] }

// Meets reports whether batches of the kind meet a check.
func (k BatchKind) Meets(check Checks) bool { return traits[k].Checks&check != 0 }

// Lane returns the lane of a batch of the kind, given the kind of its template.
func (k BatchKind) Lane(template sms.Kind) Lane {
	if traits[k].LaneByTemplate {
		return templateLanes[template]
	}
	return traits[k].Lane
}

// KindsWith returns the kinds whose traits match, in order.
func KindsWith(match func(Traits) bool) []BatchKind {
	var kinds []BatchKind
	for kind, row := range traits {
		if match(row) {
			kinds = append(kinds, kind)
		}
	}
	slices.Sort(kinds)
	return kinds
}
