// Package inactive archives customers who have had no activity for a number of days that the merchant sets. Each page
// of customers moves in one transaction, so a crash leaves every customer either listed or archived.
package inactive

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// Kind is the kind of job that archives one merchant's inactive customers.
const Kind = "customers.archive"

const (
	settingChanged outbox.Topic[settingEvent] = "customer.archiving_asked.v1"

	minDays = 30
	maxDays = 3650
	// A page reads up to pageSize customers, and ends early once it has maxCandidates to check against the ledger.
	pageSize, maxCandidates = 2000, 512
)

var errDays = problem.Define(problem.Invalid, "invalid_days",
	"give %d to %d days, or 0 to archive no customer", "请填写 %d 至 %d 天，填 0 表示不归档客户")

type settingEvent struct {
	Merchant ident.Merchant `json:"merchant"`
}

// RecentlyActiveFunc returns the given numbers that have been sent a message or have replied since a time.
type RecentlyActiveFunc = func(ctx context.Context, merchant ident.Merchant, numbers []phone.Number, since time.Time) ([]phone.Number, error)

// Deps is what the archiver works with.
type Deps struct {
	DB             *db.DB
	Outbox         *outbox.Outbox
	Directory      *directory.Directory
	Scheduler      job.Scheduler
	RecentlyActive RecentlyActiveFunc
	Clock          func() time.Time
}

// Archiver stores each merchant's setting and runs the archiving job.
type Archiver struct{ deps Deps }

// New returns the archiver.
func New(deps Deps) *Archiver {
	a := &Archiver{deps}
	settingChanged.Handle(deps.Outbox, a.syncJob)
	return a
}

// Days returns after how many days a customer counts as inactive, or 0 if none is archived.
func (a *Archiver) Days(ctx context.Context, merchant ident.Merchant) (int, error) {
	return store.InactiveDays(ctx, a.deps.DB, merchant)
}

// SetDays changes the setting, and schedules or removes the merchant's job. Archived customers stay archived.
func (a *Archiver) SetDays(ctx context.Context, merchant ident.Merchant, days int) error {
	if days != 0 && (days < minDays || days > maxDays) {
		return errDays.New(minDays, maxDays)
	}
	var event ident.ID
	err := a.deps.DB.Write(ctx, func(tx *db.Tx) (err error) {
		if event, err = settingChanged.Put(ctx, a.deps.Outbox, tx, settingEvent{merchant}); err != nil {
			return err
		}
		return store.SetInactiveDays(ctx, tx, merchant, days)
	})
	if err != nil {
		return err
	}
	a.deps.Outbox.Deliver(ctx, event) // If this fails, the outbox retries.
	return nil
}

// syncJob schedules or removes a merchant's job according to the current setting. It repeats if the setting changed
// meanwhile, so events may arrive in any order.
func (a *Archiver) syncJob(ctx context.Context, r settingEvent) error {
	owner, err := store.GetMerchant(ctx, a.deps.DB, r.Merchant)
	if err != nil {
		return fmt.Errorf("get merchant: %w", err)
	}
	spec := job.Spec{Ref: job.Ref{Merchant: r.Merchant, Kind: Kind}, Timing: job.Timing{Cron: "30 4 * * *", Zone: owner.Timezone}}
	for synced := -1; ; {
		days, err := a.Days(ctx, r.Merchant)
		switch {
		case err != nil || days == synced:
			return err
		case days == 0:
			err = a.deps.Scheduler.Remove(ctx, spec.Ref)
		default:
			err = a.deps.Scheduler.Ensure(ctx, spec)
		}
		if err != nil {
			return err
		}
		synced = days
	}
}

// Run does one page of a Kind job. The cursor is a customer's ID, because the scheduler must not store phone numbers.
func (a *Archiver) Run(ctx context.Context, firing job.Firing) (job.Step, error) {
	days, err := a.Days(ctx, firing.Merchant)
	if err != nil || days == 0 {
		return job.Step{}, err
	}
	since := a.deps.Clock().AddDate(0, 0, -days)
	// If there is no cursor, or its customer has been erased, the job starts from the first customer.
	after, err := store.PhoneOf(ctx, a.deps.DB, firing.Merchant, ident.Parse(firing.Cursor))
	if err := db.OrElse(err, nil); err != nil {
		return job.Step{}, fmt.Errorf("resolve cursor: %w", err)
	}
	var (
		last      ident.ID
		unchanged []phone.Number
	)
	err = store.CustomersAfter(ctx, a.deps.DB, firing.Merchant, after, pageSize, store.AllParts, func(c *store.Customer) {
		if len(unchanged) == maxCandidates {
			return
		}
		last = c.ID
		if c.UpdatedAt.Before(since) {
			unchanged = append(unchanged, c.Phone)
		}
	})
	if err != nil || last == 0 {
		return job.Step{}, err
	}
	return job.Step{Cursor: last.String()}, a.archiveUnlessActive(ctx, firing.Merchant, unchanged, since)
}

func (a *Archiver) archiveUnlessActive(ctx context.Context, merchant ident.Merchant, numbers []phone.Number, since time.Time) error {
	if len(numbers) == 0 {
		return nil
	}
	active, err := a.deps.RecentlyActive(ctx, merchant, numbers, since)
	if err != nil {
		return fmt.Errorf("find recently active numbers: %w", err)
	}
	numbers = slices.DeleteFunc(numbers, func(number phone.Number) bool { return slices.Contains(active, number) })
	if len(numbers) == 0 {
		return nil
	}
	return a.deps.Directory.Archive(ctx, merchant, numbers, since)
}
