package session

import (
	"slices"
	"time"
)

const (
	tick = 100 * time.Millisecond
	// historySpan is how long a sender goes by what it has measured of its provider.
	historySpan = 20 * time.Second
)

// meter counts the parts that a provider has accepted within historySpan, oldest first.
type meter []bucket

// bucket counts the parts of one tick.
type bucket struct {
	at         time.Time
	parts      int
	minLatency time.Duration
}

func (m *meter) add(now time.Time, took time.Duration) {
	took = max(took, 1)
	if len(m.within(tick, now)) == 0 {
		*m = append(m.within(historySpan, now), bucket{at: now, minLatency: took})
	}
	last := &(*m)[len(*m)-1]
	last.parts++
	last.minLatency = min(last.minLatency, took)
}

func (m *meter) within(span time.Duration, now time.Time) meter {
	first, _ := slices.BinarySearchFunc(*m, now.Add(1-min(span, historySpan)), func(r bucket, since time.Time) int { return r.at.Compare(since) })
	return (*m)[first:]
}

// taken counts the parts of the last span.
func (m *meter) taken(span time.Duration, now time.Time) (parts int) {
	for _, r := range m.within(span, now) {
		parts += r.parts
	}
	return parts
}

// peakRate returns the most parts in any one second of the last span.
func (m *meter) peakRate(span time.Duration, now time.Time) (best int) {
	buckets := m.within(span, now)
	var first, parts int
	for _, r := range buckets {
		parts += r.parts
		for ; r.at.Sub(buckets[first].at) > time.Second-tick/2; first++ {
			parts -= buckets[first].parts
		}
		best = max(best, parts)
	}
	return best
}

// minLatency returns the shortest wait for a response, and 0 only if there was no response.
func (m *meter) minLatency(now time.Time) (took time.Duration) {
	for i, r := range m.within(historySpan, now) {
		if i == 0 || r.minLatency < took {
			took = r.minLatency
		}
	}
	return took
}
