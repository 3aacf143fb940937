package messaging

// Gauges is the figures of the whole ledger that are exported as metrics, summed over all merchants.
type Gauges struct {
	// Backlog counts the pending and sending messages of open batches, by lane.
	Backlog map[string]int64
	// Unknown counts the unknown messages that have not been charged yet.
	Unknown int64
	// FailingShared counts the platform's channels whose breaker is open, by kind, and FailingOwn the merchants'.
	FailingShared, FailingOwn map[string]int64
}
