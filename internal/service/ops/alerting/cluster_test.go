package alerting_test

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider/webhook/webhooktest"
	"github.com/hongyan-sms/hongyan/internal/service/customer/account"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
	"github.com/hongyan-sms/hongyan/internal/service/ops/alerting"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

// cluster is two serving nodes on one database, with a clock that a test can put forward.
type cluster struct {
	t     *testing.T
	clock apptest.Clock
	nodes []*app.Node
	stops []func()
	url   string
	// operators sign in again when the time that has passed has ended their login.
	operators []*apptest.Shop
}

func startCluster(t *testing.T, changes ...func(*app.Config)) *cluster {
	t.Parallel()
	c, config := &cluster{t: t}, apptest.Config(t)
	c.clock.Set(time.Now().Truncate(time.Hour).Add(time.Hour)) // The ledger's totals go by the hour.
	config.Clock = c.clock.Now
	for _, change := range changes {
		change(&config)
	}
	for range 2 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		if c.url == "" {
			config.Listen = listener.Addr().String()
			c.url = "http://" + config.Listen
		}
		ctx, cancel := context.WithCancel(context.Background())
		node, err := app.OpenDemo(ctx, config, io.Discard)
		require.NoError(t, err)
		served := make(chan error, 1)
		go func() { served <- node.Serve(ctx, listener) }()
		stop := sync.OnceFunc(func() {
			cancel()
			require.NoError(t, <-served)
			require.NoError(t, node.Close())
		})
		t.Cleanup(stop)
		c.nodes, c.stops = append(c.nodes, node), append(c.stops, stop)
	}
	c.set("low_disk_percent", "0")
	return c
}

func (c *cluster) set(name, value string) {
	for _, node := range c.nodes {
		require.NoError(c.t, node.Ops.Set(c.t.Context(), name, value))
	}
}

// after lets time pass, and has the nodes race through a round. The last is alone, so that none overtakes it.
func (c *cluster) after(passed time.Duration) {
	c.clock.Advance(passed)
	for _, operator := range c.operators {
		if operator.Try("GET /session", nil).Status == http.StatusUnauthorized {
			*operator = *operator.SignedIn(operator.Stranger().Try("POST /session", object{"username": operator.Login.Username, "password": apptest.Password}))
		}
	}
	var racing sync.WaitGroup
	for _, node := range c.nodes {
		racing.Go(func() { assert.NoError(c.t, node.Alerts.Round(c.t.Context())) })
	}
	racing.Wait()
	require.NoError(c.t, c.nodes[0].Alerts.Round(c.t.Context()))
}

// recipient is a merchant or the operator, with a webhook that is chosen for alerts.
type recipient struct {
	*apptest.Shop
	cluster  *cluster
	root     string
	receiver *webhooktest.Receiver
}

func (c *cluster) shop() recipient {
	made, key, err := c.nodes[0].Customer.Merchants.Add(c.t.Context(),
		merchant.Application{Name: "shop", Timezone: "Asia/Shanghai", Region: "CN", Currency: "CNY"})
	require.NoError(c.t, err)
	return c.withWebhook((&apptest.Shop{T: c.t, URL: c.url, ID: made.ID, Key: key}).Unlimited(), "")
}

func (c *cluster) operator() recipient {
	link, err := c.nodes[0].Customer.Accounts.Invite(c.t.Context(), account.Platform, access.Admin, "", 0)
	require.NoError(c.t, err)
	operator := (&apptest.Shop{T: c.t, URL: c.url}).Join(link.URL, "admin")
	c.operators = append(c.operators, operator)
	return c.withWebhook(operator, "/admin")
}

func (c *cluster) withWebhook(as *apptest.Shop, root string) recipient {
	r := recipient{Shop: as, cluster: c, root: root, receiver: webhooktest.Start(c.t)}
	hook := r.Create(root+"/channels", object{"name": "pager", "kind": "webhook", "config": r.receiver.Config()})
	r.Call("PATCH "+root+"/alerts/settings", object{"channel_ids": []string{hook}})
	return r
}

func (r recipient) alerts(kind alert.Kind, state string) []object {
	return r.Items(r.root + "/alerts?kind=" + string(kind) + "&state=" + state)
}

// notificationStates bypasses the API, which has no message log for the operator.
func (r recipient) notificationStates() []string {
	notifications, err := r.cluster.nodes[0].Delivery.Messages.List(r.T.Context(), r.ID, message.Filter{Staff: true}, page.Request{})
	require.NoError(r.T, err)
	return xslices.Map(notifications.Items, func(m message.Message) string { return m.State })
}

// receivedEvents waits for every notification in the ledger, and returns the type of the event for each alert of a kind.
func (r recipient) receivedEvents(kind alert.Kind) (events []string) {
	apptest.Until(r.T, "the notifications have gone", func() bool {
		states := r.notificationStates()
		return !slices.Contains(states, "pending") && !slices.Contains(states, "sending")
	})
	for _, event := range r.receiver.Events() {
		var data struct{ Alerts []alerting.Alert }
		require.NoError(r.T, json.Unmarshal(event.Data, &data))
		for _, a := range data.Alerts {
			if a.Kind == kind {
				events = append(events, event.Type)
			}
		}
	}
	return events
}

// requireLifecycle checks that the one alert of a kind is sent once, can be silenced, and resolves after fix.
func (r recipient) requireLifecycle(kind alert.Kind, text string, fix func()) {
	t := r.T
	t.Helper()
	r.cluster.after(0)
	r.cluster.after(time.Minute)
	open := r.alerts(kind, "open")
	require.Len(t, open, 1)
	require.Contains(t, open[0]["text"], text)
	require.Equal(t, []string{"alert.raised"}, r.receivedEvents(kind))
	inChinese := r.Try("GET "+r.root+"/alerts?kind="+string(kind), nil, "Accept-Language", "zh-CN")
	require.Regexp(t, `\p{Han}.*。`, string(inChinese.Raw))
	require.NotContains(t, string(inChinese.Raw)+open[0]["text"].(string), "%!")

	silence := r.Create(r.root+"/alerts/silences", object{"alert_id": open[0]["id"], "minutes": 60})
	require.Empty(t, r.alerts(kind, "open"))
	require.Len(t, r.alerts(kind, "silenced"), 1)
	r.Call("DELETE "+r.root+"/alerts/silences/"+silence, nil)
	require.Len(t, r.alerts(kind, "open"), 1)

	fix()
	apptest.Until(t, "it resolves", func() bool {
		r.cluster.after(0)
		return len(r.alerts(kind, "resolved")) == 1
	})
	r.cluster.after(2 * time.Minute)
	require.Len(t, r.alerts(kind, ""), 1)
	require.Equal(t, []string{"alert.raised", "alert.resolved"}, r.receivedEvents(kind))
}
