package messaging

import (
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// PreflightRequest is a launch that is only being considered.
type PreflightRequest struct {
	Terms
	// SendAt is zero, or past, for now.
	SendAt time.Time
}

// Forecast is what would become of some recipients of a Prospect.
type Forecast struct {
	Quote      Quote
	WaitingFor Reason
	Filings    []ChannelFiling
	Unheard    []UnheardChannel
	// Results has one for each recipient, in order.
	Results []PreflightResult
	// Cost is what they would cost on their best channels, and Reserve what the launch would take from the Balance.
	Cost, Reserve, Balance money.Amount
}

// ChannelFiling is how a campaign's signature stands with the mainland's carriers on one channel.
type ChannelFiling struct {
	ChannelID   ident.ID   `json:"channel_id"`
	ChannelName string     `json:"channel_name"`
	Blocked     bool       `json:"blocked" doc:"Whether a carrier blocks the signature. If none does, the filing is unknown."`
	Carriers    sms.Filing `json:"carriers" nullable:"false"`
}

// UnheardChannel would carry marketing, and not hear the opt-outs.
type UnheardChannel struct {
	ChannelID   ident.ID `json:"channel_id"`
	ChannelName string   `json:"channel_name"`
	Cause       string   `json:"cause" enum:"deaf,pull_failing,recheck" doc:"It has no way to hear replies; pulling them fails; or marketing waits while lost ones are asked for again."`
}

// PreflightResult is why a recipient would be left out, or else the parts that they would be sent.
type PreflightResult struct {
	Reason Reason
	Parts  int64
	// Unrecorded is set if the text is a promotion, and nothing shows that they agreed to those.
	Unrecorded bool
	// Unwilling is set if they have refused promotions.
	Unwilling bool
}
