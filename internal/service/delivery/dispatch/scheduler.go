package dispatch

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// The second limit keeps one merchant from filling a round with batches that turn out to have no room.
const (
	batchesPerRound    = 16
	batchesPerMerchant = 4
)

// scheduler decides which batches a round serves: by lane, then the merchant that has waited longest, then that
// merchant's batch that has waited longest. Its state affects only the order, so a restart may forget it.
type scheduler struct {
	// clock counts the turns that made progress. The two maps have its value at each one's last such turn.
	clock          int64
	merchantServed map[ident.Merchant]int64
	batchServed    map[ident.ID]int64
	wakeups        map[store.BatchRef]wakeup
}

// wakeup keeps a batch out of the rounds until a time, or until this node's next call ends on one of the channels.
type wakeup struct {
	at       time.Time
	channels []ident.ID
}

// turn is the result of serving one batch in one round.
type turn struct {
	batch store.BatchRef
	// progressed is set if the round handled any of the batch's messages.
	progressed bool
	next       wakeup
}

// pick returns the batches for the next round, given all that are due. It reorders and overwrites due.
func (s *scheduler) pick(due []store.BatchRef, now time.Time) []store.BatchRef {
	s.retain(due)
	ready := slices.DeleteFunc(due, func(batch store.BatchRef) bool { return s.wakeups[batch].at.After(now) })
	slices.SortFunc(ready, func(a, b store.BatchRef) int {
		return cmp.Or(
			cmp.Compare(a.Lane, b.Lane),
			cmp.Compare(s.merchantServed[a.Merchant], s.merchantServed[b.Merchant]),
			cmp.Compare(s.batchServed[a.Batch], s.batchServed[b.Batch]),
			cmp.Compare(a.Batch, b.Batch),
		)
	})
	var picked []store.BatchRef
	perMerchant := map[ident.Merchant]int{}
	for _, batch := range ready {
		perMerchant[batch.Merchant]++
		if perMerchant[batch.Merchant] <= batchesPerMerchant && len(picked) < batchesPerRound {
			picked = append(picked, batch)
		}
	}
	return picked
}

// retain forgets the batches and merchants that are not due.
func (s *scheduler) retain(due []store.BatchRef) {
	kept := scheduler{
		clock:          s.clock,
		merchantServed: map[ident.Merchant]int64{},
		batchServed:    map[ident.ID]int64{},
		wakeups:        map[store.BatchRef]wakeup{},
	}
	for _, batch := range due {
		kept.merchantServed[batch.Merchant] = s.merchantServed[batch.Merchant]
		kept.batchServed[batch.Batch] = s.batchServed[batch.Batch]
		kept.wakeups[batch] = s.wakeups[batch]
	}
	*s = kept
}

// record stores a turn of a round that has committed.
func (s *scheduler) record(t turn) {
	s.wakeups[t.batch] = t.next
	if t.progressed {
		s.clock++
		s.merchantServed[t.batch.Merchant] = s.clock
		s.batchServed[t.batch.Batch] = s.clock
	}
}

// callEnded wakes the batches that wait for room on a channel.
func (s *scheduler) callEnded(channel ident.ID) {
	for batch, w := range s.wakeups {
		if slices.Contains(w.channels, channel) {
			s.wakeups[batch] = wakeup{}
		}
	}
}

// backOff delays each batch of a failed round by a random time, so that a faulty batch does not keep failing the
// others' rounds.
func (s *scheduler) backOff(batches []store.BatchRef, now time.Time) {
	for _, batch := range batches {
		s.wakeups[batch] = wakeup{at: now.Add(rand.N(4 * failureBackoff))} //nolint:gosec // It is only jitter.
	}
}

// idleFor returns the time until a batch may have its next turn, and at most pollInterval.
func (s *scheduler) idleFor(now time.Time) time.Duration {
	next := now.Add(pollInterval)
	for _, w := range s.wakeups {
		next = earlier(next, w.at)
	}
	return max(next.Sub(now), 0)
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
