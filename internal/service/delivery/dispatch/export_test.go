package dispatch

import "time"

// The tests are outside the package, since deliverytest imports it.
const (
	BadCalls             = badCalls
	MessagesPerBatch     = messagesPerBatch
	BatchesPerMerchant   = batchesPerMerchant
	BatchesPerRound      = batchesPerRound
	CampaignPostponement = campaignPostponement
	MaxFaultPause        = maxFaultPause
	MaxRetryAfter        = maxRetryAfter
	MaxLosses            = maxLosses
	PollInterval         = pollInterval
	ReceiptOverdueAfter  = receiptOverdueAfter
	MaxReceiptAge        = maxReceiptAge
	ReceiptsPerPoll      = receiptsPerPoll
	RecentCalls          = recentCalls
	MessagesPerRound     = messagesPerRound
	SlowPause            = slowPause
)

func (d *Dispatcher) IdleFor() time.Duration { return d.scheduler.idleFor(d.Ledger.Now()) }
