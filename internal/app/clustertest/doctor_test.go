//go:build cluster

package clustertest

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/admin"
	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// runDoctor returns each check's last status and text.
func runDoctor(t *testing.T, config app.Config, skew time.Duration) map[string]string {
	found := map[string]string{}
	admin.Doctor{
		Config: config, Clock: func() time.Time { return time.Now().Add(skew) },
		Report: func(f admin.Finding) { found[f.Check] = string(f.Status) + ": " + f.Text },
	}.Run(t.Context())
	return found
}

func TestDoctorOnTheRealServers(t *testing.T) {
	t.Parallel()
	config := apptest.StartWith(t, apptest.Config(t)).Config
	found := runDoctor(t, config, 0)
	for _, check := range []string{"configuration", "secret-key", "mysql-connections", "clock", "ledger", "wallets", "redis", "amqp", "search", "s3"} {
		require.Regexp(t, "^ok: ", found[check], check)
	}
	require.Regexp(t, "^warning: MySQL may lose its last commits", found["database"], "the tests' server syncs nothing")

	require.Regexp(t, `^FAULT: this machine is \S+ ahead of`, runDoctor(t, config, time.Minute)["clock"])
	require.Regexp(t, `^FAULT: this machine is \S+ behind`, runDoctor(t, config, -time.Minute)["clock"])

	config.S3 = strings.Replace(config.S3, "/hongyan?", "/mistyped?", 1)
	config.Redis = strings.Replace(config.Redis, "loopback-only", "hunter2", 1)
	for range 2 { // The first run has not made the bucket.
		found = runDoctor(t, config, 0)
		require.Regexp(t, "^FAULT: .*bucket", found["s3"])
		require.Regexp(t, "^FAULT: .*WRONGPASS", found["redis"])
	}
}
