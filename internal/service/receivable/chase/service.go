// Package chase notifies staff of overdue receivables: it scans the books, grades the risk, picks the recipients, and
// sends digests. A receivable enters one digest per person per business date, however many scans or nodes see it.
package chase

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/token"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

const pollInterval = time.Second

// Notifications is the ledger, as far as digests use it.
type Notifications struct {
	Notify   func(ctx context.Context, merchant ident.Merchant, channels []ident.ID, notifications ...messaging.Notification) ([]messaging.MessageID, error) `rpc:"Notify"`
	Statuses func(ctx context.Context, merchant ident.Merchant, ids []messaging.MessageID) ([]messaging.Status, error)                                       `rpc:"Statuses"`
	Withdraw func(ctx context.Context, merchant ident.Merchant, id messaging.MessageID) error                                                                `rpc:"Withdraw"`
}

// Channel is a channel that a merchant may use.
type Channel struct {
	ID  ident.ID
	SMS bool
	// Down is set while it is off or failing.
	Down bool
}

// Announcement is an SMS which says only that a digest is waiting. Its key makes it safe to repeat.
type Announcement struct {
	Key      string
	To       phone.Number
	Template ident.ID
	Channels []ident.ID
}

// Deps is what the service works with.
type Deps struct {
	DB            *db.DB
	Log           *slog.Logger
	Clock         func() time.Time
	Links         *token.Signer
	PublicURL     string
	Jobs          job.Scheduler
	Notifications Notifications
	Merchant      func(context.Context, ident.Merchant) (store.Merchant, error)
	Channels      func(context.Context, ident.Merchant) ([]Channel, error)
	// NoticeTemplate checks a merchant's template or, given none, makes one with a body.
	NoticeTemplate func(ctx context.Context, merchant store.Merchant, id ident.ID, body string) (ident.ID, error)
	Announce       func(context.Context, store.Merchant, Announcement) error
	// Held reports whether digests must wait, because the data may be an old copy.
	Held func(context.Context) (bool, error)
}

// Service chases receivables.
type Service struct {
	deps          Deps
	outbox        *outbox.Outbox
	scans, pushes loop.Signal
	// pushing holds a mutex for each merchant. It only saves this node from composing a digest twice: the ledger's keys
	// prevent duplicates.
	pushing sync.Map
	// firstSeen holds, for each merchant, when this node first saw changes that have no scan yet.
	firstSeen sync.Map
}

// New returns the service.
func New(deps Deps) *Service {
	s := &Service{deps: deps, outbox: outbox.New(deps.DB, store.Schema.Service, deps.Log, deps.Clock), scans: loop.NewSignal(), pushes: loop.NewSignal()}
	policyChanged.Handle(s.outbox, s.onPolicyChanged)
	return s
}

// Run does the background work until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var background sync.WaitGroup
	background.Go(func() { s.outbox.Run(ctx) })
	background.Go(func() {
		loop.Run(ctx, s.deps.Log, "notice changed receivables", pollInterval, nil, s.scheduleChangeScans)
	})
	background.Go(func() { loop.Run(ctx, s.deps.Log, "scan receivables", pollInterval, s.scans, s.runNextScan) })
	background.Go(func() {
		loop.Run(ctx, s.deps.Log, "push digests", pollInterval, s.pushes, s.forBacklogs(store.Queued, s.push))
	})
	background.Go(func() {
		loop.Run(ctx, s.deps.Log, "follow digests", pollInterval, nil, s.forBacklogs(store.Sending, s.syncStatuses))
	})
	background.Wait()
}

// forBacklogs returns a step that calls handle for each merchant with digests in a state. One merchant's failure does
// not stop the others.
func (s *Service) forBacklogs(state string, handle func(context.Context, ident.Merchant) error) loop.Step {
	return func(ctx context.Context) (bool, error) {
		backlogs, err := s.backlogs(ctx, state)
		for _, backlog := range backlogs {
			if failed := handle(ctx, backlog.Merchant); failed != nil {
				err = errors.Join(err, fmt.Errorf("merchant %s: %w", backlog.Merchant, failed))
			}
		}
		return false, err
	}
}
