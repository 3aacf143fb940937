// Package cache keeps copies of rows in the process and, if there is one, in a store that all nodes share.
//
// No copy is ever invalidated. Each carries the value that a counter in the database had before the copy was read, and
// is used only until that counter is raised. So a slow load, or a store that is stale, wiped or unreachable, can cost
// time but never bring an old value back. See scope.go for how soon a node learns that a counter was raised.
package cache

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

const (
	maxLocalCopies = 10_000
	// MaxConcurrentLoads leaves most of the database's connections to other work when many copies expire together.
	MaxConcurrentLoads = 6
)

// Lifetimes says how long things are kept.
type Lifetimes struct {
	// Found and Missing are the TTLs of a row, and of the absence of one. Each copy gets from 80 to 100% of its TTL.
	Found, Missing time.Duration
	// Counter is how long a counter's value is trusted without a notice, and so how long a change can go unseen.
	Counter time.Duration
}

// Keys hashes the keys and encrypts the values that go to the shared store.
type Keys interface {
	Digest(purpose, value string) []byte
	Seal(label string, plain []byte) []byte
	Unseal(label string, sealed []byte) ([]byte, error)
}

// Deps is what a cache works with.
type Deps struct {
	// Shared may be nil.
	Shared    Shared
	Keys      Keys
	Lifetimes func() Lifetimes
	Log       *slog.Logger
	// Epoch must change whenever the database's counters go back, as in a restore.
	Epoch string
	// Release keeps a node from reading another release's copies, which may lack fields.
	Release string
}

// Cache is one node's cache.
type Cache struct {
	deps  Deps
	local *otter.Cache[localKey, entry]
	loads chan struct{}
	// watches and updates are by the name of a scope.
	watches, updates sync.Map

	background context.Context //nolint:containedctx // It ends the updates of filters.
	stop       context.CancelFunc
	updating   sync.WaitGroup
}

type localKey struct {
	scope, key string
	version    int64
}

// entry is a copy. It has no value if there is no such row.
type entry struct {
	value any
	Metadata
}

// Metadata is a copy's version and expiry. It is exported for gob.
type Metadata struct {
	Version              int64
	Found                bool
	RefreshAt, ExpiresAt time.Time
}

// New returns an empty cache.
func New(deps Deps) *Cache {
	c := &Cache{deps: deps, loads: make(chan struct{}, MaxConcurrentLoads)}
	c.background, c.stop = context.WithCancel(context.Background())
	type kept = otter.Entry[localKey, entry]
	c.local = otter.Must(&otter.Options[localKey, entry]{
		MaximumSize: maxLocalCopies, Logger: &otter.NoopLogger{},
		ExpiryCalculator:  otter.ExpiryWritingFunc(func(e kept) time.Duration { return max(1, time.Until(e.Value.ExpiresAt)) }),
		RefreshCalculator: otter.RefreshWritingFunc(func(e kept) time.Duration { return max(1, time.Until(e.Value.RefreshAt)) }),
	})
	return c
}

// Close ends the background work.
func (c *Cache) Close() {
	c.stop()
	c.updating.Wait()
	c.local.StopAllGoroutines()
}

// Query describes one value to read. T must consist of plain exported fields. A value is shared between callers, who
// must not change it.
type Query[T any] struct {
	Scope Scope
	// Key is unique in the scope.
	Key string
	// Load reads the database, and returns db.ErrNoRows if there is no such thing.
	Load func(context.Context) (T, error)
	// Among, if set, is the set of all keys that exist. Its Bloom filter spares the database the lookups of other keys.
	Among *Set
}

// Get returns what the query's Load would, from a copy if it can.
func Get[T any](ctx context.Context, c *Cache, q Query[T]) (zero T, _ error) {
	version, err := c.version(ctx, q.Scope)
	if err != nil {
		return zero, err
	}
	load := otter.LoaderFunc[localKey, entry](func(ctx context.Context, _ localKey) (entry, error) {
		if c.deps.Shared == nil {
			return fromDatabase(ctx, c, q, version)
		}
		if q.Among != nil && c.isAbsent(ctx, q.Among, q.Key, q.Scope, version) {
			return entry{}, db.ErrNoRows // An error is not cached, so a flood of unknown keys evicts nothing.
		}
		return fromShared(ctx, c, q, version)
	})
	found, err := c.local.Get(ctx, localKey{q.Scope.Name, q.Key, version}, load)
	if err != nil {
		return zero, err
	}
	if !found.Found {
		return zero, db.ErrNoRows
	}
	return found.value.(T), nil
}

func fromDatabase[T any](ctx context.Context, c *Cache, q Query[T], version int64) (entry, error) {
	select {
	case c.loads <- struct{}{}:
		defer func() { <-c.loads }()
	case <-ctx.Done():
		return entry{}, ctx.Err()
	}
	value, err := q.Load(ctx)
	if err != nil && !errors.Is(err, db.ErrNoRows) {
		return entry{}, err
	}
	return entry{value, c.newMetadata(version, err == nil)}, nil
}

// newMetadata makes a copy refresh in the background, while it is still served, if it is read in the last quarter of
// its TTL.
func (c *Cache) newMetadata(version int64, found bool) Metadata {
	now := time.Now()
	ttl := c.deps.Lifetimes().Missing
	if found {
		ttl = c.deps.Lifetimes().Found
	}
	ttl -= rand.N(ttl/5 + 1) //nolint:gosec // It only spreads expiries.
	return Metadata{Version: version, Found: found, RefreshAt: now.Add(ttl * 3 / 4), ExpiresAt: now.Add(ttl)}
}
