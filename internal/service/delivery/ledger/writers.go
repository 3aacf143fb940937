package ledger

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

const (
	// urgentHeadStart is how much earlier an urgent request counts as having come. It is not absolute priority, so that a
	// flood of codes cannot keep a pause or a receipt waiting for ever.
	urgentHeadStart = 500 * time.Millisecond
	// maxGroupSize bounds a group's transaction, and so how long a code can wait for it. It counts Item.Size.
	maxGroupSize = 2000
	// maxWaiting is how many requests of one merchant may wait on a node.
	maxWaiting = 10_000
)

var errBacklog = problem.Define(problem.Unavailable, "too_busy",
	"too many of this merchant's requests are waiting for the database; try again shortly", "该商户等待写入的请求过多，请稍后重试")

// writers decides whose transaction runs next on this node. A merchant has one at a time, so its waiting callers hold no
// connections, and different merchants run side by side as far as the database allows. There is no goroutine: a caller
// whose turn has come runs the transaction itself, also for the others of its group.
type writers struct {
	// limit is how many transactions may run at once.
	limit       int
	busyTimeout time.Duration

	mutex   sync.Mutex
	running map[ident.Merchant]bool
	// waiting is ordered by rank. None of them could start now.
	waiting    []*request
	waitingFor map[ident.Merchant]int
}

// request is one caller's place in the queue.
type request struct {
	merchant ident.Merchant
	urgent   bool
	// Requests with the same group, unless that is nil, may share a transaction.
	group any
	item  any
	size  int

	rank time.Time
	// ready is closed once it is the caller's turn, or once another caller has committed its item and set err.
	ready   chan struct{}
	hasTurn bool
	err     error
}

func newWriters(limit int) *writers {
	return &writers{limit: limit, busyTimeout: 5 * time.Second, running: map[ident.Merchant]bool{}, waitingFor: map[ident.Merchant]int{}}
}

// enqueue adds a request, which may be ready at once.
func (w *writers) enqueue(r *request) error {
	r.ready = make(chan struct{})
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.canStart(r) {
		w.start(r)
		return nil
	}
	if w.waitingFor[r.merchant] >= maxWaiting {
		return errBacklog.New().After(time.Second)
	}
	r.rank = time.Now()
	if r.urgent {
		r.rank = r.rank.Add(-urgentHeadStart)
	}
	at := len(w.waiting)
	for at > 0 && w.waiting[at-1].rank.After(r.rank) {
		at--
	}
	w.waiting = slices.Insert(w.waiting, at, r)
	w.waitingFor[r.merchant]++
	return nil
}

// await returns once a request is ready. It withdraws a request that is still waiting when cancelled is closed, or that
// finds all of the node's connections for writing taken for busyTimeout.
func (w *writers) await(r *request, cancelled <-chan struct{}) error {
	busy := time.NewTicker(w.busyTimeout)
	defer busy.Stop()
	for {
		select {
		case <-r.ready:
			return nil
		case <-cancelled:
			if w.withdraw(r) {
				return context.Canceled
			}
			cancelled = nil
		case <-busy.C:
			if w.waitsForOthers(r) && w.withdraw(r) {
				return problem.ErrBusy
			}
		}
	}
}

// waitsForOthers reports whether a request waits for a connection, and not for its own merchant or for SQLite's writer.
func (w *writers) waitsForOthers(r *request) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.limit > 1 && !w.running[r.merchant]
}

// withdraw removes a request that is still waiting, and reports whether it was.
func (w *writers) withdraw(r *request) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	at := slices.Index(w.waiting, r)
	if at >= 0 {
		w.remove(at)
	}
	return at >= 0
}

// finish ends the turn of a request that was ready, and starts those that then can.
func (w *writers) finish(r *request) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	delete(w.running, r.merchant)
	for len(w.running) < w.limit {
		next := slices.IndexFunc(w.waiting, w.canStart)
		if next < 0 {
			return
		}
		w.start(w.remove(next))
	}
}

func (w *writers) canStart(r *request) bool {
	return len(w.running) < w.limit && !w.running[r.merchant]
}

func (w *writers) start(r *request) {
	w.running[r.merchant] = true
	r.hasTurn = true
	close(r.ready)
}

func (w *writers) remove(at int) *request {
	r := w.waiting[at]
	w.waiting = slices.Delete(w.waiting, at, at+1)
	w.stopCounting(r)
	return r
}

// takeGroup returns a request whose turn it is, followed by the waiting ones that can share its transaction. With a
// single writer, those of other merchants can too.
func (w *writers) takeGroup(first *request) []*request {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	members, size := []*request{first}, first.size
	w.waiting = slices.DeleteFunc(w.waiting, func(r *request) bool {
		joins := r.group == first.group && (r.merchant == first.merchant || w.limit == 1) && size+r.size <= maxGroupSize
		if joins {
			members = append(members, r)
			size += r.size
			w.stopCounting(r)
		}
		return joins
	})
	return members
}

func (w *writers) stopCounting(r *request) {
	w.waitingFor[r.merchant]--
	if w.waitingFor[r.merchant] == 0 {
		delete(w.waitingFor, r.merchant)
	}
}
