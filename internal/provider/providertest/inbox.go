package providertest

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// Inbox keeps in memory what a Receiver receives.
type Inbox struct {
	mutex     sync.Mutex
	inbound   provider.Inbound
	malformed int
	err       error
	stores    int
	held      sync.RWMutex
}

// Store implements provider.Inbox.
func (i *Inbox) Store(_ context.Context, inbound provider.Inbound) error {
	i.mutex.Lock()
	i.stores++
	i.mutex.Unlock()
	i.held.RLock()
	defer i.held.RUnlock()
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if i.err == nil {
		i.inbound.Receipts = append(i.inbound.Receipts, inbound.Receipts...)
		i.inbound.Replies = append(i.inbound.Replies, inbound.Replies...)
	}
	return i.err
}

// CountMalformed implements provider.Inbox.
func (i *Inbox) CountMalformed(context.Context) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.malformed++
}

// Pull implements provider.Inbox.
func (i *Inbox) Pull(ctx context.Context, _ provider.Source, fetch func(context.Context) provider.PullResult) provider.PullResult {
	pulled := fetch(ctx)
	for range pulled.Unreadable {
		i.CountMalformed(ctx)
	}
	if i.Store(ctx, pulled.Inbound) == nil && pulled.Delete != nil {
		pulled.Code = pulled.Delete(ctx)
	}
	return pulled
}

// Fail makes Store return an error, or with nil work again.
func (i *Inbox) Fail(err error) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.err = err
}

// Hold makes Store wait until release is called, which may be done more than once.
func (i *Inbox) Hold() (release func()) {
	i.held.Lock()
	return sync.OnceFunc(i.held.Unlock)
}

// Stores counts the calls of Store that have begun.
func (i *Inbox) Stores() int {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	return i.stores
}

// Seen returns what was stored, and how much could not be read.
func (i *Inbox) Seen() (inbound provider.Inbound, malformed int) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	return provider.Inbound{Receipts: slices.Clone(i.inbound.Receipts), Replies: slices.Clone(i.inbound.Replies)}, i.malformed
}

// OpenIdle makes a Puller that does not run, so that the test makes each pull.
func OpenIdle(t testing.TB, kind func(*egress.Client) provider.Kind, config map[string]any) (provider.Puller, *Inbox) {
	client := egress.New(egress.Anywhere)
	t.Cleanup(client.Close)
	sender, err := kind(client).Open(setup(t, config))
	require.NoError(t, err)
	return sender.(provider.Puller), &Inbox{}
}
