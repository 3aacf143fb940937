// Package lock keeps two holders from doing the same work. A lock expires unless it is extended, and is lost with its
// server, so it can only be a second guard behind one in the database.
package lock

import (
	"context"
	"crypto/rand"
	"errors"
	"time"
)

const retryInterval = 50 * time.Millisecond

// ErrTaken says that another holds the lock.
var ErrTaken = errors.New("the lock is another's")

// Locker keeps locks. Every back end passes locktest.Run.
type Locker interface {
	// Take gives a holder a lock for a time, or returns ErrTaken.
	Take(ctx context.Context, name, holder string, ttl time.Duration) error
	// Extend is Take for a holder that already had the lock.
	Extend(ctx context.Context, name, holder string, ttl time.Duration) error
	// Release frees a holder's lock. It leaves another holder's lock alone.
	Release(ctx context.Context, name, holder string) error
}

// Hold waits for a lock until ctx ends, and then keeps it until release, which must be called once even after an error.
// If this process dies, the lock expires within ttl.
func Hold(ctx context.Context, locks Locker, name string, ttl time.Duration) (release func(), err error) {
	holder := rand.Text()
	for {
		err = locks.Take(ctx, name, holder, ttl)
		if !errors.Is(err, ErrTaken) {
			break
		}
		select {
		case <-ctx.Done():
			return func() {}, err
		case <-time.After(retryInterval):
		}
	}
	if err != nil {
		return func() {}, err
	}
	ctx = context.WithoutCancel(ctx)
	released := make(chan struct{})
	go func() {
		for {
			select {
			case <-released:
				return
			case <-time.After(ttl / 3):
				_ = locks.Extend(ctx, name, holder, ttl) // The next try may do better.
			}
		}
	}()
	return func() {
		released <- struct{}{}
		_ = locks.Release(ctx, name, holder) // If this fails, the lock expires.
	}, nil
}
