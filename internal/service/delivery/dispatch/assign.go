package dispatch

import (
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

// shard is the merchants that share their rounds, which run one after another. On MySQL each merchant is a shard, so that
// none waits for another. SQLite has a single writer, so there all merchants are one shard, and share its commits.
// Its times are by the process's own clock.
type shard struct {
	// runningSince is zero unless a round is running.
	runningSince time.Time
	inFlight     int
	// ended is the calls that no round has taken yet, and freed is their channels. They wait for more until recordAt.
	ended    []*Call
	freed    map[ident.ID]bool
	recordAt time.Time
	// After a round that failed, the next waits until retryAt. After one that found messages changed, they read their
	// messages first until rereadUntil.
	retryAt, rereadUntil time.Time
	failures             int
}

func (d *Dispatcher) shardOf(merchant ident.Merchant) *shard {
	if d.Ledger.DB.MaxWriters() == 1 {
		merchant = store.AllMerchants
	}
	if d.shards[merchant] == nil {
		d.shards[merchant] = &shard{freed: map[ident.ID]bool{}}
	}
	return d.shards[merchant]
}

func (s *shard) addEnded(c *Call) {
	s.ended = append(s.ended, c)
	s.freed[c.claim.Channel] = true
}

func (s *shard) takeEnded() []*Call {
	ended := s.ended
	s.ended = nil
	clear(s.freed)
	return ended
}

func (s *shard) canStart(now time.Time) bool { return s.runningSince.IsZero() && !s.retryAt.After(now) }

func (s *shard) mustRecord(now time.Time) bool { return len(s.ended) > 0 && !s.recordAt.After(now) }

// isStuck reports whether the shard cannot be expected to start a round soon.
func (s *shard) isStuck(now time.Time) bool {
	return s.retryAt.After(now) || !s.runningSince.IsZero() && now.Sub(s.runningSince) > pollInterval
}

// assignment is the work of one round.
type assignment struct {
	shard *shard
	due   []store.DueBatch
	ended []*Call
	// begun is the scheduler's clock at the start.
	begun  int64
	reread bool
	// probed is the breakers whose next probe the round has reserved.
	probed []*breaker
}

func (a *assignment) add(batch store.DueBatch) {
	ofMerchant := 0
	for _, other := range a.due {
		if other.Merchant == batch.Merchant {
			ofMerchant++
		}
	}
	if len(a.due) < batchesPerRound && ofMerchant < batchesPerMerchant {
		a.due = append(a.due, batch)
	}
}

// assign returns up to limit rounds to start, the most urgent first. The caller holds the mutex.
func (d *Dispatcher) assign(now, wall time.Time, claiming bool, limit int) (rounds []*assignment) {
	assignmentOf := func(s *shard) *assignment {
		if at := slices.IndexFunc(rounds, func(a *assignment) bool { return a.shard == s }); at >= 0 {
			return rounds[at]
		}
		if len(rounds) >= limit || !s.canStart(wall) {
			return nil
		}
		rounds = append(rounds, &assignment{shard: s})
		return rounds[len(rounds)-1]
	}
	var recording []*shard
	for _, s := range d.shards {
		if s.mustRecord(wall) && s.canStart(wall) {
			recording = append(recording, s)
		}
	}
	// Answers that have waited long go before new messages, so that no stream of work keeps them unrecorded.
	slices.SortFunc(recording, func(a, b *shard) int { return a.recordAt.Compare(b.recordAt) })
	if len(recording) > 0 && wall.Sub(recording[0].recordAt) > pollInterval {
		assignmentOf(recording[0])
	}
	if claiming {
		for _, b := range d.readyBatches(recording, now, wall) {
			if a := assignmentOf(d.shardOf(b.Merchant)); a != nil {
				a.add(b.DueBatch)
			}
		}
	}
	for _, s := range recording {
		assignmentOf(s)
	}
	for _, a := range rounds {
		a.begun = d.scheduler.tick()
		a.reread = a.shard.rereadUntil.After(wall)
		a.ended = a.shard.takeEnded()
		a.shard.runningSince = wall
	}
	return rounds
}

// readyBatches returns, in order, the batches that should have a turn, given the shards that are about to record calls.
//
// A channel's room goes to the shard of the first batch that waits for it. So a merchant whose calls have ended takes
// their room again only if it is next, and a thousand waiting merchants cost one turn at a time.
func (d *Dispatcher) readyBatches(recording []*shard, now, wall time.Time) []*dueBatch {
	freeing := map[ident.ID]bool{}
	for _, s := range recording {
		for channel := range s.freed {
			freeing[channel] = true
		}
	}
	isAwake := func(b *dueBatch) bool {
		return !b.at.After(now) || b.merchantCalls && d.shardOf(b.Merchant).mustRecord(wall)
	}
	mayHaveRoom := func(channel ident.ID) bool { return freeing[channel] || !d.scheduler.room(channel).isFull(now) }
	candidates := d.scheduler.inOrder(func(b *dueBatch) bool { return isAwake(b) || slices.ContainsFunc(b.channels, mayHaveRoom) })

	next := map[ident.ID]*shard{}
	return slices.DeleteFunc(candidates, func(b *dueBatch) bool {
		s := d.shardOf(b.Merchant)
		ready := isAwake(b)
		for _, channel := range b.channels {
			if next[channel] == nil && !s.isStuck(wall) {
				next[channel] = s
			}
			hasRoom := !d.scheduler.room(channel).isFull(now) || s.freed[channel] && s.mustRecord(wall)
			ready = ready || next[channel] == s && hasRoom
		}
		return !ready
	})
}
