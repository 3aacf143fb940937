package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// pollInterval is how often a node looks for work that another node has added, or that has become due.
	pollInterval = 100 * time.Millisecond
	// Sleeping batches stay due, so most polls list only those that have become due within recentWindow. All are listed
	// once in fullListInterval.
	recentWindow     = time.Second
	fullListInterval = 2 * time.Second
	// ownNodeFirst is how long those polls leave new work to the node that has added it, which starts on it at once.
	ownNodeFirst = 100 * time.Millisecond
	// wakeupWindow is how far before the last poll the next looks for wake-ups. It allows for slow commits, and for clocks that differ.
	wakeupWindow = 10 * time.Second
)

// poller is what the polls remember. Only one runs at a time.
type poller struct {
	polledAt, listedAllAt time.Time
	wakeups               map[ident.Merchant]ident.ID
}

// poll is a step for loop.Run.
func (d *Dispatcher) poll(ctx context.Context) (bool, error) {
	return false, d.findWork(ctx, time.Since(d.poller.listedAllAt) >= fullListInterval)
}

// findWork tells the scheduler of the batches that are due, and of the changes that wake sleeping ones.
func (d *Dispatcher) findWork(ctx context.Context, all bool) error {
	d.mutex.Lock()
	begun := d.scheduler.tick()
	d.mutex.Unlock()
	now := d.Ledger.Now()
	since, until := now.Add(-recentWindow), now.Add(-ownNodeFirst)
	if all {
		since, until = time.Time{}, now
	}
	listed, err := store.DueBatches(ctx, d.Ledger.DB, since, until)
	if err != nil {
		return fmt.Errorf("list due batches: %w", err)
	}
	polledAt := time.Now()
	wakeups, err := store.Wakeups(ctx, d.Ledger.DB, cmp.Or(d.poller.polledAt, polledAt).Add(-wakeupWindow))
	if err != nil {
		return fmt.Errorf("list wake-ups: %w", err)
	}

	d.mutex.Lock()
	defer d.mutex.Unlock()
	before := d.scheduler.clock
	d.scheduler.addListed(listed)
	if all {
		d.scheduler.retain(listed, begun)
		d.poller.listedAllAt = time.Now()
	}
	for merchant, change := range wakeups {
		if d.poller.wakeups[merchant] != change {
			d.scheduler.wakeMerchant(merchant)
		}
	}
	d.poller.wakeups = wakeups
	d.poller.polledAt = polledAt
	if d.scheduler.clock != before {
		d.changed.Notify()
	}
	return nil
}

// addDue is called after a commit on this node that has given a batch work, and spares it the wait for a poll.
func (d *Dispatcher) addDue(batch store.DueBatch) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.scheduler.add(batch)
	d.changed.Notify()
}

// Wake gives a sleeping batch a turn.
func (d *Dispatcher) Wake(batch ident.ID) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if b := d.scheduler.batches[batch]; b != nil {
		d.scheduler.wake(b)
		d.changed.Notify()
	}
}

// Sendable returns the batches that, at their last turn, passed their checks and had a channel that is not failing.
func (d *Dispatcher) Sendable() (batches []ident.ID) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for id, b := range d.scheduler.batches {
		if b.sendable {
			batches = append(batches, id)
		}
	}
	return batches
}
