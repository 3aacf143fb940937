package ops_test

import (
	"log/slog"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hongyan-sms/hongyan/internal/infra/keyring"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/ops"
	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

func TestSettings(t *testing.T) {
	ctx, database := t.Context(), dbtest.Open(t, ops.Schema)
	service, err := ops.Open(ctx, database, make([]byte, keyring.KeySize))
	require.NoError(t, err)
	standard := service.Settings()
	require.Len(t, standard.RetryDelays, 8, "five short retries and three slow rounds")
	require.IsIncreasing(t, standard.RetryDelays)

	require.NoError(t, service.Set(ctx, "retry_delays", "1s, 1m"))
	require.NoError(t, service.Set(ctx, "log_level", "debug"))
	require.ErrorContains(t, service.Set(ctx, "retry_delays", "1s,soon"), `retry_delays: "soon" is not a duration`)
	require.ErrorContains(t, service.Set(ctx, "loglevel", "debug"), "there are log_level")

	other, err := ops.Open(ctx, database, make([]byte, keyring.KeySize))
	require.NoError(t, err)
	require.Equal(t, []time.Duration{time.Second, time.Minute}, other.Settings().RetryDelays)
	require.Equal(t, slog.LevelDebug, other.Level())

	require.NoError(t, service.Set(ctx, "retry_delays", ""))
	require.Equal(t, standard.RetryDelays, service.Settings().RetryDelays)
}

func TestAChangeOfFlowControlIsWholeOrNothing(t *testing.T) {
	ctx, database := t.Context(), dbtest.Open(t, ops.Schema)
	service, err := ops.Open(ctx, database, make([]byte, keyring.KeySize))
	require.NoError(t, err)
	change := func(profile flow.Profile, perDay int) error {
		return service.ChangeFlow(ctx, "Ada", profile, map[flow.Profile]map[string]int{
			flow.Normal: {"codes_per_hour": 7}, flow.Promotion: {"codes_per_day": perDay},
		})
	}
	stored := func() flow.Settings {
		other, err := ops.Open(ctx, database, make([]byte, keyring.KeySize))
		require.NoError(t, err)
		require.Equal(t, service.Settings(), other.Settings())
		return other.Settings().Flow
	}
	want := flow.Defaults()
	require.ErrorContains(t, change(flow.Promotion, 0), `promotion.codes_per_day: "0" is not a whole number from 1`)
	require.ErrorContains(t, change("festival", 9), "is not one of normal, promotion")
	require.Equal(t, want, stored())

	require.NoError(t, change(flow.Promotion, 9))
	want.Profile, want.Normal[flow.CodesPerHour], want.Promotion[flow.CodesPerDay] = flow.Promotion, 7, 9
	require.Equal(t, want, stored())
}

func TestChangesAtTheSameTimeEachGetAVersion(t *testing.T) {
	ctx, database := t.Context(), dbtest.Open(t, ops.Schema)
	var nodes errgroup.Group
	for i := range 8 {
		nodes.Go(func() error {
			service, err := ops.Open(ctx, database, make([]byte, keyring.KeySize))
			if err != nil {
				return err
			}
			return service.Set(ctx, "queue_tries", strconv.Itoa(10+i))
		})
	}
	require.NoError(t, nodes.Wait())
	service, err := ops.Open(ctx, database, make([]byte, keyring.KeySize))
	require.NoError(t, err)
	history, err := service.History(ctx, page.Request{})
	require.NoError(t, err)
	require.Len(t, history.Items, 8)
	require.EqualValues(t, 8, history.Items[0].Version)
	require.Equal(t, strconv.Itoa(service.Settings().QueueTries), history.Items[0].Changes[0].To)
}
