// Package customer is the service that stores merchants and their users, and each merchant's customers, imports and
// segments.
package customer

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/cache"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/token"
	"github.com/hongyan-sms/hongyan/internal/service"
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

// Deps is what the service works with.
type Deps struct {
	DB    *db.DB
	Cache *cache.Cache
	Files blob.Store
	Log   *slog.Logger
	// Clock gives the time for what is stored, and for rules that refer to today. Leases and the ages of files use the real time.
	Clock func() time.Time
	// Erasure is what the services do when a customer is erased.
	Erasure service.ErasureSteps
	// DeleteExports deletes a merchant's stored exports that were begun before an ID was issued.
	DeleteExports func(ctx context.Context, merchant ident.Merchant, before ident.ID) error
	// SetSuspended stops or resumes all of a merchant's sending. It is repeated until it succeeds.
	SetSuspended func(ctx context.Context, merchant ident.Merchant, suspended bool) error
	// SyncConsent sends changes of consent to the delivery service. It is retried until it succeeds.
	SyncConsent    directory.SyncConsentFunc
	Logins         *token.Signer
	PublicURL      string
	Memory         *memory.Budget
	Scheduler      job.Scheduler
	RecentlyActive inactive.RecentlyActiveFunc
	// CampaignRules returns the rules and fields that campaigns yet to be sent depend on.
	CampaignRules func(context.Context, ident.Merchant) ([]directory.NamedRule, error)
}

// Service is the customer service. Each exported field is one of its parts.
type Service struct {
	Merchants *merchant.Service
	Accounts  *account.Accounts
	Audit     *audit.Log
	Directory *directory.Directory
	Imports   *imports.Imports
	Inactive  *inactive.Archiver
	Lookup    *directory.CachedLookup
	Segments  *segment.Segments
	// ImportPipeline runs the import jobs of every kind that the service registers.
	ImportPipeline *importing.Pipeline

	log           *slog.Logger
	outbox        *outbox.Outbox
	erasure       service.ErasureSteps
	deleteExports func(context.Context, ident.Merchant, ident.ID) error
}

// New returns the service.
func New(deps Deps) *Service {
	events := outbox.New(deps.DB, Schema.Service, deps.Log, deps.Clock)
	s := &Service{
		Merchants: merchant.New(deps.DB, deps.Cache, deps.Clock),
		Audit:     audit.New(deps.DB, deps.Clock),
		Lookup:    directory.NewCachedLookup(deps.DB, deps.Cache),
		Segments:  segment.New(deps.DB, deps.Files, deps.Log, deps.Clock, deps.Memory),

		log:           deps.Log,
		outbox:        events,
		erasure:       deps.Erasure,
		deleteExports: deps.DeleteExports,
	}
	s.Directory = directory.New(deps.DB, events, deps.Clock, s.forget)
	s.Directory.CampaignRules = deps.CampaignRules
	s.Directory.SetConsentSync(deps.SyncConsent)
	s.ImportPipeline = importing.New(importing.Deps{
		DB: deps.DB, Table: store.Imports, Files: importing.Files{Store: deps.Files, Folder: "imports"}, Budget: deps.Memory, Log: deps.Log, Clock: deps.Clock,
	})
	s.Imports = imports.New(s.ImportPipeline, s.Directory, s.Segments.SaveImportRows)
	s.Imports.OnStored = s.Segments.Warm
	s.Accounts = account.New(account.Deps{
		DB: deps.DB, Outbox: events, Log: deps.Log, Logins: deps.Logins, PublicURL: deps.PublicURL, Clock: deps.Clock,
		SetSuspended: deps.SetSuspended, Cache: deps.Cache,
	})
	s.Inactive = inactive.New(inactive.Deps{
		DB: deps.DB, Outbox: events, Directory: s.Directory, Scheduler: deps.Scheduler, RecentlyActive: deps.RecentlyActive, Clock: deps.Clock,
	})
	return s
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
	background.Go(func() { s.ImportPipeline.Run(ctx) })
	background.Wait()
}
