package cli_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/egress/egresstest"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

func alter(t *testing.T, config app.Config, statements ...string) {
	err := db.Location{Source: config.Source("delivery"), Schema: delivery.Schema}.Inspect(t.Context(), func(found db.Inspection) (failures error) {
		for _, statement := range statements {
			_, err := found.Exec(t.Context(), statement)
			failures = errors.Join(failures, err)
		}
		return failures
	})
	require.NoError(t, err)
}

// requireFault checks that a fault is printed with what to do about it.
func requireFault(t *testing.T, printed, check, text, advice string) {
	t.Helper()
	require.Regexp(t, `(?m)^FAULT +`+check+` +(.*\n )*.*`+text+`.*\n( .*\n)* +To do: .*`+advice, printed)
}

// payingShop has topped up 10, and may use a channel of the platform's at 0.05 a message.
func payingShop(node *apptest.Node, gateway *gatewaytest.Gateway) (_ *apptest.Shop, template string) {
	shop, admin := node.Shop().Unlimited(), node.Admin()
	channel := admin.Create("/admin/channels", object{
		"name": "shared", "kind": "http", "config": object{"url": gateway.URL + "/send"}, "price": "0.05", "currency": "CNY",
		"max_in_flight": 2, "timeout_ms": 60_000,
	})
	admin.Call("PUT /admin/channels/"+channel+"/grants/"+shop.ID.String(), nil)
	admin.Call("POST /admin/merchants/"+shop.ID.String()+"/top-ups", object{"amount": "10", "reference": "1"})
	template = shop.Template("notice", "${name}您好")
	shop.Call("PUT /templates/"+template+"/channels/"+channel, nil)
	admin.Call("POST /admin/reviews/"+admin.Items("/admin/reviews")[0]["id"].(string)+"/approve", object{})
	return shop, template
}

func TestDoctorFindsEachSumOfTheLedgerThatIsWrongAndNoneWhileItSends(t *testing.T) {
	t.Parallel()
	node, gateway := apptest.Start(t), gatewaytest.Start(t)
	shop, template := payingShop(node, gateway)
	doctor := func() *command { return runOn(t, node.Config, "doctor", "--roles", "delivery") }
	shop.AddCustomers(40)
	gateway.StallAfter(4)
	campaign := shop.Launch(object{"template_id": template})
	apptest.Until(t, "some are sent, some on the wire and some pending", func() bool { return gateway.Stalled() > 0 })
	require.Contains(t, doctor().succeeds(), "messages: 40")
	gateway.Resume()
	apptest.Until(t, "the campaign has finished", func() bool {
		doctor().succeeds()
		state, _ := shop.Progress(campaign)
		return state == "finished"
	})
	node.Stop()

	mine := " WHERE merchant_id = " + fmt.Sprint(int64(shop.ID))
	for _, damage := range []struct{ statement, check, text string }{
		{"UPDATE totals SET parts = parts %s 1 WHERE messages > 0", "ledger", "the totals count 40 accepted in 4[12] parts, and the rows 40 in 40"},
		{"UPDATE messages SET batch_id = batch_id %s 1 WHERE seq = 7", "ledger", strings.TrimPrefix(campaign, "/campaigns/") + ": .* the rows 39"},
		{"UPDATE messages SET state = state %s 1 WHERE seq = 7", "ledger", "the totals count 0 delivered in 0 parts, and the rows 1"},
		{"UPDATE statement_lines SET topped_up = topped_up %s 100 WHERE kind = 'top_up'", "wallets", "come to 10.00, and the top-ups to 10.01"},
		{"UPDATE accounts SET balance = balance %s 100" + mine, "wallets", "the balance is 8.01, and its entries come to 8.00"},
		{"UPDATE accounts SET spent = spent %s 100" + mine, "wallets", "2.01 is spent, and its entries come to 2.00"},
		{"UPDATE billing_entries SET reserved = reserved %s 100 WHERE kind = 'top_up'", "wallets", "0.00 is reserved, and its entries come to 0.01"},
		{"UPDATE accounts SET reserved = reserved %s 100" + mine, "wallets", "0.01 is reserved, and the unfinished messages need 0.00"},
	} {
		alter(t, node.Config, fmt.Sprintf(damage.statement, "+"))
		requireFault(t, doctor().fails("faults found: 1"), damage.check, damage.text, "hongyan hold")
		alter(t, node.Config, fmt.Sprintf(damage.statement, "-"))
	}
	doctor().succeeds()
}

