package messaging

import (
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// PreflightRequest describes a launch whose results are to be predicted.
type PreflightRequest struct {
	SendOptions
	// SendAt is the planned time. A zero or past time means now.
	SendAt time.Time
}

// PreflightPage predicts what a launch would do with one page of recipients.
type PreflightPage struct {
	Quote          Quote
	WaitingFor     Reason
	Filings        []ChannelFiling
	WithoutReplies []ChannelWithoutReplies
	// Results has one element for each recipient, in order.
	Results []PreflightResult
	// Cost is what the recipients would cost on their best channels. Reserve is what the launch would take from the
	// wallet, and Balance what the wallet has.
	Cost, Reserve, Balance money.Amount
}

// ChannelFiling is the filing status of a campaign's signature with the mainland's carriers, on one channel.
type ChannelFiling struct {
	ChannelID   ident.ID   `json:"channel_id"`
	ChannelName string     `json:"channel_name"`
	Blocked     bool       `json:"blocked" doc:"Whether a carrier blocks the signature. If none does, the filing is unknown."`
	Carriers    sms.Filing `json:"carriers" nullable:"false"`
}

// ChannelWithoutReplies is a channel that would send marketing, but would not receive the replies that opt out.
type ChannelWithoutReplies struct {
	ChannelID   ident.ID `json:"channel_id"`
	ChannelName string   `json:"channel_name"`
	Cause       string   `json:"cause" enum:"deaf,pull_failing,recheck" doc:"It has no way to hear replies; pulling them fails; or marketing waits while lost ones are asked for again."`
}

// PreflightResult is the reason why a recipient would be left out, or else how many parts they would be sent.
type PreflightResult struct {
	Reason Reason
	Parts  int64
	// Unrecorded is set if the text is promotional, and the recipient has neither a consent nor a refusal on record.
	Unrecorded bool
	// OptedOut is set if the recipient has opted out of promotions.
	OptedOut bool
}
