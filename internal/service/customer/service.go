// Package customer is the service that knows people: merchants and their users, and their customers, imports and segments.
package customer

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/cache"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/token"
	"github.com/hongyan-sms/hongyan/internal/service/customer/account"
	"github.com/hongyan-sms/hongyan/internal/service/customer/audit"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/imports"
	"github.com/hongyan-sms/hongyan/internal/service/customer/inactive"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/customer/segment"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// Schema is the service's tables.
var Schema = store.Schema

// Needs is what the service works with.
type Needs struct {
	DB    *db.DB
	Cache *cache.Cache
	Files blob.Store
	Log   *slog.Logger
	// Clock dates what is stored, and is the present of rules. Leases and the ages of files go by the real time.
	Clock func() time.Time
	// Forget erases a customer and their number from the other services. It is repeated until it succeeds.
	Forget func(context.Context, ident.Merchant, ident.ID, phone.Number) error
	// Purge removes erased customers from the other services' files, and from all databases' unused space.
	Purge directory.Purge
	// SetSuspended stops or frees all of a merchant's sending. It is repeated until it succeeds.
	SetSuspended func(ctx context.Context, merchant ident.Merchant, suspended bool) error
	// TellConsent is repeated until it succeeds.
	TellConsent directory.Tell
	Logins      *token.Mint
	PublicURL   string
	Memory      *memory.Budget
	Scheduler   job.Scheduler
	InTouch     inactive.InTouch
	// KeptRules returns the rules and fields that coming campaigns need.
	KeptRules func(context.Context, ident.Merchant) ([]directory.NamedRule, error)
}

// Service is the customer service, by job.
type Service struct {
	Merchants *merchant.Service
	Accounts  *account.Accounts
	Audit     *audit.Log
	Directory *directory.Directory
	Imports   *imports.Imports
	Inactive  *inactive.Archiver
	PhoneBook *directory.PhoneBook
	Segments  *segment.Segments

	log    *slog.Logger
	outbox *outbox.Outbox
	purge  directory.Purge
}

// New returns the service.
func New(needs Needs) *Service {
	events := outbox.New(needs.DB, Schema.Service, needs.Log, needs.Clock)
	phoneBook := directory.NewPhoneBook(needs.DB, needs.Cache)
	customers := directory.New(needs.DB, events, needs.Clock, func(ctx context.Context, merchant ident.Merchant, id ident.ID, number phone.Number) error {
		return errors.Join(needs.Forget(ctx, merchant, id, number), phoneBook.Forget(ctx, merchant, number))
	})
	customers.KeptRules = needs.KeptRules
	customers.ShareConsent(needs.TellConsent)
	segments := segment.New(needs.DB, needs.Files, needs.Log, needs.Clock, needs.Memory)
	files := imports.New(needs.DB, needs.Files, customers, needs.Memory, needs.Log, needs.Clock)
	files.KeepRows = segments.KeepRows
	return &Service{
		Merchants: merchant.New(needs.DB, needs.Cache, needs.Clock),
		Accounts: account.New(account.Needs{
			DB: needs.DB, Outbox: events, Log: needs.Log, Logins: needs.Logins, PublicURL: needs.PublicURL, Clock: needs.Clock,
			SetSuspended: needs.SetSuspended, Cache: needs.Cache,
		}),
		Audit:     audit.New(needs.DB, needs.Clock),
		Directory: customers,
		PhoneBook: phoneBook,
		Imports:   files,
		Inactive: inactive.New(inactive.Needs{
			DB: needs.DB, Outbox: events, Directory: customers, Scheduler: needs.Scheduler, InTouch: needs.InTouch, Clock: needs.Clock,
		}),
		Segments: segments,
		log:      needs.Log,
		outbox:   events,
		purge:    needs.Purge,
	}
}

// Run does the service's background work until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var background sync.WaitGroup
	background.Go(func() { s.outbox.Run(ctx) })
	background.Go(func() { s.Directory.Run(ctx, s.log) })
	background.Go(func() { s.Merchants.Run(ctx, s.log) })
	background.Go(func() { s.runPurges(ctx) })
	background.Go(func() { s.Accounts.Run(ctx) })
	background.Go(func() { s.Segments.Run(ctx) })
	background.Go(func() { s.Imports.Run(ctx) })
	background.Wait()
}
