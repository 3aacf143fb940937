package app_test

import (
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/infra/nacos/nacostest"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/provider/webhook/webhooktest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// withNacos is a node that runs delivery, and one that runs some other services, which have found one another.
type withNacos struct {
	t             *testing.T
	server        *nacostest.Server
	front, sender *apptest.Node
	admin         *apptest.Shop
}

func startWithNacos(t *testing.T, version nacostest.Version, frontRoles ...string) *withNacos {
	t.Parallel()
	c, config := &withNacos{t: t, server: nacostest.Start(t, version, 1)}, apptest.Config(t)
	config.Nacos, config.Roles = c.server.URL()+"?namespace=prod", []string{"delivery"}
	c.sender = apptest.StartWith(t, config)
	config.Roles = frontRoles
	c.front = apptest.StartWith(t, config)
	c.admin = c.front.Admin()
	apptest.Until(t, "both are listed", func() bool { return len(c.admin.Items("/admin/nodes")) == 2 })
	return c
}

func (c *withNacos) publish(format string, particulars ...any) {
	nacostest.Publish(c.t, c.front.Config.Nacos, fmt.Sprintf(format, particulars...))
}

// openAlerts runs a round, in which the watches of a missing service fail, and returns the text of each by its kind.
func (c *withNacos) openAlerts() map[string]string {
	_ = c.front.Alerts.Round(c.t.Context())
	open := map[string]string{}
	for _, alert := range c.admin.Items("/admin/alerts?state=open") {
		open[alert["kind"].(string)] = alert["text"].(string)
	}
	return open
}

func (c *withNacos) senderDebugs() bool { return c.sender.Log.Enabled(c.t.Context(), slog.LevelDebug) }

func TestNodesFindOneAnotherInNacosAndGoOnWithoutIt(t *testing.T) {
	c := startWithNacos(t, nacostest.Three, "customer", "campaign", "schedule", "ops")
	c.front.Tolerate("the receivable service cannot be reached")
	apptest.Until(t, "one service is missing", func() bool { return fmt.Sprint(c.admin.Call("GET /admin/nodes", nil)["missing"]) == "[receivable]" })
	require.Subset(t, c.admin.Call("GET /admin/nodes", nil)["registry"], apptest.Object{"kind": "nacos"})
	for _, node := range c.admin.Items("/admin/nodes") {
		sends := slices.Contains(node["roles"].([]any), "delivery")
		require.Equal(t, []string{node["address"].(string)}, c.server.Instances(sends), "only a scheduler is persistent")
		require.Subset(t, node, apptest.Object{"version": app.Version()})
		require.Contains(t, node["back_ends"], "nacos")
	}
	c.publish("log_level: debug")
	apptest.Until(t, "the setting has reached the node without ops", c.senderDebugs)

	c.server.Stop(0)
	apptest.Until(t, "both troubles are raised", func() bool {
		open := c.openAlerts()
		return open["registry_down"] != "" && strings.Contains(open["service_missing"], "receivable")
	})
	require.Subset(t, c.admin.Call("GET /admin/nodes", nil)["registry"], apptest.Object{"answering": false})
	require.Subset(t, c.admin.Call("GET /admin/settings", nil)["nacos"], apptest.Object{"state": "unreadable"})
	require.True(t, c.senderDebugs())
	shop, gateway := c.front.Shop().Unlimited(), gatewaytest.Start(t)
	numbers := shop.AddCustomers(3)
	shop.Channel(gateway, nil)
	shop.Await(shop.Launch(nil), "finished")
	require.ElementsMatch(t, numbers, gateway.Recipients())

	c.server.Restart(nacostest.Three)
	c.publish("log_level: info")
	apptest.Until(t, "all is as before", func() bool { return !c.senderDebugs() && len(c.server.Instances(true)) == 1 })
}

func TestSettingsAndSecretsComeFromNacos(t *testing.T) {
	c := startWithNacos(t, nacostest.Two, "customer", "campaign", "schedule", "receivable", "ops")
	c.admin.Refused(http.StatusConflict, "managed_in_nacos", "PATCH /admin/flow-control", apptest.Object{"profile": "promotion"})
	receiver, placeholder := webhooktest.Start(t), apptest.Object{"secret": "whsec_" + strings.Repeat("A", 32)}
	config := receiver.Config()
	maps.Copy(config, placeholder)
	id := c.admin.Create("/admin/channels", apptest.Object{"name": "hook", "kind": "webhook", "config": config, "timeout_ms": 60_000})
	channel := "/admin/channels/" + id
	isManaged := func() bool { return c.admin.Call("GET "+channel, nil)["secrets_in_nacos"] == true }
	sendTest := func() { c.admin.Call("POST "+channel+"/test", apptest.Object{}) }

	c.publish("log_level: debug\nchannels:\n  %s:\n    secret: %s", id, webhooktest.Secret)
	apptest.Until(t, "both have reached the node without ops", func() bool { return isManaged() && c.senderDebugs() })
	sendTest()
	require.Len(t, receiver.Events(), 1, "it takes only what the secret has signed")
	c.admin.Refused(http.StatusConflict, "managed_in_nacos", "PATCH "+channel, apptest.Object{"config": placeholder})
	c.admin.Call("PATCH "+channel, apptest.Object{"priority": 5, "config": apptest.Object{}})

	c.publish("log_level: loud\nchannels:\n  %s:\n    secret: hunter2\n  hunter2: {}", id)
	var refusals []any
	apptest.Until(t, "all three are refused", func() bool {
		refusals = c.admin.Call("GET /admin/settings", nil)["nacos"].(apptest.Object)["refusals"].([]any)
		return len(refusals) == 3
	})
	require.Contains(t, fmt.Sprint(refusals), "the channel on line 3: secret is not accepted")
	require.Contains(t, fmt.Sprint(refusals), "the channel on line 5: no platform channel has this ID")
	apptest.Until(t, "it is raised", func() bool { return strings.Contains(c.openAlerts()["settings_refused"], "log_level") })
	sendTest()
	require.Len(t, receiver.Events(), 2)
	require.True(t, c.senderDebugs())
	shown := c.front.Logged() + c.sender.Logged()
	for _, path := range []string{channel, "/admin/settings", "/admin/settings/versions", "/admin/alerts", "/admin/audit"} {
		shown += fmt.Sprint(c.admin.Call("GET "+path, nil))
	}
	require.NotContains(t, shown, "hunter2")
	require.NotContains(t, shown, webhooktest.Secret)

	c.publish("log_level: info")
	apptest.Until(t, "the channel is the administrator's again", func() bool { return !isManaged() && c.openAlerts()["settings_refused"] == "" })
	c.admin.Call("PATCH "+channel, apptest.Object{"config": placeholder})
}

func TestAWrongNacosPasswordStopsTheStart(t *testing.T) {
	config := apptest.Config(t)
	config.Roles = []string{"schedule"}
	config.Nacos = strings.Replace(nacostest.Start(t, nacostest.Three, 1).URL(), "@", "hunter2@", 1)
	_, err := app.Open(t.Context(), config, io.Discard)
	require.ErrorContains(t, err, "--nacos: ")
	require.ErrorContains(t, err, "refuses the user and password")
	require.NotContains(t, err.Error(), "hunter2")
}
