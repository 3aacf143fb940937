package dispatch

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// scheduler knows the batches that are due, and which of them sleep. Its state affects only when and in what order
// batches get their turns, so a restart may forget it.
type scheduler struct {
	// clock counts events, to order them.
	clock   int64
	batches map[ident.ID]*dueBatch
	// lastServed has the clock at the last turn that made progress in each line.
	lastServed map[line]int64
	channels   map[ident.ID]*channelRoom
}

// line is one merchant's messages of one lane on one channel. Merchants take turns in each lane of each channel, so what
// one sends elsewhere does not put it last. The channel is 0 for work that marks no message.
type line struct {
	merchant ident.Merchant
	lane     policy.Lane
	channel  ident.ID
}

// dueBatch is a batch that has work, as far as this node knows.
type dueBatch struct {
	store.DueBatch
	wakeup
	// served is the clock at its last turn that made progress, and woken the clock when it was last added or woken.
	served, woken int64
	// sendable and routes are from its last turn.
	sendable bool
	routes   []ident.ID
	// lineServed is for sorting.
	lineServed int64
}

// wakeup keeps a batch out of the rounds until a time, until one of some channels may have room, or until it is woken.
type wakeup struct {
	at       time.Time
	channels []ident.ID
	// merchantCalls also ends the wait when any of its merchant's calls ends.
	merchantCalls bool
	// mayFailOver is set if the batch has another channel, which it would use if one of these began to fail.
	mayFailOver bool
}

// turn is the result of serving one batch in one round.
type turn struct {
	batch *store.Batch
	// progressed is set if the round handled any of the batch's messages.
	progressed bool
	// sendable is set if the batch passed its checks, and has a channel that is not failing.
	sendable bool
	// routes is the channels that the batch may use, and used those on which the round has marked its messages.
	routes, used []ident.ID
	next         wakeup
}

func newScheduler() *scheduler {
	return &scheduler{batches: map[ident.ID]*dueBatch{}, lastServed: map[line]int64{}, channels: map[ident.ID]*channelRoom{}}
}

func (s *scheduler) tick() int64 {
	s.clock++
	return s.clock
}

// add gives a batch a turn soon, even if it sleeps.
func (s *scheduler) add(due store.DueBatch) {
	if s.batches[due.Batch] == nil {
		s.batches[due.Batch] = &dueBatch{}
	}
	s.batches[due.Batch].DueBatch = due
	s.wake(s.batches[due.Batch])
}

func (s *scheduler) wake(b *dueBatch) {
	b.wakeup = wakeup{}
	b.woken = s.tick()
}

// wakeMerchant wakes the batches of a merchant, or of store.AllMerchants.
func (s *scheduler) wakeMerchant(merchant ident.Merchant) {
	for _, b := range s.batches {
		if merchant == store.AllMerchants || b.Merchant == merchant {
			s.wake(b)
		}
	}
}

// wakeForFailover wakes the batches that wait for room on a channel which has begun to fail, and have another.
func (s *scheduler) wakeForFailover(channel ident.ID) {
	for _, b := range s.batches {
		if b.mayFailOver && slices.Contains(b.channels, channel) {
			s.wake(b)
		}
	}
}

// addListed adds the listed batches that are new, or have had a command such as a cancellation. The others sleep on.
func (s *scheduler) addListed(listed []store.DueBatch) {
	for _, due := range listed {
		if known := s.batches[due.Batch]; known == nil || known.Revision < due.Revision {
			s.add(due)
		}
	}
}

// retain forgets the batches that a complete list lacks, unless they were woken after the clock at which it was begun.
func (s *scheduler) retain(listed []store.DueBatch, begun int64) {
	batches := make(map[ident.ID]bool, len(listed))
	merchants := map[ident.Merchant]bool{}
	for _, due := range listed {
		batches[due.Batch] = true
		merchants[due.Merchant] = true
	}
	maps.DeleteFunc(s.batches, func(id ident.ID, b *dueBatch) bool { return !batches[id] && b.woken < begun })
	maps.DeleteFunc(s.lastServed, func(l line, _ int64) bool { return !merchants[l.merchant] })
}

// inOrder returns the batches that pass a test: by lane, then the merchant that has waited longest on its channels,
// then that merchant's batch that has waited longest.
func (s *scheduler) inOrder(wanted func(*dueBatch) bool) (batches []*dueBatch) {
	for _, b := range s.batches {
		if !wanted(b) {
			continue
		}
		b.lineServed = s.lastServed[line{b.Merchant, b.Lane, 0}]
		for _, channel := range b.routes {
			b.lineServed = max(b.lineServed, s.lastServed[line{b.Merchant, b.Lane, channel}])
		}
		batches = append(batches, b)
	}
	slices.SortFunc(batches, func(a, b *dueBatch) int {
		return cmp.Or(
			cmp.Compare(a.Lane, b.Lane),
			cmp.Compare(a.lineServed, b.lineServed),
			cmp.Compare(a.served, b.served),
			cmp.Compare(a.Batch, b.Batch),
		)
	})
	return batches
}

// record stores a turn of a round that has committed. A batch that was woken after the round had begun stays awake, since
// the round may not have seen the cause.
func (s *scheduler) record(t turn, begun int64, now time.Time) {
	b := s.batches[t.batch.ID]
	if b == nil {
		return
	}
	b.sendable = t.sendable
	b.routes = t.routes
	if t.progressed {
		b.served = s.tick()
		if len(t.used) == 0 {
			s.lastServed[line{b.Merchant, b.Lane, 0}] = b.served
		}
		for _, channel := range t.used {
			s.lastServed[line{b.Merchant, b.Lane, channel}] = b.served
		}
	}
	switch {
	case b.woken > begun:
	case t.batch.IsDue(now):
		b.wakeup = t.next
	default:
		s.remove(b)
	}
}

// remove forgets a batch that has no more work. A merchant whose bulk has all gone out loses its place in the turns, so
// that its next campaign does not begin by waiting for every other merchant.
func (s *scheduler) remove(done *dueBatch) {
	delete(s.batches, done.Batch)
	if done.Lane != policy.BulkLane {
		return
	}
	for _, b := range s.batches {
		if b.Merchant == done.Merchant && b.Lane == done.Lane {
			return
		}
	}
	delete(s.lastServed, line{done.Merchant, done.Lane, 0})
	for _, channel := range done.routes {
		delete(s.lastServed, line{done.Merchant, done.Lane, channel})
	}
}

// backOff delays each of some batches by a random time, so that a faulty batch does not keep failing the others'
// rounds, and rounds that have collided do not collide again.
func (s *scheduler) backOff(batches []store.DueBatch, now time.Time, longest time.Duration) {
	for _, due := range batches {
		if b := s.batches[due.Batch]; b != nil {
			b.wakeup = wakeup{at: now.Add(rand.N(longest))} //nolint:gosec // It is only jitter.
		}
	}
}

// nextWakeup returns the first time after now at which a sleeping batch may get a turn, or limit if that is sooner.
func (s *scheduler) nextWakeup(now, limit time.Time) time.Time {
	consider := func(at time.Time) {
		if at.After(now) {
			limit = earlier(limit, at)
		}
	}
	for _, b := range s.batches {
		consider(b.at)
		for _, channel := range b.channels {
			consider(s.room(channel).fullUntil)
		}
	}
	return limit
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
