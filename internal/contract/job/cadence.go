package job

import "time"

// Cadence is how often a job runs.
type Cadence struct {
	// Period is the longest time between two of its firings, whether or not it is paused.
	Period time.Duration
	// Next is zero if it is paused. Since is when it was made, retimed or resumed.
	Next, Since time.Time
}
