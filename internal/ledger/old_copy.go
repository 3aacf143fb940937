package ledger

import (
	"time"

	"github.com/hongyan-sms/hongyan/internal/ident"
)

// OldCopy is why a batch waits whose data may be an old copy, and so may have been sent already.
const OldCopy Reason = "old_copy"

// The causes of an OldCopyHold.
const (
	Copied = "copy"
	Silent = "silence"
)

// LongestSilence is how long no node may have served the ledger before it could be a machine's snapshot.
const LongestSilence = time.Hour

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
