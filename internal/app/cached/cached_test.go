// Package cached_test checks that caching changes nothing that the API's users see, on one node or several.
package cached_test

import (
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/account"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func at(node *apptest.Node, shop *apptest.Shop) *apptest.Shop {
	moved := *shop
	moved.URL = node.URL
	return &moved
}

// seesWithin polls until look returns want. It fails only if a look that began after the limit differs, so slow looks
// cannot fail it.
func seesWithin(t *testing.T, limit time.Duration, want []any, look func() []any) {
	t.Helper()
	deadline := time.Now().Add(limit)
	apptest.Until(t, "the change is seen", func() bool {
		due, seen := !time.Now().Before(deadline), look()
		if due {
			require.Equal(t, want, seen)
		}
		return assert.ObjectsAreEqual(want, seen)
	})
}

// seesEveryChange reads each kind of cached thing on one node, changes it on another, and reads it again.
func seesEveryChange(t *testing.T, writes, reads *apptest.Node, limit time.Duration) {
	shop := writes.Shop()
	reader := at(reads, shop)
	template, campaign, doomed := "/templates/"+shop.Template("notice", "old"), shop.Draft(nil), shop.Draft(nil)
	customer := "/customers/" + shop.Create("/customers", object{"phone": "13800000001", "name": "old"})
	key := shop.Call("POST /keys", object{"name": "spare", "scopes": []string{"*"}})
	spare := &apptest.Shop{T: t, URL: reads.URL, Key: key["key"].(string)}
	leaver, demoted := shop.Member(access.Viewer), shop.Member(access.Marketer)
	look := func() []any {
		return []any{
			reader.Call("GET "+template, nil)["body"], reader.Call("GET "+campaign, nil)["name"], reader.Try("GET "+doomed, nil).Status,
			reader.Items("/customers?phone=13800000001")[0]["name"], len(reader.Items("/customers?phone=13900000000")),
			reader.Call("GET /merchant", nil)["state"], spare.Try("GET /merchant", nil).Status,
			at(reads, leaver).Try("GET /session", nil).Status, at(reads, demoted).Call("GET /session", nil)["user"].(object)["role"],
		}
	}
	require.Equal(t, []any{"old", "campaign", 200, "old", 0, "active", 200, 200, "marketer"}, look())

	shop.Call("PATCH "+template, object{"body": "new"})
	shop.Call("PATCH "+campaign, object{"name": "new"})
	shop.Call("DELETE "+doomed, nil)
	added := shop.Draft(nil)
	shop.Call("PATCH "+customer, object{"name": "new"})
	shop.AddCustomers(3)
	shop.Call("DELETE /keys/"+key["id"].(string), nil)
	leaver.Call("DELETE /session", nil)
	shop.Call("PATCH /users/"+demoted.Login.UserID, object{"role": "viewer"})
	seesWithin(t, limit, []any{"new", "new", 404, "new", 1, "active", 401, 401, "viewer"}, look)
	require.Equal(t, shop.Items("/campaigns")[0], reader.Call("GET "+added, nil))

	_, err := writes.Customer.Accounts.Decide(t.Context(), shop.ID, account.Suspend, "spam")
	require.NoError(t, err)
	seesWithin(t, limit, []any{"suspended", "suspended"}, func() []any {
		return []any{reader.Call("GET /merchant", nil)["state"], at(reads, demoted).Call("GET /merchant", nil)["state"]}
	})
}

// embedded returns a configuration that uses no server, except MySQL if the tests run on it.
func embedded(t *testing.T) app.Config { return embeddedOn(apptest.Config(t)) }

func embeddedOn(config app.Config) app.Config {
	config.Redis, config.AMQP, config.Search, config.S3 = "", "", "", ""
	return config
}

func TestANodeSeesItsOwnChangesAtOnce(t *testing.T) {
	t.Parallel()
	node := apptest.StartWith(t, embedded(t))
	seesEveryChange(t, node, node, 0)
}

func TestWithNoRedisAnotherNodeSeesThemWithinASecond(t *testing.T) {
	t.Parallel()
	config := embedded(t)
	seesEveryChange(t, apptest.StartWith(t, config), apptest.StartWith(t, config), time.Second)
}

func TestAKeyThatACommandHasRevokedChangesNothingMore(t *testing.T) {
	t.Parallel()
	node := apptest.StartWith(t, embedded(t))
	shop := node.Shop()
	command, err := app.Open(t.Context(), node.Config, io.Discard)
	require.NoError(t, err)
	defer command.Close()
	_, err = command.Customer.Merchants.RevokeKey(t.Context(), shop.ID, ident.Parse(shop.Items("/keys")[0]["id"].(string)))
	require.NoError(t, err)
	shop.Refused(http.StatusUnauthorized, "unauthorized", "POST /customers", object{"phone": "13800000001"})
}
