package directory

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

const (
	purgeEvery = time.Second
	purgeLease = 15 * time.Second
	// A request waits for a purge of its own only while erasures come no faster than a person's. The others share one.
	awaitedAtOnce, awaitedEvery = 10, 30 * time.Second
	lookEvery                   = 10 * time.Millisecond
)

var errLeaseLost = errors.New("another node has taken over the purge")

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
	return d.alone(ctx, func(ctx context.Context) (failures error) {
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

// alone does work under the lease, if that is free. Two nodes that rewrote one file could each put back what the other
// had taken out.
func (d *Directory) alone(ctx context.Context, work func(context.Context) error) error {
	holder := ident.New()
	if ours, err := store.LeasePurge(ctx, d.db, holder, purgeLease); err != nil || !ours {
		return err
	}
	leased, stop := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for leased.Err() == nil {
			select {
			case <-leased.Done():
			case <-time.After(purgeLease / 3):
				if ours, _ := store.LeasePurge(leased, d.db, holder, purgeLease); !ours {
					stop(errLeaseLost)
				}
			}
		}
	})
	err := work(leased)
	stop(nil)
	renewing.Wait()
	_, unreleased := store.LeasePurge(context.WithoutCancel(ctx), d.db, holder, 0)
	return errors.Join(err, unreleased)
}
