package ledger

// Waiting counts the requests that wait for their turn.
func (l *Ledger) Waiting() int {
	l.writers.mutex.Lock()
	defer l.writers.mutex.Unlock()
	return len(l.writers.waiting)
}

const MaxGroupSize = maxGroupSize
