// Package ticket distributes campaigns among nodes through a queue. A ticket names a range of a campaign's seqs, and the
// node that holds it may send from that campaign until the range has been claimed. Messages are still claimed in the
// ledger, so a ticket that is duplicated, late or lost affects only which node works, and never what is sent.
package ticket

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/infra/queue"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Topic is the queue of tickets.
const Topic queue.Topic[store.Ticket] = "tickets.v1"

const (
	rangeSize = 10_000
	// ticketsAhead is how many tickets a campaign has at a time, however large it is.
	ticketsAhead  = 3
	issueInterval = 100 * time.Millisecond
	// A ticket that is still needed is published again, which refills a purged queue and bypasses a frozen node.
	// A node holds a ticket a little longer than that, so that there is no time in which nobody holds it.
	republishInterval = 4 * time.Second
	holdTTL           = 5 * time.Second
	maxHeld           = 2000
)

// Service issues tickets, and holds those that this node has received.
type Service struct {
	ledger *ledger.Ledger
	queue  queue.Queue
	log    *slog.Logger

	mutex    sync.Mutex
	received map[store.Ticket]*receivedTicket
}

// receivedTicket is a ticket that this node has received. Its queue message is acknowledged when released is closed.
type receivedTicket struct {
	since    time.Time
	released chan struct{}
}

// New returns a service that is not running yet.
func New(ledger *ledger.Ledger, work queue.Queue, log *slog.Logger) *Service {
	return &Service{ledger: ledger, queue: work, log: log, received: map[store.Ticket]*receivedTicket{}}
}

// Run issues and receives tickets until ctx ends.
func (s *Service) Run(ctx context.Context) {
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

// Admit removes the campaigns that this node holds no ticket for. Single messages and notifications need none.
func (s *Service) Admit(due []store.BatchRef) []store.BatchRef {
	s.mutex.Lock()
	held := make(map[ident.ID]bool, len(s.received))
	for t := range s.received {
		held[t.Batch] = true
	}
	s.mutex.Unlock()
	return slices.DeleteFunc(due, func(batch store.BatchRef) bool { return batch.Ticketed && !held[batch.Batch] })
}

// acquire holds a ticket, in place of any earlier copy, and wakes the dispatcher.
func (s *Service) acquire(t store.Ticket) (released <-chan struct{}) {
	defer s.ledger.Work.Notify()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if earlier := s.received[t]; earlier != nil {
		close(earlier.released)
	}
	s.received[t] = &receivedTicket{since: time.Now(), released: make(chan struct{})}
	return s.received[t].released
}

// release gives up the tickets that have been held for holdTTL, and those that were not needed at the time asOf. A
// ticket that was received after that time is kept.
func (s *Service) release(needed map[store.Ticket]bool, asOf time.Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for t, h := range s.received {
		if age := asOf.Sub(h.since); age > holdTTL || age > 0 && !needed[t] {
			close(h.released)
			delete(s.received, t)
		}
	}
}
