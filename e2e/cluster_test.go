//go:build cluster

package e2e

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

// More than one ticket's range.
const clusterAudience = 11_000

// The gateway takes one message at a time, so the audience lasts for over four minutes on any machine.
const gatewayLatency = 25 * time.Millisecond

// cluster is three nodes. The test's requests go to the first, and the last reaches its back ends through proxies.
type cluster struct {
	nodes    []*server
	proxies  []*toxiproxy.Proxy
	shop     *apptest.Shop
	audience []string
}

func startAll(t *testing.T, servers ...*servertest.Server) {
	var starting sync.WaitGroup
	for _, s := range servers {
		starting.Go(func() { assert.NoError(t, s.Start()) })
	}
	starting.Wait()
	require.False(t, t.Failed())
}

// startCluster starts the nodes at the same moment, on an empty schema.
func startCluster(t *testing.T, config app.Config) *cluster {
	c := &cluster{}
	var starting sync.WaitGroup
	for i := range 3 {
		if config.Data = t.TempDir(); i == 2 {
			for _, address := range []*string{&config.Database, &config.Redis, &config.AMQP, &config.Search, &config.S3} {
				*address = c.proxied(t, *address)
			}
		}
		node := serverOn(t, config)
		c.nodes = append(c.nodes, node)
		starting.Go(func() { node.start("") })
	}
	starting.Wait()
	c.shop = c.nodes[0].shop()
	c.audience = c.shop.AddCustomers(clusterAudience)
	return c
}

func (c *cluster) proxied(t *testing.T, raw string) string {
	if strings.Contains(raw, ",") {
		return raw
	}
	address, err := url.Parse(raw)
	require.NoError(t, err)
	proxy := toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()), address.Host, "127.0.0.1:0", address.Host)
	require.NoError(t, proxy.Start())
	t.Cleanup(proxy.Stop)
	c.proxies, address.Host = append(c.proxies, proxy), proxy.Listen
	return address.String()
}

// cutOff swallows all that the last node says and is told, and closes nothing, as a failed switch does.
func (c *cluster) cutOff(t *testing.T) (mend func()) {
	for _, proxy := range c.proxies {
		for _, stream := range []string{"upstream", "downstream"} {
			_, err := proxy.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"type": "timeout", "stream": %q, "attributes": {"timeout": 0}}`, stream)))
			require.NoError(t, err)
		}
	}
	return func() {
		for _, proxy := range c.proxies {
			proxy.Toxics.ResetToxics(t.Context())
		}
	}
}

// awaitTakeover returns once a node that has stopped answering is shown as silent, and the others have settled every
// call that was on the wire. By then its tickets and MySQL's patience with its transaction have run out.
func (c *cluster) awaitTakeover(t *testing.T) {
	shop, admin := *c.shop, c.nodes[0].admin()
	shop.T, admin.T = t, t
	onTheWire := shop.Items("/messages?limit=1000&state=sending")
	apptest.Until(t, "the node is silent", func() bool {
		return slices.ContainsFunc(admin.Items("/admin/nodes"), func(node object) bool { return node["state"] == "silent" })
	})
	for _, m := range onTheWire {
		apptest.Until(t, "its calls are settled", func() bool { return shop.Call(fmt.Sprint("GET /messages/", m["id"]), nil)["state"] == "accepted" })
	}
}

// survives runs a campaign through a slow gateway, so that calls are on the wire whenever the fault strikes. The fault is
// given a function that returns once more has been sent.
func (c *cluster) survives(t *testing.T, fault func(goesOn func())) {
	shop, gateway := *c.shop, gatewaytest.Start(t)
	shop.T = t
	gateway.Decide(func(gatewaytest.Message) gatewaytest.Verdict {
		time.Sleep(gatewayLatency)
		return gatewaytest.Accept
	})
	channel := shop.Channel(gateway, object{"lookup": true, "max_in_flight": 8, "batch_size": 4, "timeout_ms": 2500})
	campaign := shop.Launch(object{"channel_ids": []any{channel["id"]}})
	goesOn := func() {
		before := len(gateway.Taken())
		apptest.Until(t, "sending goes on", func() bool { return len(gateway.Taken()) > before+80 })
	}
	goesOn()
	fault(goesOn)
	goesOn()

	gateway.Resume()
	shop.Call("PATCH /channels/"+channel["id"].(string), object{"max_in_flight": 256})
	require.Equal(t, counts{"accepted": clusterAudience}, shop.Await(campaign, "finished"))
	requireOnceEach(t, c.audience, gateway.Recipients())
	require.Len(t, shop.Messages(campaign, "accepted"), clusterAudience)
}
