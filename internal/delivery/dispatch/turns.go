package dispatch

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
)

const batchesPerRound = 16

// turns decides which batches a round serves: by lane, then the merchant that has waited longest, then its batch that
// has. It is only a schedule, so a restart loses nothing by forgetting it.
type turns struct {
	count     int64
	merchants map[ident.Merchant]int64
	batches   map[ident.ID]*place
}

// place is a due batch's standing in the schedule.
type place struct {
	lastTurn int64
	rest
}

// rest keeps a batch out of the rounds until a time, or until a call ends on one of some channels.
type rest struct {
	until   time.Time
	orFreed []ident.ID
}

// visit is what a round did for a batch.
type visit struct {
	store.Due
	served bool
	rest   rest
}

func newTurns() *turns {
	return &turns{merchants: map[ident.Merchant]int64{}, batches: map[ident.ID]*place{}}
}

// next picks from every batch that is due, and forgets those that no longer are.
func (t *turns) next(due []store.Due, now time.Time) []store.Due {
	places, waiting := make(map[ident.ID]*place, len(due)), make(map[ident.Merchant]bool)
	for _, batch := range due {
		places[batch.Batch], waiting[batch.Merchant] = cmp.Or(t.batches[batch.Batch], new(place)), true
	}
	t.batches = places
	maps.DeleteFunc(t.merchants, func(merchant ident.Merchant, _ int64) bool { return !waiting[merchant] })

	due = slices.DeleteFunc(due, func(batch store.Due) bool { return places[batch.Batch].until.After(now) })
	slices.SortFunc(due, func(a, b store.Due) int {
		return cmp.Or(cmp.Compare(a.Lane, b.Lane), cmp.Compare(t.merchants[a.Merchant], t.merchants[b.Merchant]),
			cmp.Compare(places[a.Batch].lastTurn, places[b.Batch].lastTurn), cmp.Compare(a.Batch, b.Batch))
	})
	return due[:min(len(due), batchesPerRound)]
}

func (t *turns) visited(v visit) {
	t.batches[v.Batch].rest = v.rest
	if v.served {
		t.count++
		t.merchants[v.Merchant], t.batches[v.Batch].lastTurn = t.count, t.count
	}
}

// freed wakes the batches that wait for room on a channel.
func (t *turns) freed(channel ident.ID) {
	for _, place := range t.batches {
		if slices.Contains(place.orFreed, channel) {
			place.rest = rest{}
		}
	}
}

// scatter rests the batches of a failed round for different times, so that a faulty one does not keep failing the rest.
func (t *turns) scatter(due []store.Due, now time.Time) {
	for _, batch := range due {
		t.batches[batch.Batch].rest = rest{until: now.Add(rand.N(4 * afterFailure))} //nolint:gosec // It is only jitter.
	}
}

// idleFor is how long it is until a batch may have its next turn.
func (t *turns) idleFor(now time.Time) time.Duration {
	next := now.Add(pollEvery)
	for _, place := range t.batches {
		next = earlier(next, place.until)
	}
	return max(next.Sub(now), 0)
}
