// Package deliverytest starts the delivery service alone, for tests of its packages. The service is the real one on a real
// database, but nothing runs in the background: the test moves the clock, runs each round, and answers each call.
package deliverytest

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/infra/keyring"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun"
	"github.com/hongyan-sms/hongyan/internal/provider/dingtalk"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway"
	"github.com/hongyan-sms/hongyan/internal/provider/sandbox"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent"
	"github.com/hongyan-sms/hongyan/internal/provider/webhook"
	"github.com/hongyan-sms/hongyan/internal/provider/wecom"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/dispatch"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

// T is a *testing.T, or a property test's *rapid.T.
type T interface {
	require.TestingT
	Context() context.Context
}

// Env is the delivery service, with a record of what it has sent to the fake provider and reported to campaigns.
type Env struct {
	*delivery.Service
	DB *db.DB
	// Now is the time on every node. Only the test changes it.
	Now time.Time

	// Taken has, by message ID, the channel of each copy that would have reached a person.
	Taken map[string][]ident.ID
	// Receipts is what a lookup finds, by message ID, and Lookups counts the messages that were looked up.
	Receipts map[string]*provider.Receipt
	Lookups  int
	// Reports has the latest report that RunOutbox has delivered for each campaign.
	Reports map[ident.ID]messaging.Report

	t    T
	deps delivery.Deps
}

// Start makes a test parallel, and returns an Env on a database of its own with the dispatcher of its first node.
func Start(t *testing.T) (*Env, *dispatch.Dispatcher) {
	t.Parallel()
	env := New(t, dbtest.Open(t, delivery.Schema))
	return env, env.Dispatcher
}

// New returns an Env on a database.
func New(t T, database *db.DB) *Env {
	keys, err := keyring.Open(t.Context(), database, delivery.Schema.Service, make([]byte, keyring.KeySize))
	require.NoError(t, err)
	env := &Env{
		DB: database, Now: time.Date(2027, 1, 4, 2, 59, 50, 0, time.UTC),
		Taken: map[string][]ident.ID{}, Reports: map[ident.ID]messaging.Report{}, t: t,
	}
	client := egress.New(egress.Anywhere)
	env.deps = delivery.Deps{
		DB: database, Keys: keys, Log: slog.New(slog.DiscardHandler), Clock: func() time.Time { return env.Now },
		Providers: []provider.Kind{
			{Name: FakeKind, Open: env.openFake},
			httpgateway.Kind(client), webhook.Kind(client), dingtalk.Robot(client), wecom.Robot(client),
			aliyun.Kind(client), tencent.Kind(client), sandbox.Kind(),
		},
		Customers:   template.Customers{Attributes: func(context.Context, ident.Merchant) ([]string, error) { return nil, nil }},
		RetryDelays: func() []time.Duration { return []time.Duration{0, time.Second} },
		Memory:      memory.Fixed(memory.MinSize),
		Report: func(_ context.Context, report messaging.Report) error {
			env.Reports[report.Campaign] = report
			return nil
		},
	}
	env.deps.Consents.SyncOptOuts = func(context.Context, ident.Merchant, []phone.Number) error { return nil }
	env.Service = delivery.New(env.deps)
	return env
}

// NewDispatcher returns the dispatcher of one more node, which shares only the database and the clock with the others.
func (env *Env) NewDispatcher() *dispatch.Dispatcher { return delivery.New(env.deps).Dispatcher }

// MarkForIndex makes the ledger mark its changes for a search index. Nothing reads the marks.
func (env *Env) MarkForIndex() {
	env.deps.Index = indexer.New(message.Log(), env.DB, nil, nil, env.deps.Log)
	env.Service = delivery.New(env.deps)
}

// Advance moves the clock.
func (env *Env) Advance(by time.Duration) { env.Now = env.Now.Add(by) }

// RunOutbox delivers the events that commits have left.
func (env *Env) RunOutbox() { env.RunUntilIdle(env.Outbox.Step) }

// RunUntilIdle repeats a step of background work until it has no more to do.
func (env *Env) RunUntilIdle(step func(context.Context) (more bool, err error)) {
	for more := true; more; {
		var err error
		more, err = step(env.t.Context())
		require.NoError(env.t, err)
	}
}
