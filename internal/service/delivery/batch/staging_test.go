package batch_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
)

func TestADiscardedLaunchLeavesNothing(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	env.Channel(merchant, 1, false, channel.Limits{})
	id := env.Begin(merchant, time.Time{})
	for range 2 {
		require.NoError(t, env.Batches.Stage(t.Context(), merchant, id, 0, deliverytest.Recipients(0, 10)), "a page may come twice")
	}
	require.ErrorContains(t, env.Batches.Stage(t.Context(), merchant, id, 20, deliverytest.Recipients(20, 30)), "does not follow")
	require.Empty(t, env.Round(node), "nothing is sent from a closed batch")

	require.NoError(t, env.Batches.Apply(t.Context(), messaging.Command{Merchant: merchant, Batch: id, Revision: 1, State: messaging.BatchDiscarded}))
	require.ErrorContains(t, env.Batches.Stage(t.Context(), merchant, id, 10, deliverytest.Recipients(10, 20)), "given up")
	require.NoError(t, env.Batches.Apply(t.Context(), messaging.Command{Merchant: merchant, Batch: id, Revision: 2, State: messaging.BatchOpen}))
	require.Empty(t, env.Round(node))
	for query, want := range map[string]int64{
		"SELECT COUNT(*) FROM messages":                            0,
		"SELECT COUNT(*) FROM batches WHERE due_at > 0":            0,
		"SELECT parts FROM billing_entries WHERE kind = 'reserve'": 15,
		"SELECT parts FROM billing_entries WHERE kind = 'release'": 15,
	} {
		got, err := db.Get[int64](t.Context(), env.DB, query)
		require.NoError(t, err)
		require.Equal(t, want, got, query)
	}

	never := ident.New()
	require.NoError(t, env.Batches.Apply(t.Context(), messaging.Command{Merchant: merchant, Batch: never, State: messaging.BatchDiscarded}))
	err := env.Batches.Begin(t.Context(), merchant, messaging.Launch{Batch: never})
	require.ErrorContains(t, err, "given up", "a Begin that comes after its discard")
}

func TestABatchReportsStagingUntilItsFirstCommand(t *testing.T) {
	env, _ := deliverytest.Start(t)
	merchant := env.Merchant()
	env.Channel(merchant, 1, false, channel.Limits{})
	staged, opened := env.Begin(merchant, time.Time{}), env.Launch(merchant, 1).Batch
	require.NoError(t, env.Batches.Stage(t.Context(), merchant, staged, 0, deliverytest.Recipients(0, 1)))

	progress, err := env.Batches.Progress(t.Context(), merchant, []ident.ID{staged, opened})
	require.NoError(t, err)
	require.True(t, progress[0].Staging)
	require.False(t, progress[1].Staging)
}
