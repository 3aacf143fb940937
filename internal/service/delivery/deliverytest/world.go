// Package deliverytest starts the delivery service alone, for tests of the ledger. The service is the real one on a real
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
	"github.com/hongyan-sms/hongyan/internal/infra/keyring"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun"
	"github.com/hongyan-sms/hongyan/internal/provider/dingtalk"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent"
	"github.com/hongyan-sms/hongyan/internal/provider/webhook"
	"github.com/hongyan-sms/hongyan/internal/provider/wecom"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/dispatch"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

// T is a *testing.T, or a property test's *rapid.T.
type T interface {
	require.TestingT
	Context() context.Context
}

// World is the service, and what the provider and the campaigns have seen of it.
type World struct {
	*delivery.Service
	DB *db.DB
	// Now is the time on every node. It stands still until the test changes it.
	Now time.Time

	// Taken has, by message ID, the channel of each copy that would have reached a person.
	Taken map[string][]ident.ID
	// Receipts is what a lookup finds, by message ID, and Asked counts the messages that were looked up.
	Receipts map[string]*provider.Receipt
	Asked    int
	// Reports has the last that each campaign was sent by RunOutbox.
	Reports map[ident.ID]messaging.Report

	t    T
	deps delivery.Deps
}

// Start makes a test parallel, and returns a world on a database of its own with the dispatcher of its first node.
func Start(t *testing.T) (*World, *dispatch.Dispatcher) {
	t.Parallel()
	w := New(t, dbtest.Open(t, delivery.Schema))
	return w, w.Dispatcher
}

// New returns a world on a database.
func New(t T, database *db.DB) *World {
	keys, err := keyring.Open(t.Context(), database, delivery.Schema.Service, make([]byte, keyring.KeySize))
	require.NoError(t, err)
	w := &World{
		DB: database, Now: time.Date(2027, 1, 4, 2, 59, 50, 0, time.UTC),
		Taken: map[string][]ident.ID{}, Reports: map[ident.ID]messaging.Report{}, t: t,
	}
	client := egress.New(egress.Anywhere)
	w.deps = delivery.Deps{
		DB: database, Keys: keys, Log: slog.New(slog.DiscardHandler), Clock: func() time.Time { return w.Now },
		Providers: []provider.Kind{
			{Name: FakeKind, Open: w.openFake},
			httpgateway.Kind(client), webhook.Kind(client), dingtalk.Robot(client), wecom.Robot(client),
			aliyun.Kind(client), tencent.Kind(client),
		},
		Customers:   template.Customers{Attributes: func(context.Context, ident.Merchant) ([]string, error) { return nil, nil }},
		RetryDelays: func() []time.Duration { return []time.Duration{0, time.Second} },
		Memory:      memory.Fixed(memory.Least),
		Report: func(_ context.Context, report messaging.Report) error {
			w.Reports[report.Campaign] = report
			return nil
		},
	}
	w.deps.Consents.FollowBlacklist = func(context.Context, ident.Merchant, []phone.Number) error { return nil }
	w.Service = delivery.New(w.deps)
	return w
}

// Node returns the dispatcher of one more node, which shares only the database and the clock with the others.
func (w *World) Node() *dispatch.Dispatcher { return delivery.New(w.deps).Dispatcher }

// Advance moves the clock.
func (w *World) Advance(by time.Duration) { w.Now = w.Now.Add(by) }

// RunOutbox delivers the events that commits have left.
func (w *World) RunOutbox() { w.Finish(w.Outbox.Step) }

// Finish repeats a step of background work until it has no more to do.
func (w *World) Finish(step func(context.Context) (more bool, err error)) {
	for more := true; more; {
		var err error
		more, err = step(w.t.Context())
		require.NoError(w.t, err)
	}
}
