// Package campaign is the service that turns a template and some segments into a batch of messages.
//
// A campaign's row and its messages are in different databases, and exist together or not at all. A launch is prepared
// in a closed batch, decided by one change to the campaign's row, and finished by a command from the outbox. After a
// crash a decided launch is finished, and an undecided one is discarded and made again.
//
// A command sets the state of a campaign's batch, and the delivery service applies it. Commands are numbered by revision,
// so one that arrives late or twice changes nothing. A preflight works out what a launch would do, and sends nothing. The
// API and the database call it a statement. Launches and preflights run under a lease (package lease).
package campaign

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/cache"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/failpoint"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

// Schema is the service's tables.
var Schema = store.Schema

const commandTopic outbox.Topic[messaging.Command] = "campaign.directed.v1"

var errNotFound = problem.Define(problem.NotFound, "campaign_not_found", "there is no such campaign", "活动不存在")

// Audiences is what a campaign needs of the customer service.
type Audiences struct {
	Check       func(ctx context.Context, merchant ident.Merchant, segments []ident.ID) error                                                                     `rpc:"Check"`
	Rules       func(ctx context.Context, merchant ident.Merchant, segments []ident.ID) (map[ident.ID]rule.Segment, error)                                        `rpc:"Rules"`
	RuleEditors func(ctx context.Context, merchant ident.Merchant, segments []ident.ID, since time.Time) ([]ident.ID, error)                                      `rpc:"RuleEditors"`
	Size        func(ctx context.Context, merchant ident.Merchant, wanted rule.Audience) (int, error)                                                             `rpc:"Size"`
	Attributes  func(ctx context.Context, merchant ident.Merchant, wanted rule.Audience) ([]string, error)                                                        `rpc:"Attributes"`
	Members     func(ctx context.Context, merchant ident.Merchant, wanted rule.Audience, fields []string, after phone.Number, limit int) ([]sms.Recipient, error) `rpc:"Members"`
	Freeze      func(ctx context.Context, merchant ident.Merchant, audience ident.ID, wanted rule.Audience, fields []string) (int, error)                         `rpc:"Freeze"`
	Page        func(ctx context.Context, merchant ident.Merchant, audience ident.ID, number int) ([]sms.Recipient, error)                                        `rpc:"Page"`
	Release     func(ctx context.Context, merchant ident.Merchant, audience ident.ID) error                                                                       `rpc:"Release"`
}

// Batches is what a campaign needs of the delivery service.
type Batches struct {
	Check func(ctx context.Context, merchant ident.Merchant, template ident.ID, channels []ident.ID) error `rpc:"Check"`
	// Sync asks providers about a text's approvals. It waits only briefly, and a provider's failure is not its error.
	Sync       func(ctx context.Context, merchant ident.Merchant, terms messaging.SendOptions) error                                                               `rpc:"Sync"`
	Quote      func(ctx context.Context, merchant ident.Merchant, terms messaging.SendOptions) (messaging.Quote, error)                                            `rpc:"Quote"`
	Texts      func(ctx context.Context, merchant ident.Merchant, templates []ident.ID) (map[ident.ID]messaging.TemplateText, error)                               `rpc:"Texts"`
	Warnings   func(ctx context.Context, wording sms.Wording, attributes []string) ([]sms.Warning, error)                                                          `rpc:"Warnings"`
	TextEditor func(ctx context.Context, merchant ident.Merchant, template ident.ID, since time.Time) (ident.ID, error)                                            `rpc:"TextEditor"`
	Preflight  func(ctx context.Context, merchant ident.Merchant, request messaging.PreflightRequest, recipients []sms.Recipient) (messaging.PreflightPage, error) `rpc:"Preflight"`
	Begin      func(ctx context.Context, merchant ident.Merchant, launch messaging.Launch) error                                                                   `rpc:"Begin"`
	Stage      func(ctx context.Context, merchant ident.Merchant, batch ident.ID, offset int64, recipients []sms.Recipient) error                                  `rpc:"Stage"`
	Apply      func(ctx context.Context, command messaging.Command) error                                                                                          `rpc:"Apply"`
	Progress   func(ctx context.Context, merchant ident.Merchant, batches []ident.ID) ([]messaging.Progress, error)                                                `rpc:"Progress"`
}

// Deps is the service's dependencies.
type Deps struct {
	DB        *db.DB
	Cache     *cache.Cache
	Log       *slog.Logger
	Clock     func() time.Time
	Audiences Audiences
	Batches   Batches
	// LaunchLease is how long a launch or a preflight may go without renewing its lease before another node starts it again.
	LaunchLease func() time.Duration
	// Deleted tells the other services that a campaign is gone. It is repeated until it succeeds.
	Deleted   func(context.Context, ident.Merchant, ident.ID) error
	Scheduler job.Scheduler
	// Suspended reports whether a merchant may not send.
	Suspended func(context.Context, ident.Merchant) (bool, error)
	// People returns the users who have a scope.
	People func(context.Context, ident.Merchant, access.Scope) ([]access.Actor, error)
	// Copied puts a recurring job's launch in the audit log. It is repeated until it succeeds.
	Copied func(context.Context, Copy) error
}

// Service is the campaign service.
type Service struct {
	deps   Deps
	outbox *outbox.Outbox
	// launchDue and preflightDue wake the loops when there is a launch or a preflight to run.
	launchDue, preflightDue loop.Signal
	// freezing holds a signal for each campaign whose launch has a request waiting for its audience to be frozen.
	freezing sync.Map
	upgraded atomic.Bool
}

// New returns the service.
func New(deps Deps) *Service {
	s := &Service{deps: deps, outbox: outbox.New(deps.DB, Schema.Service, deps.Log, deps.Clock), launchDue: loop.NewSignal(), preflightDue: loop.NewSignal()}
	commandTopic.Handle(s.outbox, func(ctx context.Context, command messaging.Command) error {
		err := deps.Batches.Apply(ctx, command)
		failpoint.Reach("launch.finished")
		return err
	})
	deletedTopic.Handle(s.outbox, func(ctx context.Context, r campaignRef) error {
		return errors.Join(deps.Deleted(ctx, r.Merchant, r.Campaign), s.syncJob(ctx, r))
	})
	rescheduledTopic.Handle(s.outbox, s.syncJob)
	copiedTopic.Handle(s.outbox, deps.Copied)
	return s
}

// Run launches campaigns, runs preflights, and recovers both after a crash, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var background sync.WaitGroup
	background.Go(func() { s.outbox.Run(ctx) })
	background.Go(func() { loop.Run(ctx, s.deps.Log, "tidy statements", time.Minute, nil, s.deleteOldPreflights) })
	for range preflightWorkers {
		background.Go(func() { loop.Run(ctx, s.deps.Log, "statements", time.Second, s.preflightDue, s.runNextPreflight) })
	}
	s.runLaunches(ctx)
	background.Wait()
}

// now returns the time, truncated to the precision with which it is stored.
func (s *Service) now() time.Time { return s.deps.Clock().UTC().Truncate(time.Millisecond) }
