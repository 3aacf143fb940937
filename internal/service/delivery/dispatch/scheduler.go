package dispatch

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// No merchant can fill a round with batches that turn out to have no room.
const batchesPerRound, batchesPerMerchant = 16, 4

// turns decides which batches a round serves: by lane, then the merchant that has waited longest, then its batch that
// has. It is only a schedule, so a restart loses nothing by forgetting it.
type turns struct {
	count     int64
	merchants map[ident.Merchant]int64
	batches   map[ident.ID]int64
	rests     map[store.BatchRef]rest
}

// rest keeps a batch out of the rounds until a time, or until a call ends on one of some channels.
type rest struct {
	until   time.Time
	orFreed []ident.ID
}

// visit is what a round did for a batch.
type visit struct {
	store.BatchRef
	served bool
	rest   rest
}

func newTurns() *turns { return &turns{} }

// next picks from every batch that is due, and forgets those that no longer are.
func (t *turns) next(due []store.BatchRef, now time.Time) []store.BatchRef {
	merchants, batches, rests := map[ident.Merchant]int64{}, map[ident.ID]int64{}, map[store.BatchRef]rest{}
	for _, batch := range due {
		merchants[batch.Merchant], batches[batch.Batch] = t.merchants[batch.Merchant], t.batches[batch.Batch]
		rests[batch] = t.rests[batch]
	}
	t.merchants, t.batches, t.rests = merchants, batches, rests

	due = slices.DeleteFunc(due, func(batch store.BatchRef) bool { return rests[batch].until.After(now) })
	slices.SortFunc(due, func(a, b store.BatchRef) int {
		return cmp.Or(cmp.Compare(a.Lane, b.Lane), cmp.Compare(merchants[a.Merchant], merchants[b.Merchant]),
			cmp.Compare(batches[a.Batch], batches[b.Batch]), cmp.Compare(a.Batch, b.Batch))
	})
	var picked []store.BatchRef
	share := map[ident.Merchant]int{}
	for _, batch := range due {
		if share[batch.Merchant]++; share[batch.Merchant] <= batchesPerMerchant && len(picked) < batchesPerRound {
			picked = append(picked, batch)
		}
	}
	return picked
}

func (t *turns) visited(v visit) {
	t.rests[v.BatchRef] = v.rest
	if v.served {
		t.count++
		t.merchants[v.Merchant], t.batches[v.Batch] = t.count, t.count
	}
}

// freed wakes the batches that wait for room on a channel.
func (t *turns) freed(channel ident.ID) {
	for queue, resting := range t.rests {
		if slices.Contains(resting.orFreed, channel) {
			t.rests[queue] = rest{}
		}
	}
}

// scatter rests the batches of a failed round for different times, so that a faulty one does not keep failing the rest.
func (t *turns) scatter(due []store.BatchRef, now time.Time) {
	for _, batch := range due {
		t.rests[batch] = rest{until: now.Add(rand.N(4 * afterFailure))} //nolint:gosec // It is only jitter.
	}
}

// idleFor is how long it is until a batch may have its next turn.
func (t *turns) idleFor(now time.Time) time.Duration {
	next := now.Add(pollInterval)
	for _, resting := range t.rests {
		next = earlier(next, resting.until)
	}
	return max(next.Sub(now), 0)
}
