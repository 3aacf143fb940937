package limit_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/limit"
	"github.com/hongyan-sms/hongyan/internal/infra/limit/limittest"
)

func TestMemory(t *testing.T) {
	limittest.Run(t, func(_ *testing.T, clock func() time.Time) limit.Limiter { return limit.NewMemory(clock, 100) })
}

func TestShared(t *testing.T) {
	limittest.Run(t, func(_ *testing.T, clock func() time.Time) limit.Limiter {
		return limit.Shared{All: limit.NewMemory(clock, 100), Own: limit.NewMemory(clock, 100)}
	})
}

func allowed(t *testing.T, memory *limit.Memory, key string, span time.Duration, maxWindows int) bool {
	verdict, err := memory.Take(t.Context(), limit.Window{Key: key, Span: span, Limit: maxWindows})
	require.NoError(t, err)
	return verdict.Allowed()
}

func TestAFloodOfKeysPushesOutOnlyIdleWindowsOfItsSpan(t *testing.T) {
	memory := limit.NewMemory(new(limittest.Clock).Now, 10)
	require.True(t, allowed(t, memory, "busy", time.Minute, 1))
	require.True(t, allowed(t, memory, "idle", time.Minute, 1))
	require.True(t, allowed(t, memory, "long", time.Hour, 1))
	for i := range 1000 {
		require.True(t, allowed(t, memory, strconv.Itoa(i), time.Minute, 1))
		require.False(t, allowed(t, memory, "busy", time.Minute, 1))
	}
	windows, _ := memory.Size()
	require.Equal(t, 11, windows)
	require.False(t, allowed(t, memory, "long", time.Hour, 1))
	require.True(t, allowed(t, memory, "idle", time.Minute, 1))
}

func TestMemoryGrowsNeitherWithTheLimitNorWithTime(t *testing.T) {
	var clock limittest.Clock
	memory := limit.NewMemory(clock.Now, 1000)
	for i := range 500 {
		require.True(t, allowed(t, memory, strconv.Itoa(i), time.Minute, 1))
	}
	for range 20_000 {
		require.True(t, allowed(t, memory, "busy", time.Minute, 1_000_000))
		clock.Pass(10 * time.Millisecond)
	}
	windows, slots := memory.Size()
	require.Equal(t, 1, windows)
	require.LessOrEqual(t, slots, limit.Slots+1)
}