func TestDoctorMakesNothingAtAMistypedPath(t *testing.T) {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "mistyped")
	printed := run(t, "doctor", "--data", data).fails("faults found: 7")
	requireFault(t, printed, "secret-key", "secret.key", "Give the key")
	requireFault(t, printed, "database-ops", "there is no data in", "--data")
	require.NoDirExists(t, data)
}

func TestDoctorNamesWhatWouldStopTheStart(t *testing.T) {
	t.Parallel()
	config := app.Config{Data: t.TempDir()}
	runOn(t, config, "merchant", "add", "--name", "shop").succeeds()
	doctor := func(args ...string) *command { return runOn(t, config, append([]string{"doctor"}, args...)...) }
	require.Regexp(t, `warning +backups +none has been made`, doctor().succeeds())
	runOn(t, config, "backup", filepath.Join(t.TempDir(), "backup.zip")).succeeds()
	require.NotContains(t, doctor().succeeds(), "To do")

	requireFault(t, doctor("--roles", "billing").fails("found: 1"), "configuration", "is not a role", "Mend")
	requireFault(t, doctor("--listen", "8686").fails("found: 1"), "configuration", "listen: .*missing port", "host:port")
	requireFault(t, doctor("--otlp", "collector").fails("found: 1"), "otlp", "is not a URL", "base URL")
	wrongKey := run(t, "doctor", "--data", config.Data, "--secret-key", strings.Repeat("cd", 32))
	requireFault(t, wrongKey.fails("found: 1"), "secret-key", "is not the one", "Give the key")

	alter(t, config, "CREATE TABLE delivery_loading (id BIGINT PRIMARY KEY)")
	requireFault(t, doctor().fails("found: 1"), "database-delivery", "has not finished", "hongyan restore")
	alter(t, config, "DROP TABLE delivery_loading", "DELETE FROM delivery_migrations WHERE version_id > 0")
	for range 2 { // The first run has not migrated it.
		require.Regexp(t, `warning +database-delivery +its schema is at version 0`, doctor().succeeds())
	}
	alter(t, config, "INSERT INTO delivery_migrations (version_id, is_applied) VALUES (99, 1)")
	require.Regexp(t, `ok +ledger`, doctor().succeeds(), "a later release's schema that this one can read")
	alter(t, config, "INSERT INTO delivery_readable_from VALUES (98)")
	requireFault(t, doctor().fails("found: 1"), "database-delivery", "at version 99", "knows version 98")

	require.NoError(t, os.WriteFile(filepath.Join(config.Data, "ops.db"), bytes.Repeat([]byte("damaged "), 1000), 0o600))
	requireFault(t, doctor().fails("found: 2"), "database-ops", "not a database", "restore a backup")
	require.NoError(t, os.WriteFile(filepath.Join(config.Data, "MOVED"), []byte("moved to MySQL at db/hongyan"), 0o600))
	requireFault(t, doctor().fails("found: 6"), "database-customer", "has moved to MySQL at db/hongyan", "--database")
}

