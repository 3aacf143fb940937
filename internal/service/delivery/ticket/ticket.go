// Package ticket shares campaigns out among nodes through a queue. A ticket is a range of the ledger, and lets its holder
// claim from that campaign until the range is passed. The claim itself is the ledger's, so a ticket that comes twice, late
// or never changes who works, and never what is sent.
package ticket

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/infra/queue"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Topic is the queue of tickets.
const Topic queue.Topic[store.Ticket] = "tickets.v1"

const (
	// A campaign has only these few out, however large it is.
	rangeSize, ticketsAhead = 10_000, 3
	issueInterval           = 100 * time.Millisecond
	// A ticket that is still needed is published again, which is what refills a purged queue and passes over a frozen
	// node. It is held a little longer, so that no gap opens.
	republishInterval, holdTTL = 4 * time.Second, 5 * time.Second
	maxHeld                    = 2000
)

// Office issues tickets and holds this node's.
type Office struct {
	ledger *ledger.Ledger
	queue  queue.Queue
	log    *slog.Logger

	mutex sync.Mutex
	holds map[store.Ticket]*hold
}

type hold struct {
	since    time.Time
	released chan struct{}
}

// New returns an office that has yet to run.
func New(ledger *ledger.Ledger, work queue.Queue, log *slog.Logger) *Office {
	return &Office{ledger: ledger, queue: work, log: log, holds: map[store.Ticket]*hold{}}
}

// Run works until ctx ends.
func (s *Office) Run(ctx context.Context) {
	var background sync.WaitGroup
	defer background.Wait()
	background.Go(func() {
		Topic.Consume(ctx, s.queue, maxHeld, func(ctx context.Context, t store.Ticket) error {
			select {
			case <-s.acquire(t):
			case <-ctx.Done():
			}
			return ctx.Err()
		})
	})
	loop.Run(ctx, s.log, "issue tickets", issueInterval, nil, s.issue)
}

// Admit leaves out the campaigns that this node holds no ticket for. Single messages and notes wait for no queue.
func (s *Office) Admit(due []store.BatchRef) []store.BatchRef {
	s.mutex.Lock()
	held := make(map[ident.ID]bool, len(s.holds))
	for t := range s.holds {
		held[t.Batch] = true
	}
	s.mutex.Unlock()
	return slices.DeleteFunc(due, func(batch store.BatchRef) bool { return batch.Ticketed && !held[batch.Batch] })
}

// acquire holds a ticket, in place of any earlier copy.
func (s *Office) acquire(t store.Ticket) (released <-chan struct{}) {
	defer s.ledger.Work.Notify()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if earlier := s.holds[t]; earlier != nil {
		close(earlier.released)
	}
	s.holds[t] = &hold{since: time.Now(), released: make(chan struct{})}
	return s.holds[t].released
}

// release lets go of what has been held long enough, or was no longer needed at a time.
func (s *Office) release(needed map[store.Ticket]bool, asOf time.Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for t, h := range s.holds {
		if age := asOf.Sub(h.since); age > holdTTL || age > 0 && !needed[t] {
			close(h.released)
			delete(s.holds, t)
		}
	}
}

func (s *Office) issue(ctx context.Context) (bool, error) {
	now := time.Now()
	unclaimed, err := store.UnclaimedRanges(ctx, s.ledger.DB, s.ledger.Now())
	if err != nil {
		return false, err
	}
	needed, traces := map[store.Ticket]bool{}, map[ident.ID]string{}
	for _, rest := range unclaimed {
		traces[rest.Batch] = rest.TraceID
		for i, first := 0, (rest.First-1)/rangeSize*rangeSize+1; i < ticketsAhead && first <= max(rest.Last, 1); i, first = i+1, first+rangeSize {
			needed[store.Ticket{Batch: rest.Batch, First: first, Last: first + rangeSize - 1}] = true
		}
	}
	s.release(needed, now)
	toPublish, err := s.record(ctx, needed, now)
	if err != nil || len(toPublish) == 0 {
		return false, err
	}
	traceOf := func(t store.Ticket) string { return traces[t.Batch] }
	if err := Topic.PublishEach(ctx, s.queue, traceOf, toPublish...); err != nil { // Sending goes on here. Their rows will publish them again.
		s.log.DebugContext(ctx, "tickets were not confirmed", "error", err)
		for _, t := range toPublish {
			s.acquire(t)
		}
	}
	return false, nil
}

// record brings the table up to what is needed, and returns the tickets that this node is to publish.
func (s *Office) record(ctx context.Context, needed map[store.Ticket]bool, now time.Time) (toPublish []store.Ticket, err error) {
	issued, err := store.Tickets(ctx, s.ledger.DB)
	if err != nil {
		return nil, err
	}
	for t := range needed {
		if issued[t].After(now) {
			delete(issued, t)
		} else {
			issued[t] = now
		}
	}
	if len(issued) == 0 {
		return nil, nil
	}
	changed := slices.SortedFunc(maps.Keys(issued), func(a, b store.Ticket) int { // In one order, so that no two nodes deadlock.
		return cmp.Or(cmp.Compare(a.Batch, b.Batch), cmp.Compare(a.First, b.First))
	})
	err = s.ledger.DB.Write(ctx, func(tx *db.Tx) (err error) {
		toPublish = nil
		for i := 0; i < len(changed) && err == nil; i++ {
			taken := false
			if needed[changed[i]] {
				taken, err = store.IssueTicket(ctx, tx, changed[i], now, now.Add(republishInterval))
			} else {
				err = store.DeleteTicket(ctx, tx, changed[i])
			}
			if taken {
				toPublish = append(toPublish, changed[i])
			}
		}
		return err
	})
	return toPublish, err
}
