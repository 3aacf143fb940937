package dispatch

import (
	"context"
	"errors"
	"fmt"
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
	// lookupPollInterval is how often a node looks for lookups that are due.
	lookupPollInterval = 250 * time.Millisecond
	lookupPageSize     = 100
	// A lookup without a result is repeated at growing intervals of at most maxLookupInterval, until maxLookupAge.
	maxLookupInterval = 10 * time.Minute
	maxLookupAge      = 24 * time.Hour
	// maxLosses is how often a message may be found absent before it fails, since it may be what breaks the gateway.
	maxLosses = 8
)

// firstLookupAt returns one time-out after a claim's deadline, when none of its calls can still be on its way. It
// returns zero if the provider has no lookup.
func firstLookupAt(claim store.Claim, sender provider.Sender) time.Time {
	if _, canFind := sender.(provider.Finder); !canFind {
		return time.Time{}
	}
	timeout := claim.Deadline.Sub(claim.MarkedAt)
	return claim.Deadline.Add(timeout)
}

// runLookups gives each queue a goroutine while it has lookups that are due, so that a slow provider delays no other.
func (d *Dispatcher) runLookups(ctx context.Context) {
	var (
		running sync.Map
		workers sync.WaitGroup
	)
	defer workers.Wait()
	loop.Run(ctx, d.Log, "lookups", lookupPollInterval, nil, func(ctx context.Context) (bool, error) {
		queues, err := store.DueLookupQueues(ctx, d.Ledger.DB, d.Ledger.Now())
		if err != nil {
			return false, err
		}
		for _, queue := range queues {
			if _, busy := running.LoadOrStore(queue, true); busy {
				continue
			}
			workers.Go(func() {
				defer running.Delete(queue)
				d.drainLookups(ctx, queue)
			})
		}
		return false, nil
	})
}

func (d *Dispatcher) drainLookups(ctx context.Context, queue store.LookupQueue) {
	for {
		more, err := d.LookUp(ctx, queue)
		if err != nil && ctx.Err() == nil {
			d.Log.WarnContext(ctx, "a lookup failed", "channel", queue.Channel, "error", err)
		}
		if !more {
			return
		}
	}
}

// LookUp asks a provider about one page of unknown messages, and applies what it finds, even if the provider fails on
// some of them. It reports whether another page may be due.
func (d *Dispatcher) LookUp(ctx context.Context, queue store.LookupQueue) (more bool, err error) {
	channel, err := store.GetChannel(ctx, d.Ledger.DB, queue.Merchant, queue.Channel)
	if err != nil {
		return false, fmt.Errorf("read channel: %w", err)
	}
	sender, _ := d.Sender(channel) // A channel that cannot be opened has no lookup.
	_, canFind := sender.(provider.Finder)
	lookups, err := d.leaseLookups(ctx, queue, channel.Timeout(), canFind)
	if err != nil {
		return false, fmt.Errorf("lease lookups: %w", err)
	}
	if len(lookups) == 0 {
		return false, nil
	}
	ids := xslices.Map(lookups, func(lookup store.Lookup) messaging.MessageID { return lookup.ID })
	findings, findErr := d.findAtProvider(ctx, queue.Merchant, channel, ids, channel.Timeout())
	applyErr := d.applyFindings(ctx, queue.Merchant, channel, lookups, findings)
	if err := errors.Join(findErr, applyErr); err != nil {
		return false, err
	}
	return len(lookups) == lookupPageSize, nil
}

// leaseLookups returns a page of due lookups, and moves their due times on. That both schedules their next try and
// keeps other nodes from them. It removes the lookups that are too old, or whose channel can no longer look up.
func (d *Dispatcher) leaseLookups(ctx context.Context, queue store.LookupQueue, timeout time.Duration, canFind bool) (leased []store.Lookup, err error) {
	err = d.Ledger.Write(ctx, queue.Merchant, func(tx *ledger.Tx) error {
		due, err := store.DueLookups(ctx, tx.SQL, queue, tx.Now, lookupPageSize)
		if err != nil {
			return err
		}
		leased = nil
		for _, lookup := range due {
			age := tx.Now.Sub(lookup.Since)
			if canFind && age < maxLookupAge {
				lookup.DueAt = tx.Now.Add(max(timeout, min(age/4, maxLookupInterval)))
				leased = append(leased, lookup)
				continue
			}
			// Reading the batch through tx makes the commit check whether it has finished without this lookup.
			batch, err := tx.Batch(ctx, lookup.Merchant, lookup.ID.Batch)
			if err != nil {
				return err
			}
			if err := batch.RemoveLookup(ctx, lookup.ID.Seq); err != nil {
				return err
			}
		}
		return store.SaveLookups(ctx, tx.SQL, leased)
	})
	return leased, err
}
