// Package inactive archives the customers with whom a merchant has long had nothing to do, if the merchant asks.
// A page of them moves in one transaction, so a crash leaves each customer either listed or archived.
package inactive

import (
	"context"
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

// Kind is the kind of job that does it for one merchant.
const Kind = "customers.archive"

const (
	asked outbox.Topic[request] = "customer.archiving_asked.v1"

	fewestDays, mostDays = 30, 3650
	// A page reads this many customers, and ends sooner once it has enough to ask the ledger about.
	readPerPage, askedPerPage = 2000, 512
)

var errDays = problem.Define(problem.Invalid, "invalid_days",
	"give %d to %d days, or 0 to archive no customer", "请填写 %d 至 %d 天，填 0 表示不归档客户")

type request struct {
	Merchant ident.Merchant `json:"merchant"`
}

// RecentlyActiveFunc returns those of some numbers that have had a message or sent a reply since a time.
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

// Archiver keeps each merchant's choice, and carries it out.
type Archiver struct{ deps Deps }

// New returns the archiver.
func New(deps Deps) *Archiver {
	a := &Archiver{deps}
	asked.Handle(deps.Outbox, a.alignJob)
	return a
}

// Days returns after how many days a customer counts as inactive, or 0 if none is archived.
func (a *Archiver) Days(ctx context.Context, merchant ident.Merchant) (int, error) {
	return store.InactiveDays(ctx, a.deps.DB, merchant)
}

// SetDays changes that, and has the merchant's job follow. Those who are archived stay so.
func (a *Archiver) SetDays(ctx context.Context, merchant ident.Merchant, days int) error {
	if days != 0 && (days < fewestDays || days > mostDays) {
		return errDays.New(fewestDays, mostDays)
	}
	var event ident.ID
	err := a.deps.DB.Write(ctx, func(tx *db.Tx) (err error) {
		if event, err = asked.Put(ctx, a.deps.Outbox, tx, request{merchant}); err != nil {
			return err
		}
		return store.SetInactiveDays(ctx, tx, merchant, days)
	})
	if err == nil {
		a.deps.Outbox.Deliver(ctx, event)
	}
	return err
}

// alignJob goes by the setting as it stands, and again if that changed meanwhile, since events come in any order.
func (a *Archiver) alignJob(ctx context.Context, r request) error {
	owner, err := store.GetMerchant(ctx, a.deps.DB, r.Merchant)
	if err != nil {
		return err
	}
	spec := job.Spec{Ref: job.Ref{Merchant: r.Merchant, Kind: Kind}, Timing: job.Timing{Cron: "30 4 * * *", Zone: owner.Timezone}}
	for aligned := -1; ; {
		days, err := a.Days(ctx, r.Merchant)
		switch {
		case err != nil || days == aligned:
			return err
		case days == 0:
			err = a.deps.Scheduler.Remove(ctx, spec.Ref)
		default:
			err = a.deps.Scheduler.Ensure(ctx, spec)
		}
		if err != nil {
			return err
		}
		aligned = days
	}
}

// Run does one page of a Kind job. Its cursor is an ID, since the scheduler must hold no phone number.
func (a *Archiver) Run(ctx context.Context, firing job.Firing) (job.Step, error) {
	days, err := a.Days(ctx, firing.Merchant)
	if err != nil || days == 0 {
		return job.Step{}, err
	}
	since := a.deps.Clock().AddDate(0, 0, -days)
	// With no cursor, or that of a customer who has been erased, it starts from the first.
	after, err := store.PhoneOf(ctx, a.deps.DB, firing.Merchant, ident.Parse(firing.Cursor))
	if err := db.OrElse(err, nil); err != nil {
		return job.Step{}, err
	}
	var (
		last      ident.ID
		unchanged []phone.Number
	)
	err = store.CustomersAfter(ctx, a.deps.DB, firing.Merchant, after, readPerPage, store.AllParts, func(c *store.Customer) {
		if len(unchanged) == askedPerPage {
			return
		}
		if last = c.ID; c.UpdatedAt.Before(since) {
			unchanged = append(unchanged, c.Phone)
		}
	})
	if err != nil || last == 0 {
		return job.Step{}, err
	}
	return job.Step{Cursor: last.String()}, a.archiveUnlessInTouch(ctx, firing.Merchant, unchanged, since)
}

func (a *Archiver) archiveUnlessInTouch(ctx context.Context, merchant ident.Merchant, numbers []phone.Number, since time.Time) error {
	if len(numbers) == 0 {
		return nil
	}
	active, err := a.deps.RecentlyActive(ctx, merchant, numbers, since)
	numbers = slices.DeleteFunc(numbers, func(number phone.Number) bool { return slices.Contains(active, number) })
	if err != nil || len(numbers) == 0 {
		return err
	}
	return a.deps.Directory.Archive(ctx, merchant, numbers, since)
}
