package dispatch

import "time"

// The tests are outside the package, since deliverytest imports it.
const (
	BadCalls           = badCalls
	BatchQuantum       = batchQuantum
	BatchesPerMerchant = batchesPerMerchant
	BatchesPerRound    = batchesPerRound
	CampaignStepsAside = campaignStepsAside
	LongestFaultPause  = longestFaultPause
	LongestRetryAfter  = longestRetryAfter
	MostLosses         = mostLosses
	PollEvery          = pollEvery
	ReceiptOverdue     = receiptOverdue
	ReceiptPatience    = receiptPatience
	ReceiptsPerPoll    = receiptsPerPoll
	RecentCalls        = recentCalls
	RoundBudget        = roundBudget
	SlowPause          = slowPause
)

func (d *Dispatcher) IdleFor() time.Duration { return d.turns.idleFor(d.Ledger.Now()) }
