// Package locktest is the suite that every back end of lock passes.
package locktest

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/lock"
)

// Run tests a back end that holds no locks.
func Run(t *testing.T, locks lock.Locker) {
	ctx := t.Context()
	t.Run("a lock has one holder", func(t *testing.T) {
		require.NoError(t, locks.Take(ctx, "door", "a", time.Minute))
		require.NoError(t, locks.Take(ctx, "gate", "b", time.Minute))
		require.NoError(t, locks.Release(ctx, "door", "b"))
		require.ErrorIs(t, locks.Extend(ctx, "door", "b", time.Minute), lock.ErrTaken)
		require.ErrorIs(t, locks.Take(ctx, "door", "b", time.Minute), lock.ErrTaken)
		require.NoError(t, locks.Release(ctx, "door", "a"))
		require.NoError(t, locks.Release(ctx, "door", "a"))
		require.NoError(t, locks.Take(ctx, "door", "b", time.Minute))
	})
	t.Run("a lock that was lost is extended all the same", func(t *testing.T) {
		require.NoError(t, locks.Extend(ctx, "lid", "a", time.Minute))
		require.ErrorIs(t, locks.Take(ctx, "lid", "b", time.Minute), lock.ErrTaken)
	})
	t.Run("a dead holder's lock lapses, and a living one's does not", func(t *testing.T) {
		const ttl = 3 * time.Second
		require.NoError(t, locks.Take(ctx, "hatch", "dead", ttl))
		release, err := lock.Hold(ctx, locks, "hatch", ttl)
		require.NoError(t, err)
		brief, cancel := context.WithTimeout(ctx, ttl*3/2)
		defer cancel()
		_, err = lock.Hold(brief, locks, "hatch", ttl)
		require.ErrorIs(t, err, lock.ErrTaken)
		release()
		require.NoError(t, locks.Take(ctx, "hatch", "next", ttl))
	})
}