func TestDoctorWarnsOfSettingsThatWorkBadly(t *testing.T) {
	config := app.Config{Data: t.TempDir()}
	runOn(t, config, "merchant", "add", "--name", "shop").succeeds()
	require.Regexp(t, `warning +public-url `, runOn(t, config, "doctor", "--listen", "0.0.0.0:8686").succeeds())
	require.Regexp(t, `warning +trusted-proxies `, runOn(t, config, "doctor", "--public-url", "https://sms.example.com").succeeds())
	t.Setenv("HTTPS_PROXY", "http://"+servertest.ReserveAddress(t))
	require.Regexp(t, `warning +outbound-proxy +HTTPS_PROXY is set`, runOn(t, config, "doctor").succeeds())
	require.Regexp(t, `ok +outbound-proxy `, runOn(t, config, "doctor", "--outbound-proxy", egresstest.StartProxy(t, false).URL).succeeds())
	t.Setenv("HONGYAN_LOG_LEVEL", "debug")
	require.Regexp(t, `warning +configuration +HONGYAN_LOG_LEVEL is not a setting`, runOn(t, config, "doctor").succeeds())
}

func TestDoctorGoesOnAfterEachBackEndThatIsDownAndShowsNoPassword(t *testing.T) {
	t.Parallel()
	at := "://user:hunter2@" + servertest.ReserveAddress(t)
	printed := run(t, "doctor", "--data", t.TempDir(), "--secret-key", strings.Repeat("ab", 32), "--roles", "campaign,delivery",
		"--database", "mysql"+at+"/hongyan", "--database-customer", "mysql"+at+"/customer", "--redis", "redis"+at, "--amqp", "amqp"+at,
		"--search", "http"+at, "--s3", "http"+at+"/hongyan", "--nacos", "http"+at, "--outbound-proxy", "http"+at).fails("faults found")
	requireFault(t, printed, "outbound-proxy", "refused", "its address")
	for _, check := range []string{"database", "redis", "amqp", "search", "s3", "nacos"} {
		requireFault(t, printed, check, "refused", "URL")
	}
	require.NotContains(t, printed, "database-customer", "this node does not host it")
	require.NotContains(t, printed, "hunter2")
}

func TestDoctorNamesWhatANodeWithSomeRolesLacks(t *testing.T) {
	t.Parallel()
	closed := servertest.ReserveAddress(t)
	printed := run(t, "doctor", "--data", t.TempDir(), "--roles", "delivery",
		"--database-delivery", "mysql://"+closed+"/ledger", "--search", "http://"+closed).fails("faults found")
	requireFault(t, printed, "roles", "give --registry", "registry")
	requireFault(t, printed, "roles", "needs --amqp", "--amqp")
	requireFault(t, printed, "secret-key", "required with MySQL", "Give the key")
	printed = run(t, "doctor", "--data", t.TempDir(), "--registry", "mysql://"+closed+"/registry").fails("faults found")
	requireFault(t, printed, "registry", "refused", "MySQL")
}

func TestServeWarnsOfAVariableThatItIgnores(t *testing.T) {
	t.Setenv("HONGYAN_LOG_LEVEL", "debug")
	run(t, "serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0").awaitOutput(`"name":"HONGYAN_LOG_LEVEL"`)
}

// It is not parallel, since the command's time limit is real, and the demo's tests keep this process busy.
func TestReadyFollowsTheServer(t *testing.T) {
	node := apptest.Start(t)
	run(t, "ready", "--listen", strings.Replace(node.URL, "http://127.0.0.1", "0.0.0.0", 1)).succeeds()
	run(t, "ready", "--listen", servertest.ReserveAddress(t)).fails("refused")
	draining := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	defer draining.Close()
	run(t, "ready", "--listen", draining.Listener.Addr().String()).fails("answers 503")
}

func TestAnUnknownFlagIsRefusedWithTheValidOnes(t *testing.T) {
	t.Parallel()
	refused := run(t, "serve", "--databse=mysql://root:hunter2@db/hongyan")
	refused.fails("unknown flag: --databse; `hongyan serve` takes --advertise, ")
	require.NotContains(t, refused.err.Error(), "hunter2")
	run(t, "merchant", "add", "--nmae", "shop").fails(", --name, ")
}
