package directory

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

const (
	purgeInterval = time.Second
	purgeLeaseTTL = 15 * time.Second
	// Requests that trigger and await a purge are limited to about a person's pace. Faster erasures share the periodic
	// purge.
	awaitBurst    = 10
	awaitInterval = 30 * time.Second
	pollInterval  = 10 * time.Millisecond
)

// Purge is the expensive last stage of erasure, which runs once for all waiting erasures. Both steps are safe to
// repeat.
type Purge struct {
	// Files removes numbers from everything that was created for a merchant before an ID was generated. It reports
	// false while older work, such as an import, is still running.
	Files func(ctx context.Context, merchant ident.Merchant, numbers []phone.Number, before ident.ID) (done bool, err error)
	// Scrub removes the traces of deleted rows from the databases.
	Scrub func(context.Context) error
}

type purges struct {
	wake    loop.Signal
	awaited *rate.Limiter
	running atomic.Bool
}

func newPurges() *purges {
	return &purges{wake: loop.NewSignal(), awaited: rate.NewLimiter(rate.Every(awaitInterval), awaitBurst)}
}

// RunPurges finishes confirmed erasures until ctx ends.
func (d *Directory) RunPurges(ctx context.Context, log *slog.Logger, purge Purge) {
	d.purges.running.Store(true)
	defer d.purges.running.Store(false)
	loop.Run(ctx, log, "purge erased customers", purgeInterval, d.purges.wake, func(ctx context.Context) (bool, error) {
		err := d.FinishErasures(ctx, purge)
		if problem.OutageIn(err) != nil { // A missing service has an alert of its own.
			err = nil
		}
		return false, err
	})
}

// awaitPurge triggers a purge and waits for an erasure to finish. It gives up if it is rate limited, if the purge loop
// is not running, or if ctx ends.
func (d *Directory) awaitPurge(ctx context.Context, merchant ident.Merchant, id ident.ID) {
	if !d.purges.awaited.Allow() {
		return
	}
	d.purges.wake.Notify()
	for pause := pollInterval; d.purges.running.Load(); pause += pollInterval {
		if erasure, err := store.GetErasure(ctx, d.db, merchant, id); err != nil || !erasure.EndedAt.IsZero() {
			return
		}
		time.Sleep(pause)
	}
}

// FinishErasures runs one purge for all confirmed erasures, unless another node is purging. A merchant whose purge
// fails or must wait does not delay the others.
func (d *Directory) FinishErasures(ctx context.Context, purge Purge) error {
	confirmed, err := store.ConfirmedErasures(ctx, d.db)
	if err != nil || len(confirmed) == 0 {
		return err
	}
	byMerchant := map[ident.Merchant][]store.ConfirmedErasure{}
	for _, erasure := range confirmed {
		byMerchant[erasure.Merchant] = append(byMerchant[erasure.Merchant], erasure)
	}
	return d.withPurgeLease(ctx, func(ctx context.Context) (failures error) {
		var purged []store.ConfirmedErasure
		for merchant, erasures := range byMerchant {
			done, err := purge.filesOf(ctx, merchant, erasures)
			failures = errors.Join(failures, err)
			if done && err == nil {
				purged = append(purged, erasures...)
			}
		}
		if len(purged) == 0 {
			return failures
		}
		return errors.Join(failures, d.scrubAndFinish(ctx, purge, purged))
	})
}

// scrubAndFinish clears the numbers in the erasures' own rows first, so that the scrub removes those copies too.
func (d *Directory) scrubAndFinish(ctx context.Context, purge Purge, erasures []store.ConfirmedErasure) error {
	if err := store.AdvanceErasures(ctx, d.db, erasures, time.Time{}); err != nil {
		return fmt.Errorf("clear erased numbers: %w", err)
	}
	if err := purge.Scrub(ctx); err != nil {
		return fmt.Errorf("scrub databases: %w", err)
	}
	return store.AdvanceErasures(ctx, d.db, erasures, d.clock())
}

func (p Purge) filesOf(ctx context.Context, merchant ident.Merchant, erasures []store.ConfirmedErasure) (done bool, err error) {
	var (
		numbers []phone.Number
		before  ident.ID
	)
	for _, erasure := range erasures {
		if erasure.Phone != "" {
			numbers = append(numbers, erasure.Phone)
			before = max(before, erasure.Confirmed)
		}
	}
	if numbers == nil {
		return true, nil
	}
	return p.Files(ctx, merchant, numbers, before)
}

// withPurgeLease runs work unless another node is purging. Two nodes that rewrote one file could each put back what the
// other had taken out.
func (d *Directory) withPurgeLease(ctx context.Context, work func(context.Context) error) error {
	held, err := store.AcquirePurge(ctx, d.db, purgeLeaseTTL)
	if errors.Is(err, lease.ErrUnavailable) {
		return nil
	}
	if err != nil {
		return err
	}
	expireIn := func(ctx context.Context, ttl time.Duration) error {
		now, err := d.db.Now(ctx)
		if err != nil {
			return err
		}
		return held.Renew(ctx, d.db, now.Add(ttl))
	}
	renew := func(ctx context.Context) error {
		if err := expireIn(ctx, purgeLeaseTTL); err != nil { // No token fences a file, so any failed renewal stops the work.
			return lease.ErrLost
		}
		return nil
	}
	workErr := lease.Keep(ctx, purgeLeaseTTL/3, renew, work)
	if err := expireIn(context.WithoutCancel(ctx), 0); !errors.Is(err, lease.ErrLost) {
		return errors.Join(workErr, err)
	}
	return workErr
}
