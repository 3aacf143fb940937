//go:build cluster

package redis

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/cache"
	"github.com/hongyan-sms/hongyan/internal/infra/cache/cachetest"
	"github.com/hongyan-sms/hongyan/internal/infra/limit"
	"github.com/hongyan-sms/hongyan/internal/infra/limit/limittest"
	"github.com/hongyan-sms/hongyan/internal/infra/lock/locktest"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

// longTimeout keeps a busy machine from opening the breaker.
const longTimeout = "timeout=2s"

func open(t *testing.T, url string) *Client {
	client, err := Open(t.Context(), url, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, client.Close()) })
	return client
}

func shared(t *testing.T) *Client {
	return open(t, servertest.Shared(t, servertest.Redis)+"&"+longTimeout)
}

func until(t *testing.T, what string, happened func() bool) {
	t.Helper()
	require.Eventually(t, happened, time.Minute, 10*time.Millisecond, what)
}

func TestTheCache(t *testing.T) {
	t.Parallel()
	cachetest.Run(t, func(t *testing.T) cache.Shared { return shared(t) })
}

func TestTheLimiter(t *testing.T) {
	t.Parallel()
	limittest.Run(t, func(t *testing.T, clock func() time.Time) limit.Limiter { return shared(t).Limiter(clock) })
}

func TestTheLocker(t *testing.T) {
	t.Parallel()
	locktest.Run(t, shared(t).Locker())
}

func TestAWrongURLIsRefusedAndItsSecretNotShown(t *testing.T) {
	t.Parallel()
	good, closed := servertest.Shared(t, servertest.Redis), servertest.ReserveAddress(t)
	for url, complaint := range map[string]string{
		strings.Replace(good, "loopback-only", "hunter2", 1):                    "password",
		strings.Replace(good, ":loopback-only@", "", 1):                         "NOAUTH",
		strings.Replace(good, "?", "/999?", 1):                                  "out of range",
		"http://:hunter2@" + closed:                                             "must start with redis://",
		"redis://:hunter2@" + closed:                                            "refused",
		"redis://:hunter2@" + closed + "/hunter2":                               "number of a database",
		"redis://" + closed + "?password=hunter2":                               "option password is unknown",
		"redis://:hunter2@" + closed + "?timeout=1m":                            "at most 2s",
		"redis://:hunter2@" + closed + "?master=main&sentinel_password=hunter2": "sentinels",
	} {
		_, err := Open(t.Context(), url, nil)
		require.ErrorContains(t, err, complaint)
		require.NotContains(t, err.Error(), "hunter2")
	}
}
