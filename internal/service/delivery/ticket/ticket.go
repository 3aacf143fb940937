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

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/infra/queue"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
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

// Dispatcher is this node's dispatcher.
type Dispatcher interface {
	// Sendable returns the batches that it could send from. A campaign that waits needs no tickets.
	Sendable() []ident.ID
	Wake(batch ident.ID)
}

// Service issues tickets, and holds those that this node has received.
type Service struct {
	db         *db.DB
	queue      queue.Queue
	dispatcher Dispatcher
	log        *slog.Logger
	// issuedFor is the batches that were sendable at the last step of issuing.
	issuedFor []ident.ID

	mutex    sync.Mutex
	received map[store.Ticket]*receivedTicket
}

// receivedTicket is a ticket that this node has received. Its queue message is acknowledged when released is closed.
type receivedTicket struct {
	since    time.Time
	released chan struct{}
}

// New returns a service that is not running yet.
func New(database *db.DB, work queue.Queue, dispatcher Dispatcher, log *slog.Logger) *Service {
	return &Service{db: database, queue: work, dispatcher: dispatcher, log: log, received: map[store.Ticket]*receivedTicket{}}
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

// Holds reports whether this node holds a ticket for a campaign.
func (s *Service) Holds(batch ident.ID) bool { return slices.Contains(s.heldBatches(), batch) }

func (s *Service) heldBatches() (batches []ident.ID) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for t := range s.received {
		batches = append(batches, t.Batch)
	}
	return batches
}

// acquire holds a ticket, in place of any earlier copy, and wakes the dispatcher.
func (s *Service) acquire(t store.Ticket) (released <-chan struct{}) {
	defer s.dispatcher.Wake(t.Batch)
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
