// Package delivery is the service that sends: channels, templates, the blacklist, and the ledger with one row for every
// message. It promises that every recipient is accounted for, and that no crash sends a message twice.
package delivery

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/cache"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/infra/keyring"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/infra/queue"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/archive"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/batch"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/binding"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/callback"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/consent"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/dispatch"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/statistics"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ticket"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/wallet"
)

// Schema is the service's tables.
var Schema = store.Schema

const (
	cleanupInterval = time.Minute
	recheckInterval = 2 * time.Second
	// A receipt can arrive before the answer to its send is recorded, but no earlier than a call takes. So only the unmatched
	// receipts of the last few minutes are retried often.
	earlyReceiptInterval = 500 * time.Millisecond
	earlyReceiptWindow   = 5 * time.Minute
)

// Deps is what the service works with.
type Deps struct {
	DB        *db.DB
	Cache     *cache.Cache
	Keys      *keyring.Keyring
	Log       *slog.Logger
	Providers []provider.Kind
	PublicURL string
	Clock     func() time.Time
	Memory    *memory.Budget
	// Tickets shares campaigns out among the nodes. If it is nil, every node claims from every campaign.
	Tickets queue.Queue
	// Index copies message.Log to the search server. If it is nil, the ledger answers every search.
	Index *indexer.Indexer
	// RetryDelays returns the delays for channels that set none of their own.
	RetryDelays func() []time.Duration
	Customers   template.Customers
	Consents    consent.Customers
	// AdmitSingle limits the single messages to one number.
	AdmitSingle message.Admit
	// Report tells a campaign the state of its batch. It is repeated until it succeeds.
	Report func(context.Context, messaging.Report) error
	// Archived tells a campaign that its batch is in the archive. It is repeated until it succeeds.
	Archived func(ctx context.Context, merchant ident.Merchant, campaign, batch ident.ID) error
	// WithNacos is set if the platform's channels may have their secrets from Nacos.
	WithNacos bool

	// Files holds the saved logs.
	Files   blob.Store
	OldCopy OldCopyDeps

	// Retention must ask for the settings in force, and fail rather than return defaults, because messages are deleted by it.
	Retention func(context.Context) (Retention, error)
	// RunJobSoon has the scheduler run a job ahead of its time.
	RunJobSoon func(context.Context, job.Ref) error
	// DropOldRunIndices drops the scheduler's old search indices.
	DropOldRunIndices func(context.Context) error
	// ForgetRateLimits deletes what the rate limits have counted for a number.
	ForgetRateLimits func(context.Context, ident.Merchant, phone.Number) error
	// CampaignNames and LowBalances are for alerts. LowBalances returns the thresholds that merchants have set.
	CampaignNames wallet.CampaignNames
	LowBalances   func(context.Context) (map[ident.Merchant]money.Amount, error)
}

// Service is the delivery service. Each exported field is one of its parts.
type Service struct {
	Archive    *archive.Service
	Batches    *batch.Service
	Bindings   *binding.Service
	Callbacks  *callback.Service
	Channels   *channel.Service
	Consent    *consent.Service
	Messages   *message.Service
	Statistics *statistics.Service
	Templates  *template.Service
	Wallets    *wallet.Service

	// Run drives these. A test may take their steps itself instead.
	Dispatcher *dispatch.Dispatcher
	Outbox     *outbox.Outbox

	deps    Deps
	ledger  *ledger.Ledger
	tickets *ticket.Service
	inboxOf func(store.Channel) provider.Inbox
}

// New returns the service.
func New(deps Deps) *Service {
	events := outbox.New(deps.DB, Schema.Service, deps.Log, deps.Clock)
	ledger.Reported.Handle(events, deps.Report)
	archive.Archived.Handle(events, func(ctx context.Context, n archive.Notice) error {
		return deps.Archived(ctx, n.Merchant, n.Campaign, n.Batch)
	})
	ledger := ledger.New(deps.DB, deps.Keys, events, deps.Clock, deps.Index)
	templates := template.New(ledger, deps.Customers, deps.Cache)
	channels := channel.New(ledger, deps.Providers, deps.PublicURL)
	channels.WithNacos = deps.WithNacos
	batches := batch.New(ledger, channels, deps.Log)
	callbacks := callback.New(ledger, channels)
	inboxOf := func(c store.Channel) provider.Inbox { return callbacks.Inbox(c, deps.Log) }
	s := &Service{
		Archive: archive.New(ledger, batches), Batches: batches, Callbacks: callbacks, Channels: channels,
		Consent: consent.New(ledger, deps.Consents, deps.Memory), Messages: message.New(ledger, templates, channels, inboxOf, deps.AdmitSingle),
		Statistics: statistics.New(ledger), Templates: templates, Wallets: wallet.New(ledger),
		deps: deps, ledger: ledger, inboxOf: inboxOf, Outbox: events,
		Bindings:   binding.New(ledger, templates, channels.Sender, deps.Log),
		Dispatcher: dispatch.New(dispatch.Deps{Ledger: ledger, Sender: channels.Sender, RetryDelays: deps.RetryDelays, Log: deps.Log}),
	}
	if deps.Tickets != nil {
		s.tickets = ticket.New(deps.DB, deps.Tickets, s.Dispatcher, deps.Log)
		s.Dispatcher.HasTicket = s.tickets.Holds
	}
	return s
}

// Run sends until ctx ends, and returns once the calls in flight are recorded.
func (s *Service) Run(ctx context.Context) {
	if err := s.Callbacks.SuspectOpenPulls(ctx); err != nil && ctx.Err() == nil { // Such pulls are still noticed later, when they are next due.
		s.deps.Log.ErrorContext(ctx, "looking for pulls that a crash has cut off failed", "error", err)
	}
	var background sync.WaitGroup
	background.Go(func() { s.Outbox.Run(ctx) })
	background.Go(func() { s.Bindings.Run(ctx) })
	background.Go(func() { s.Consent.RunUpgrade(ctx, s.deps.Log) })
	background.Go(func() { loop.Run(ctx, s.deps.Log, "tidy delivery", cleanupInterval, nil, s.cleanUp) })
	background.Go(func() { loop.Run(ctx, s.deps.Log, "end rests", cleanupInterval, nil, s.Consent.DeleteExpired) })
	background.Go(func() { loop.Run(ctx, s.deps.Log, "charge unknowns", cleanupInterval, nil, s.Wallets.ChargeUnknowns) })
	background.Go(func() {
		loop.Run(ctx, s.deps.Log, "early receipts", earlyReceiptInterval, nil, func(ctx context.Context) (bool, error) {
			return s.Callbacks.MatchEarlyReceipts(ctx, earlyReceiptWindow)
		})
	})
	background.Go(func() { loop.Run(ctx, s.deps.Log, "recheck replies", recheckInterval, nil, s.Callbacks.Recheck) })
	if s.tickets != nil {
		background.Go(func() { s.tickets.Run(ctx) })
	}
	linked, disconnect := context.WithCancel(context.WithoutCancel(ctx)) // Connections to providers stay up until the calls in flight have ended.
	background.Go(func() { s.Channels.RunReceivers(linked, s.deps.Log, s.inboxOf) })
	s.Dispatcher.Run(ctx)
	disconnect()
	background.Wait()
}

func (s *Service) cleanUp(ctx context.Context) (bool, error) {
	more, err := s.Callbacks.CleanUp(ctx)
	moreKeys, keysErr := s.Messages.DeleteExpiredKeys(ctx)
	return more || moreKeys, errors.Join(err, keysErr, s.Channels.EndPullsOfDeleted(ctx))
}
