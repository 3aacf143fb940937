// Package alerting watches the platform, and notifies the operator or the merchant concerned of its faults.
//
// It has its own loop, since the scheduler is among the things that it watches. Every node runs the watches that see
// only that node. One node at a time runs the other watches and sends the notifications. A notification is decided in a
// transaction and leaves through an outbox, so neither a crash nor a second node loses or repeats it.
package alerting

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

const roundInterval = 15 * time.Second

// Channel is one of a recipient's own channels to staff.
type Channel struct {
	ID   ident.ID
	Name string
	// Address is which of a person's addresses it needs, if any.
	Address          string
	Webhook, Enabled bool
}

// Deps is what the service works with.
type Deps struct {
	DB    *db.DB
	Log   *slog.Logger
	Clock func() time.Time
	// Scheduler is the watch that reports alert.SchedulerSilent.
	Scheduler alert.Watch
	// Watches give the same answer on every node, and NodeWatches see only their own node. Their names are stored.
	Watches, NodeWatches map[string]alert.Watch
	// Channels returns some recipients' channels, in order of priority.
	Channels func(context.Context, []ident.Merchant) (map[ident.Merchant][]Channel, error)
	// Addresses lists the kinds of address that a channel may need.
	Addresses []string
	// Language returns the language of a recipient that has chosen none.
	Language     func(context.Context, ident.Merchant) (problem.Language, error)
	Notify       func(context.Context, ident.Merchant, []ident.ID, ...messaging.Notification) ([]messaging.MessageID, error)
	HeartbeatURL func() string
	// Proxy is used for the heartbeat. It may be nil.
	Proxy     *url.URL
	PublicURL string
}

// Service raises and resolves alerts.
type Service struct {
	deps     Deps
	outbox   *outbox.Outbox
	reporter *Reporter
	// roundMutex keeps this node's rounds from overlapping.
	roundMutex sync.Mutex
}

// New returns the service.
func New(deps Deps) *Service {
	s := &Service{deps: deps, outbox: outbox.New(deps.DB, store.Schema.Service, deps.Log, deps.Clock)}
	s.reporter = NewReporter(deps.NodeWatches, s.Record)
	notificationTopic.Handle(s.outbox, s.send)
	return s
}

// Run watches until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var background sync.WaitGroup
	defer background.Wait()
	background.Go(func() { s.outbox.Run(ctx) })
	awaitFirstRound(ctx)
	loop.Run(ctx, s.deps.Log, "alerts", roundInterval, nil, func(ctx context.Context) (bool, error) { return false, s.round(ctx, false) })
}

// awaitFirstRound waits one interval, so that parts which have just started, such as the scheduler, can show that they
// work.
func awaitFirstRound(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(roundInterval):
	}
}

// Round runs every watch now, even if another node has just done so, and hands the notifications to the ledger.
func (s *Service) Round(ctx context.Context) error {
	err := s.round(ctx, true)
	_, unsent := s.outbox.Step(ctx)
	return errors.Join(err, unsent)
}

func (s *Service) round(ctx context.Context, early bool) error {
	s.roundMutex.Lock()
	defer s.roundMutex.Unlock()
	return errors.Join(s.reporter.Round(ctx), s.watchPlatform(ctx, early))
}

func (s *Service) now() time.Time { return s.deps.Clock().UTC().Truncate(time.Millisecond) }

// write runs work while no other node can change alerts, or their recipients.
func (s *Service) write(ctx context.Context, work func(*db.Tx, store.Round) error) error {
	return s.deps.DB.Write(ctx, func(tx *db.Tx) error {
		round, err := store.LockRound(ctx, tx)
		if err != nil {
			return err
		}
		return work(tx, round)
	})
}
