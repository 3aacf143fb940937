package directory

import (
	"context"
	"errors"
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
	purgeEvery    = time.Second
	purgeLeaseTTL = 15 * time.Second
	// A request waits for a purge of its own only while erasures come no faster than a person's. The others share one.
	awaitedAtOnce, awaitedEvery = 10, 30 * time.Second
	lookEvery                   = 10 * time.Millisecond
)

// Purge is the costly end of an erasure, which all that wait for it share. Both parts are safe to repeat.
type Purge struct {
	// Files takes some numbers out of all that was made for a merchant before an ID was. It reports false while work from
	// before then is under way, such as an import.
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
	return &purges{wake: loop.NewSignal(), awaited: rate.NewLimiter(rate.Every(awaitedEvery), awaitedAtOnce)}
}

// RunPurges ends confirmed erasures until ctx ends.
func (d *Directory) RunPurges(ctx context.Context, log *slog.Logger, purge Purge) {
	d.purges.running.Store(true)
	defer d.purges.running.Store(false)
	loop.Run(ctx, log, "purge erased customers", purgeEvery, d.purges.wake, func(ctx context.Context) (bool, error) {
		err := d.FinishErasures(ctx, purge)
		if problem.OutageIn(err) != nil { // A missing service has an alert of its own.
			err = nil
		}
		return false, err
	})
}

// awaitPurge returns once an erasure is done, or when it is no use to wait.
func (d *Directory) awaitPurge(ctx context.Context, merchant ident.Merchant, id ident.ID) {
	if !d.purges.awaited.Allow() {
		return
	}
	d.purges.wake.Notify()
	for pause := lookEvery; d.purges.running.Load(); pause += lookEvery {
		if erasure, err := store.GetErasure(ctx, d.db, merchant, id); err != nil || !erasure.EndedAt.IsZero() {
			return
		}
		time.Sleep(pause)
	}
}

// FinishErasures purges for every confirmed erasure at once, unless another node is at it. One merchant's failure or
// wait holds up no other.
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
		for merchant, theirs := range byMerchant {
			done, err := purge.filesOf(ctx, merchant, theirs)
			if failures = errors.Join(failures, err); done && err == nil {
				purged = append(purged, theirs...)
			}
		}
		if len(purged) == 0 {
			return failures
		}
		err := store.AdvanceErasures(ctx, d.db, purged, time.Time{}) // Their own copies of the numbers must be scrubbed too.
		if err == nil {
			err = purge.Scrub(ctx)
		}
		if err == nil {
			err = store.AdvanceErasures(ctx, d.db, purged, d.clock())
		}
		return errors.Join(failures, err)
	})
}

func (p Purge) filesOf(ctx context.Context, merchant ident.Merchant, erasures []store.ConfirmedErasure) (done bool, err error) {
	var (
		numbers []phone.Number
		before  ident.ID
	)
	for _, erasure := range erasures {
		if erasure.Phone != "" {
			numbers, before = append(numbers, erasure.Phone), max(before, erasure.Confirmed)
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
