package segment

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

func (s fixture) wasActive(ago time.Duration) {
	entry := store.AuditEntry{ID: ident.New(), At: time.Now().Add(-ago)}
	require.NoError(s.t, s.db.Write(s.t.Context(), func(tx *db.Tx) error { return store.AddAuditEntry(s.t.Context(), tx, s.id, entry) }))
}

// warmAll runs the loop until it has nothing to do, and returns how many queries that took.
func (s fixture) warmAll() int {
	return db.CountQueries(s.t.Context(), func(ctx context.Context) {
		for more := true; more; {
			var err error
			more, err = s.warmNext(ctx)
			require.NoError(s.t, err)
		}
	})
}

func (s fixture) queriesToCount(text string, want int) int {
	return db.CountQueries(s.t.Context(), func(ctx context.Context) {
		counted, err := s.Preview(ctx, s.id, text, 0)
		require.NoError(s.t, err)
		require.Equal(s.t, want, counted.Count)
	})
}

func TestAStartWarmsTheLargeAndRecentlyActiveMerchants(t *testing.T) {
	active := newFixture(t)
	idle, small := active.otherMerchant(), active.otherMerchant()
	active.fill(minWarmCustomers)
	idle.fill(minWarmCustomers)
	small.fill(10)
	active.wasActive(time.Hour)
	small.wasActive(time.Hour)
	idle.wasActive(2 * warmActivityTTL)

	active.warmAll()
	require.Equal(t, []ident.Merchant{active.id}, active.tables.budget.CachedMerchants())
	require.Zero(t, active.warmAll(), "it then costs nothing")
	first, second := active.queriesToCount("Points < 7", 7), active.queriesToCount("Points < 7", 7)
	require.Equal(t, second, first)
	require.Greater(t, idle.queriesToCount("Points < 7", 7), second)

	active.fill(3 * minWarmCustomers) // Too many changes to catch up with.
	active.Warm(active.id)
	active.warmAll()
	require.Equal(t, second, active.queriesToCount("Points >= 0", 3*minWarmCustomers))
}

func TestWarmingTakesOnlySpareMemory(t *testing.T) {
	inUse := newFixture(t)
	earlier, latest := inUse.otherMerchant(), inUse.otherMerchant()
	for i, s := range []fixture{latest, earlier} {
		s.fill(minWarmCustomers)
		s.wasActive(time.Duration(i) * time.Hour)
	}
	budget := inUse.tables.budget
	keep := func(bytes int64) {
		grant, err := budget.Reserve(t.Context(), memory.Need{Merchant: inUse.id})
		require.NoError(t, err)
		grant.Keep(&table{}, bytes)
		grant.Release()
	}
	for _, bytes := range []int64{budget.Size() - workMemory/2, budget.Size() / warmDivisor} {
		keep(bytes)
		inUse.Warm(latest.id)
		inUse.warmAll()
		require.Equal(t, []ident.Merchant{inUse.id}, budget.CachedMerchants())
	}

	keep(1 << 20)
	inUse.toWarm = newWarmQueue()
	inUse.warmAll()
	require.Len(t, budget.CachedMerchants(), 3)
	usage := budget.Usage()
	work, err := budget.Reserve(t.Context(), memory.Need{Bytes: usage.Size - usage.Kept + 1})
	require.NoError(t, err)
	defer work.Release()
	require.ElementsMatch(t, []ident.Merchant{inUse.id, latest.id}, budget.CachedMerchants(), "the least likely to be used goes first")
}
