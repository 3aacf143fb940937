package messaging

import (
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// OldCopy is the reason why a batch waits if the data may be an old copy, in which case the batch may have been sent
// already.
const OldCopy Reason = "old_copy"

// The causes of an OldCopyHold.
const (
	// Copied means that the files are not the ones that were last served.
	Copied = "copy"
	// Silent means that no node has served the ledger for MaxSilence.
	Silent = "silence"
	// Overdue means that data which is being upgraded has a campaign that is MaxUpgradeDelay late.
	Overdue = "overdue"
)

// MaxSilence is how long the ledger may go unserved before it is suspected of being a machine's snapshot.
const MaxSilence = time.Hour

// MaxUpgradeDelay is how late a campaign may be at an upgrade before the data is suspected of being an old copy.
const MaxUpgradeDelay = 15 * time.Minute

// LastUse is the signs of last use in data from a release that kept no heartbeat. Any of the times may be zero.
type LastUse struct {
	// UsedAt is the scheduler's last heartbeat. DueAt is the time of the first campaign that it had not started.
	UsedAt, DueAt time.Time
	// FileCreatedAt is when the ledger's file was created. Only a copy is created after its last use.
	FileCreatedAt time.Time
}

// OldCopyHold stops unfinished and scheduled work until a person decides about it. The zero value means no hold.
type OldCopyHold struct {
	// Before is an ID that was generated when the hold began. Work with a later ID is new, and is not held.
	Before            ident.ID
	Cause             string
	Since, LastUsedAt time.Time
}

// HeldWork is one item that an OldCopyHold stops.
type HeldWork struct {
	Merchant ident.Merchant `json:"merchant_id"`
	Kind     string         `json:"kind" enum:"campaign,job,messages,digests" doc:"A job is a recurring campaign or a scan of receivables."`
	Name     string         `json:"name,omitempty" doc:"Of a campaign, or of a job that has one."`
	Count    int64          `json:"count,omitempty" doc:"Of messages or digests."`
}

// The kinds of HeldWork.
const (
	HeldCampaign = "campaign"
	HeldJob      = "job"
	HeldMessages = "messages"
	HeldDigests  = "digests"
)
