package dispatch

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	lookupEvery     = 250 * time.Millisecond
	idsPerLookup    = 100
	lookupPatience  = 24 * time.Hour
	longestInterval = 10 * time.Minute
	// A message that is lost this often is a dead letter, since it may be what breaks the gateway.
	maxLosses = 8
)

// runLookups gives each channel a goroutine while it has lookups, so that a slow one holds up no other.
func (d *Dispatcher) runLookups(ctx context.Context) {
	var (
		asking  sync.Map
		workers sync.WaitGroup
	)
	defer workers.Wait()
	loop.Run(ctx, d.Log, "lookups", lookupEvery, nil, func(ctx context.Context) (bool, error) {
		queues, err := store.DueLookupQueues(ctx, d.Ledger.DB, d.Ledger.Now())
		for _, queue := range queues {
			if _, busy := asking.LoadOrStore(queue, true); busy {
				continue
			}
			workers.Go(func() {
				defer asking.Delete(queue)
				for more := true; more; {
					var err error
					if more, err = d.LookUp(ctx, queue); err != nil && ctx.Err() == nil {
						d.Log.WarnContext(ctx, "a lookup failed", "channel", queue.Channel, "error", err)
					}
				}
			})
		}
		return false, err
	})
}

// LookUp asks a provider about one page of unknown messages.
func (d *Dispatcher) LookUp(ctx context.Context, queue store.LookupQueue) (more bool, err error) {
	channel, err := store.GetChannel(ctx, d.Ledger.DB, queue.Merchant, queue.Channel)
	if err != nil {
		return false, err
	}
	sender, _ := d.Sender(channel)
	_, canFind := sender.(provider.Finder)
	asked, err := d.takeLookups(ctx, queue, channel.Timeout(), canFind)
	if err != nil || len(asked) == 0 {
		return false, err
	}
	ids := xslices.Map(asked, func(lookup store.Lookup) messaging.MessageID { return lookup.ID })
	found, unanswered := d.ask(ctx, queue.Merchant, channel, ids, channel.Timeout())
	if len(found) > 0 {
		err = d.Ledger.Write(ctx, queue.Merchant, func(opened *ledger.Tx) (err error) {
			for _, lookup := range asked {
				if finding, answered := found[lookup.ID.String()]; answered && err == nil {
					err = applyLookup(ctx, opened, channel, lookup, finding)
				}
			}
			return err
		})
	}
	err = errors.Join(unanswered, err)
	return err == nil && len(asked) == idsPerLookup, err
}

// takeLookups postpones the lookups that it returns, which is both their next try and a lease against other nodes. It
// gives up on those that are too old, or whose channel has lost its lookup.
func (d *Dispatcher) takeLookups(ctx context.Context, queue store.LookupQueue, timeout time.Duration, canFind bool) (asked []store.Lookup, err error) {
	err = d.Ledger.Write(ctx, queue.Merchant, func(opened *ledger.Tx) error {
		due, err := store.DueLookups(ctx, opened.SQL, queue, opened.Now, idsPerLookup)
		if err != nil {
			return err
		}
		asked = nil
		for _, lookup := range due {
			age := opened.Now.Sub(lookup.Since)
			if canFind && age < lookupPatience {
				lookup.DueAt = opened.Now.Add(max(timeout, min(age/4, longestInterval)))
				asked = append(asked, lookup)
				continue
			}
			batch, err := opened.Batch(ctx, lookup.Merchant, lookup.ID.Batch) // Opened, so that it can finish.
			if err != nil {
				return err
			}
			if err := store.RemoveLookups(ctx, opened.SQL, batch.Batch, []int64{lookup.ID.Seq}); err != nil {
				return err
			}
		}
		return store.SaveLookups(ctx, opened.SQL, asked)
	})
	return asked, err
}

func applyLookup(ctx context.Context, opened *ledger.Tx, asked store.Channel, lookup store.Lookup, finding provider.Finding) error {
	batch, err := opened.Batch(ctx, lookup.Merchant, lookup.ID.Batch)
	if err != nil {
		return err
	}
	m, found, err := batch.Message(ctx, lookup.ID.Seq)
	if err != nil || !found {
		return err
	}
	current := m.State == messaging.Unknown && m.Attempts == lookup.Attempt
	if current { // So that its receipt finds it, and no other message's lookup takes its record.
		batch.RecordReferences(&m, provider.Result{Outcome: finding.Outcome, References: finding.References})
	}
	switch {
	case finding.Receipt != nil:
		switch reception, err := batch.ApplyLookupReceipt(ctx, new(m), lookup.Channel, *finding.Receipt); {
		case err != nil, reception == ledger.Dropped:
			return err
		case reception == ledger.Held && current: // The row may be that of a refused call, and asking again would find the same.
			return store.RemoveLookups(ctx, opened.SQL, batch.Batch, []int64{m.Seq})
		}
	case finding.Outcome == provider.Accepted:
		batch.Confirm(&m, messaging.Accepted, lookup.Channel, "")
	case !current, finding.Outcome != provider.Absent: // An "absent" speaks only of the attempt that was asked about.
	case !m.At.After(asked.RetargetedAt): // Nor can one gateway deny what went to another.
		return store.RemoveLookups(ctx, opened.SQL, batch.Batch, []int64{m.Seq})
	default:
		err = requeueAbsent(ctx, batch, &m)
	}
	if current {
		batch.RecordAttempt(&m, provider.Result{Outcome: finding.Outcome, Code: "lookup"})
	}
	return err
}

// requeueAbsent uses none of the channel's retries, so that crashes cannot make a message fail. It goes in a call of
// its own, where it can take no other message down with it.
func requeueAbsent(ctx context.Context, batch *ledger.Batch, m *messaging.Message) error {
	attempts, err := store.Attempts(ctx, batch.Tx.SQL, batch.Batch, m.Seq)
	losses := len(slices.DeleteFunc(attempts, func(a store.Attempt) bool { return a.Outcome != provider.Absent }))
	if losses+1 >= maxLosses {
		batch.Transition(m, m.To(messaging.Failed, messaging.RetriesUsedUp, ""))
	} else {
		batch.Requeue(m, m.To(messaging.Pending, messaging.NeverArrived, ""), time.Duration(losses)*time.Second, 1)
	}
	return err
}
