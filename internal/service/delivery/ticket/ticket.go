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
	rangeSize, ahead = 10_000, 3
	issueEvery       = 100 * time.Millisecond
	// A ticket that is still needed is published again, which is what refills a purged queue and passes over a frozen
	// node. It is held a little longer, so that no gap opens.
	publishAgainAfter, holdFor = 4 * time.Second, 5 * time.Second
	mostHeld                   = 2000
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
func (o *Office) Run(ctx context.Context) {
	var background sync.WaitGroup
	defer background.Wait()
	background.Go(func() {
		Topic.Consume(ctx, o.queue, mostHeld, func(ctx context.Context, t store.Ticket) error {
			select {
			case <-o.take(t):
			case <-ctx.Done():
			}
			return ctx.Err()
		})
	})
	loop.Run(ctx, o.log, "issue tickets", issueEvery, nil, o.issue)
}

// Admit leaves out the campaigns that this node holds no ticket for. Single messages and notes wait for no queue.
func (o *Office) Admit(due []store.Due) []store.Due {
	o.mutex.Lock()
	held := make(map[ident.ID]bool, len(o.holds))
	for t := range o.holds {
		held[t.Batch] = true
	}
	o.mutex.Unlock()
	return slices.DeleteFunc(due, func(batch store.Due) bool { return batch.Ticketed && !held[batch.Batch] })
}

// take holds a ticket, in place of any earlier copy.
func (o *Office) take(t store.Ticket) (released <-chan struct{}) {
	defer o.ledger.Work.Notify()
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if earlier := o.holds[t]; earlier != nil {
		close(earlier.released)
	}
	o.holds[t] = &hold{since: time.Now(), released: make(chan struct{})}
	return o.holds[t].released
}

// release lets go of what has been held long enough, or was no longer needed at a time.
func (o *Office) release(needed map[store.Ticket]bool, asOf time.Time) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for t, h := range o.holds {
		if age := asOf.Sub(h.since); age > holdFor || age > 0 && !needed[t] {
			close(h.released)
			delete(o.holds, t)
		}
	}
}

func (o *Office) issue(ctx context.Context) (bool, error) {
	now := time.Now()
	unclaimed, err := store.UnclaimedRanges(ctx, o.ledger.DB, o.ledger.Now())
	if err != nil {
		return false, err
	}
	needed, traces := map[store.Ticket]bool{}, map[ident.ID]string{}
	for _, rest := range unclaimed {
		traces[rest.Batch] = rest.TraceID
		for i, first := 0, (rest.First-1)/rangeSize*rangeSize+1; i < ahead && first <= max(rest.Last, 1); i, first = i+1, first+rangeSize {
			needed[store.Ticket{Batch: rest.Batch, First: first, Last: first + rangeSize - 1}] = true
		}
	}
	o.release(needed, now)
	mine, err := o.record(ctx, needed, now)
	if err != nil || len(mine) == 0 {
		return false, err
	}
	traceOf := func(t store.Ticket) string { return traces[t.Batch] }
	if err := Topic.PublishEach(ctx, o.queue, traceOf, mine...); err != nil { // Sending goes on here. Their rows will publish them again.
		o.log.DebugContext(ctx, "tickets were not confirmed", "error", err)
		for _, t := range mine {
			o.take(t)
		}
	}
	return false, nil
}

// record brings the table up to what is needed, and returns the tickets that this node is to publish.
func (o *Office) record(ctx context.Context, needed map[store.Ticket]bool, now time.Time) (mine []store.Ticket, err error) {
	issued, err := store.Tickets(ctx, o.ledger.DB)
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
	err = o.ledger.DB.Write(ctx, func(tx *db.Tx) (err error) {
		mine = nil
		for i := 0; i < len(changed) && err == nil; i++ {
			taken := false
			if needed[changed[i]] {
				taken, err = store.IssueTicket(ctx, tx, changed[i], now, now.Add(publishAgainAfter))
			} else {
				err = store.VoidTicket(ctx, tx, changed[i])
			}
			if taken {
				mine = append(mine, changed[i])
			}
		}
		return err
	})
	return mine, err
}
