package cache

import (
	"context"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// Scope is the rows whose changes one counter counts. A node reads the counter again after its own commit, after
// another's notice, and in any case after Lifetimes.Counter.
type Scope struct {
	// Name is what the transactions that raise the counter give to db.Tx.Changed.
	Name    string
	Version func(context.Context) (int64, error)
}

// ScopeOf returns a counter's scope.
func ScopeOf(database *db.DB, counter db.Counter) Scope {
	return Scope{Name: counter.Name, Version: func(ctx context.Context) (int64, error) { return counter.Read(ctx, database) }}
}

// watch is what a node knows of one counter.
type watch struct {
	mu        sync.Mutex
	notice    string
	changedAt time.Time

	// last holds the latest reading. The caller that takes it out reads the counter for all who wait.
	last chan reading
}

type reading struct {
	version int64
	began   time.Time
}

// Changed is called after each commit on this node that raised a counter.
func (c *Cache) Changed(ctx context.Context, scope string) {
	w := c.watch(scope)
	w.mu.Lock()
	w.changedAt = time.Now()
	w.mu.Unlock()
	if c.deps.Shared != nil {
		_ = c.deps.Shared.Announce(ctx, scope) // A node that misses the notice reads the counter soon anyway.
	}
}

func (c *Cache) watch(scope string) *watch {
	known, ok := c.watches.Load(scope)
	if !ok {
		fresh := &watch{last: make(chan reading, 1)}
		fresh.last <- reading{}
		known, _ = c.watches.LoadOrStore(scope, fresh)
	}
	return known.(*watch)
}

// observe records a notice from the shared store, and returns when the node last learnt of a change.
func (w *watch) observe(notice string) time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	if notice != "" && notice != w.notice {
		w.notice, w.changedAt = notice, time.Now()
	}
	return w.changedAt
}

// version returns a scope's counter, from the latest reading if that is recent and no change is known since.
func (c *Cache) version(ctx context.Context, scope Scope) (int64, error) {
	w := c.watch(scope.Name)
	oldest := time.Now().Add(-c.deps.Lifetimes().Counter)
	var notice string
	if c.deps.Shared != nil {
		notice, _ = c.deps.Shared.Notice(ctx, scope.Name)
	}
	changedAt := w.observe(notice)
	var last reading
	select {
	case last = <-w.last:
		defer func() { w.last <- last }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	if last.began.After(oldest) && last.began.After(changedAt) {
		return last.version, nil
	}
	began := time.Now()
	version, err := scope.Version(ctx)
	if err == nil {
		last = reading{version, began}
	}
	return version, err
}
