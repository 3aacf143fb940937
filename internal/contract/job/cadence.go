package job

import "time"

// Cadence is how often a job runs.
type Cadence struct {
	// Period is the longest time between two of its firings, whether or not it is paused.
	Period time.Duration
	// Next is the next firing, or zero if the job is paused. Since is when the job was created, rescheduled or resumed.
	Next, Since time.Time
}
