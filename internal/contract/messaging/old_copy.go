package messaging

import (
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// OldCopy is why a batch waits whose data may be an old copy, and so may have been sent already.
const OldCopy Reason = "old_copy"

// The causes of an OldCopyHold.
const (
	Copied  = "copy"
	Silent  = "silence"
	Overdue = "overdue"
)

// MaxSilence is how long no node may have served the ledger before it could be a machine's snapshot.
const MaxSilence = time.Hour

// MaxUpgradeDelay is how late an upgrade may make a campaign, before the data could be a copy from before that upgrade.
const MaxUpgradeDelay = 15 * time.Minute

// Traces is what data from a release that kept no heartbeat shows of its last use. Any of the times may be zero.
type Traces struct {
	// UsedAt is the scheduler's last beat, and DueAt the time of the first campaign that it had yet to start.
	UsedAt, DueAt time.Time
	// BornAt is when the ledger's file was made. Only a copy is younger than its last use.
	BornAt time.Time
}

// OldCopyHold keeps unfinished and scheduled work for a person to decide on. The zero value holds nothing.
type OldCopyHold struct {
	// Before is an ID made as the hold began. Work with a later one is new, and goes on.
	Before            ident.ID
	Cause             string
	Since, LastUsedAt time.Time
}

// HeldWork is something that an OldCopyHold keeps.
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
