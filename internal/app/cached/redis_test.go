//go:build cluster

package cached_test

import (
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/admin"
	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

// patient keeps a busy machine from opening the breaker.
const patient = "timeout=2s"

func withRedis(t *testing.T) app.Config {
	config := embedded(t)
	config.Redis = servertest.Shared(t, servertest.Redis) + "&" + patient
	return config
}

func TestWithRedisEveryNodeSeesAChangeAtOnce(t *testing.T) {
	t.Parallel()
	config := withRedis(t)
	seesEveryChange(t, apptest.StartWith(t, config), apptest.StartWith(t, config), 0)
}

func TestWhatRedisWasNeverToldIsSeenWithinASecond(t *testing.T) {
	t.Parallel()
	config := withRedis(t)
	reads := apptest.StartWith(t, config)
	config.Redis = ""
	seesEveryChange(t, apptest.StartWith(t, config), reads, time.Second)
}

func TestWithRedisDownThePlatformWorksAndRaisesAnAlert(t *testing.T) {
	t.Parallel()
	server, config := servertest.Start(t, servertest.Redis), embedded(t)
	config.Redis = server.URL
	node := apptest.StartWith(t, config)
	server.Wipe()
	seesEveryChange(t, node, node, 0)
	admin := node.Admin()
	apptest.Until(t, "the alert is raised", func() bool {
		return strings.Contains(string(admin.Try("GET /admin/alerts", nil).Raw), "--redis does not answer")
	})
}

// codes returns a function that requests a verification code for a number, and returns the status.
func codes(shop *apptest.Shop, number string) func(*apptest.Shop) int {
	shop.Create("/channels", object{"name": "sandbox", "kind": "sandbox"})
	body := object{"phone": number, "template_id": shop.Template("code", "1234")}
	return func(from *apptest.Shop) int { return from.Try("POST /messages", body).Status }
}

func TestLimitsHoldAcrossNodes(t *testing.T) {
	t.Parallel()
	config := withRedis(t)
	one, other := apptest.StartWith(t, config), apptest.StartWith(t, config)
	here := one.Shop()
	there, send := at(other, here), codes(here, "13800000001")
	require.Equal(t, []int{202, 202, 202, 429, 429}, []int{send(here), send(there), send(here), send(there), send(here)})

	for _, node := range []*apptest.Node{one, other} {
		require.NoError(t, node.Ops.Set(t.Context(), "normal.key_requests_per_minute", "2"))
	}
	here = one.Shop()
	here.Call("GET /merchant", nil)
	at(other, here).Call("GET /merchant", nil)
	here.Refused(http.StatusTooManyRequests, "rate_limited", "GET /merchant", nil)
}

func TestRedisHoldsNothingReadableAndNothingOfAnErasedCustomer(t *testing.T) {
	t.Parallel()
	server, config := servertest.Start(t, servertest.Redis), embedded(t)
	config.Redis = server.URL + "?" + patient
	options, err := goredis.ParseURL(server.URL)
	require.NoError(t, err)
	direct := goredis.NewClient(options)
	defer direct.Close()
	lasting := func() []string {
		return slices.DeleteFunc(direct.Keys(t.Context(), "*").Val(), func(key string) bool {
			return slices.Contains([]string{"notice", "lock", "claim", "probe"}, strings.Split(key, ":")[1])
		})
	}
	const number = "13800000001"
	shop := apptest.StartWith(t, config).Shop()
	user, send := shop.Member(access.Owner), codes(shop, number)
	id := shop.Create("/customers", object{"phone": number, "name": "Zhang Wei"})
	user.Call("GET /merchant", nil)
	shop.Call("GET /merchant", nil)
	before := lasting()

	require.Len(t, shop.Items("/customers?phone="+number), 1)
	require.Equal(t, http.StatusAccepted, send(shop))
	apptest.Until(t, "a copy, a filter and six windows are there", func() bool { return len(lasting()) == len(before)+8 })
	for _, key := range lasting() {
		for _, secret := range []string{number, "Zhang Wei", shop.Key, user.Login.CSRFToken, "argon2id"} {
			require.NotContains(t, key+direct.Get(t.Context(), key).Val(), secret)
		}
	}

	require.Equal(t, http.StatusOK, shop.Try("DELETE /customers/"+id, nil).Status)
	require.ElementsMatch(t, before, slices.DeleteFunc(lasting(), func(key string) bool { return strings.Contains(key, ":all_codes_") }))
	require.Empty(t, shop.Items("/customers?phone="+number))
}

func TestARestoredInstallationUsesNothingThatWasCachedBefore(t *testing.T) {
	t.Parallel()
	node := apptest.StartWith(t, withRedis(t))
	shop, backup := node.Shop(), filepath.Join(t.TempDir(), "backup.zip")
	template := "/templates/" + shop.Template("notice", "saved")
	id := shop.Create("/customers", object{"phone": "13800000001"})
	_, err := admin.Backup(t.Context(), node.Config, backup)
	require.NoError(t, err)
	shop.Call("PATCH "+template, object{"body": "lost"})
	shop.Call("DELETE /customers/"+id, nil)
	require.Equal(t, "lost", shop.Call("GET "+template, nil)["body"])
	require.Empty(t, shop.Items("/customers?phone=13800000001"))
	node.Stop()

	config := embeddedOn(apptest.EmptyConfig(t))
	_, err = admin.Restore(t.Context(), config, backup, io.Discard)
	require.NoError(t, err)
	config.Redis = node.Config.Redis
	shop = at(apptest.StartWith(t, config).WithKeysReleased(), shop)
	require.Equal(t, "saved", shop.Call("GET "+template, nil)["body"])
	require.Len(t, shop.Items("/customers?phone=13800000001"), 1)
}
