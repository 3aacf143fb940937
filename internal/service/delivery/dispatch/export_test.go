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
	ManyFailing          = manyFailing
	PollInterval         = pollInterval
	ReceiptOverdueAfter  = receiptOverdueAfter
	MaxReceiptAge        = maxReceiptAge
	ReceiptsPerPoll      = receiptsPerPoll
	RecentCalls          = recentCalls
	MessagesPerRound     = messagesPerRound
	SlowPause            = slowPause
)

// Awake counts the batches that would get a turn without anything changing.
func (d *Dispatcher) Awake() int {
	return len(d.readyBatches(nil, d.Ledger.Now(), time.Now()))
}
