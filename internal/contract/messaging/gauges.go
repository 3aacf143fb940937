package messaging

// Gauges is how the whole ledger stands, of all merchants together.
type Gauges struct {
	// Backlog counts the pending and sending messages of open batches, by lane.
	Backlog map[string]int64
	// Unknown leaves out those that have been charged for it.
	Unknown int64
	// FailingShared counts the platform's channels whose breaker is open, by kind, and FailingOwn the merchants'.
	FailingShared, FailingOwn map[string]int64
}
