package lease_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

const ttl = time.Minute

var start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// fixture is a table with two pending tasks, 1 and 2.
type fixture struct {
	t     *testing.T
	db    *db.DB
	table lease.Table
}

func newFixture(t *testing.T) *fixture {
	database := dbtest.Open(t, db.Schema{Service: "test", Migrations: fstest.MapFS{"migrations/001_tasks.sql": {Data: []byte(
		"-- Readable from version 1.\n" +
			"CREATE TABLE tasks (tenant BIGINT, id BIGINT, token BIGINT, expiry BIGINT, done BOOLEAN, result BIGINT, PRIMARY KEY (tenant, id));\n")}}})
	_, err := database.Exec(t.Context(), "INSERT INTO tasks VALUES (7, 1, 0, 0, FALSE, 0), (7, 2, 0, 0, FALSE, 0)")
	require.NoError(t, err)
	return &fixture{t, database, lease.Table{Name: "tasks", Key: []string{"tenant", "id"}, Token: "token", Expiry: "expiry", Pending: "NOT done"}}
}

func (f *fixture) acquire(id int, now time.Time) (held lease.Lease, err error) {
	err = f.db.Write(f.t.Context(), func(tx *db.Tx) error {
		held, err = f.table.Acquire(f.t.Context(), tx, now, ttl, 7, id)
		return err
	})
	return held, err
}

func (f *fixture) mustAcquire(id int, now time.Time) lease.Lease {
	held, err := f.acquire(id, now)
	require.NoError(f.t, err)
	return held
}

func (f *fixture) requireUnavailable(id int, now time.Time) {
	_, err := f.acquire(id, now)
	require.ErrorIs(f.t, err, lease.ErrUnavailable)
}

func TestOnlyOneContenderAcquires(t *testing.T) {
	f := newFixture(t)
	results := make([]error, 8)
	var contenders sync.WaitGroup
	for i := range results {
		contenders.Go(func() { _, results[i] = f.acquire(1, start) })
	}
	contenders.Wait()
	winners := 0
	for _, err := range results {
		if err == nil {
			winners++
		} else {
			require.ErrorIs(t, err, lease.ErrUnavailable)
		}
	}
	require.Equal(t, 1, winners)
	f.mustAcquire(2, start)
	f.requireUnavailable(3, start)
}

func TestALeaseIsAvailableFromItsExpiry(t *testing.T) {
	f := newFixture(t)
	first := f.mustAcquire(1, start)
	f.requireUnavailable(1, start.Add(ttl-time.Millisecond))
	require.NoError(t, first.Renew(t.Context(), f.db, start.Add(2*ttl)))
	f.requireUnavailable(1, start.Add(ttl))

	second := f.mustAcquire(1, start.Add(2*ttl))
	require.NotEqual(t, first.Token, second.Token)
	require.Equal(t, first.Token, second.Previous)

	require.NoError(t, second.Release(t.Context(), f.db, start.Add(time.Second)))
	f.requireUnavailable(1, start)
	f.mustAcquire(1, start.Add(time.Second))
}

func TestAStaleHolderCommitsNothing(t *testing.T) {
	for _, sequential := range []bool{false, true} {
		f, ctx := newFixture(t), t.Context()
		f.table.Sequential = sequential
		stale := f.mustAcquire(1, start)
		holder := f.mustAcquire(1, start.Add(ttl))
		require.Equal(t, sequential, holder.Token == 2)
		add := func(held lease.Lease, amount int) error {
			return f.db.Write(ctx, func(tx *db.Tx) error {
				if _, err := tx.Exec(ctx, "UPDATE tasks SET result = result + ? WHERE id = 2", amount); err != nil {
					return err
				}
				return held.Check(ctx, tx)
			})
		}
		require.NoError(t, add(holder, 1))
		require.NoError(t, holder.Update(ctx, f.db, "result = ?", 10))

		require.ErrorIs(t, add(stale, 100), lease.ErrLost)
		require.ErrorIs(t, stale.Update(ctx, f.db, "result = ?", 1000), lease.ErrLost)
		require.ErrorIs(t, stale.Renew(ctx, f.db, start), lease.ErrLost)
		require.ErrorIs(t, stale.Release(ctx, f.db, start), lease.ErrLost)
		f.requireUnavailable(1, start.Add(ttl))
		results, err := db.All(ctx, f.db, db.Column[int], "SELECT result FROM tasks ORDER BY id")
		require.NoError(t, err)
		require.Equal(t, []int{10, 1}, results)
	}
}

func TestATakeOverDoesNotWaitForTheExpiry(t *testing.T) {
	f := newFixture(t)
	first := f.mustAcquire(1, start)
	require.NoError(t, f.db.Write(t.Context(), func(tx *db.Tx) error {
		_, err := f.table.TakeOver(t.Context(), tx, start, ttl, 7, 1)
		return err
	}))
	require.ErrorIs(t, first.Renew(t.Context(), f.db, start), lease.ErrLost)
	f.requireUnavailable(1, start)
}

func TestARowThatIsNotPendingHasNoHolder(t *testing.T) {
	f := newFixture(t)
	held := f.mustAcquire(1, start)
	require.NoError(t, held.Update(t.Context(), f.db, "done = TRUE"))
	require.ErrorIs(t, held.Renew(t.Context(), f.db, start), lease.ErrLost)
	f.requireUnavailable(1, start.Add(ttl))
}

func TestStateFencesEarlierHolders(t *testing.T) {
	var state lease.State
	require.True(t, state.Expired(start))
	require.False(t, state.HeldBy(0))
	first := state.Acquire(start.Add(ttl))
	require.True(t, state.HeldBy(first))
	state.Renew(start.Add(2 * ttl))
	require.False(t, state.Expired(start.Add(ttl)))
	require.True(t, state.Expired(start.Add(2*ttl)))

	second := state.Acquire(start.Add(3 * ttl))
	require.False(t, state.HeldBy(first))
	state.Release(start)
	require.False(t, state.HeldBy(second))
	require.True(t, state.Expired(start))
}

func TestKeepCancelsWorkOnlyWhenTheLeaseIsLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		renewals := []error{nil, errors.New("the database is down"), nil, lease.ErrLost}
		renew := func(context.Context) error {
			next := renewals[0]
			renewals = renewals[1:]
			return next
		}
		began := time.Now()
		err := lease.Keep(t.Context(), time.Second, renew, func(ctx context.Context) error {
			<-ctx.Done()
			return ctx.Err()
		})
		require.ErrorIs(t, err, lease.ErrLost)
		require.Equal(t, 4*time.Second, time.Since(began))
	})
}

func TestKeepStopsRenewingWhenWorkReturns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		renewals, failure := 0, errors.New("the work failed")
		renew := func(context.Context) error {
			renewals++
			return nil
		}
		err := lease.Keep(t.Context(), time.Second, renew, func(context.Context) error {
			time.Sleep(2500 * time.Millisecond)
			return failure
		})
		require.ErrorIs(t, err, failure)
		time.Sleep(time.Minute)
		require.Equal(t, 2, renewals)
	})
}
