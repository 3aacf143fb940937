package api_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/egress/egresstest"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestACampaignWaitsForTheProxyAndThenGoesThroughIt(t *testing.T) {
	t.Parallel()
	proxy, gateway := egresstest.StartProxy(t, false), gatewaytest.Start(t)
	config := apptest.Config(t)
	config.AllowPrivateTargets, config.OutboundProxy = false, proxy.Address()
	shop := apptest.StartWith(t, config).Shop().Unlimited()
	numbers := shop.AddCustomers(5)
	shop.Refused(422, "private_address", "POST /channels", object{"name": "x", "kind": "http", "config": object{"url": gateway.URL}})

	public := strings.Replace(gateway.URL+"/send", "127.0.0.1", "203.0.113.7", 1) // Only the proxy sees it, and takes it to loopback.
	channel := "/channels/" + shop.Create("/channels", object{"name": "x", "kind": "http", "config": object{"url": public}})
	proxy.Refuse(http.StatusOK)
	require.Equal(t, "nothing", shop.Call("POST "+channel+"/test", object{})["proved"])
	proxy.Refuse(http.StatusBadGateway)
	require.Equal(t, "proxy_cannot_connect", shop.Call("POST "+channel+"/test", object{})["code"])
	campaign := shop.Launch(nil)
	require.Eventually(t, func() bool { return shop.Call("GET "+channel, nil)["failure_code"] == "proxy_cannot_connect" }, time.Minute, 10*time.Millisecond)

	proxy.Refuse(0)
	require.Equal(t, apptest.Counts{"accepted": 5}, shop.Await(campaign, "finished"))
	require.ElementsMatch(t, numbers, gateway.Recipients())
}
