package ops_test

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db/dbtest"
	"github.com/hongyan-sms/hongyan/internal/ops"
)

func TestSettings(t *testing.T) {
	ctx, database := t.Context(), dbtest.Open(t, ops.Schema)
	service, err := ops.Open(ctx, database)
	require.NoError(t, err)
	standard := service.Settings()
	require.Len(t, standard.RetryDelays, 8, "five short retries and three slow rounds")
	require.IsIncreasing(t, standard.RetryDelays)

	require.NoError(t, service.Set(ctx, "retry_delays", "1s, 1m"))
	require.NoError(t, service.Set(ctx, "log_level", "debug"))
	require.ErrorContains(t, service.Set(ctx, "retry_delays", "1s,soon"), `retry_delays: "soon" is not a duration`)
	require.ErrorContains(t, service.Set(ctx, "loglevel", "debug"), "there are log_level")

	other, err := ops.Open(ctx, database)
	require.NoError(t, err)
	require.Equal(t, []time.Duration{time.Second, time.Minute}, other.Settings().RetryDelays)
	require.Equal(t, slog.LevelDebug, other.Level())

	require.NoError(t, service.Set(ctx, "retry_delays", ""))
	require.Equal(t, standard.RetryDelays, service.Settings().RetryDelays)
}
