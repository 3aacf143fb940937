package app_test

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/infra/otlp/otlptest"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func awaitSeries(t *testing.T, node *apptest.Node, series ...string) {
	t.Helper()
	for _, one := range series {
		apptest.Until(t, "it serves "+one, func() bool { return strings.Contains(node.Metrics(), "\nhongyan_"+one+"\n") })
	}
}

func TestMetricsFollowACampaignThroughAFaultAndNameNobody(t *testing.T) {
	t.Parallel()
	config, gateway := apptest.Config(t), gatewaytest.Start(t)
	config.MetricsListen = "127.0.0.1:0"
	node := apptest.StartWith(t, config)
	shop := node.Shop().Unlimited()
	audience := shop.AddCustomers(6)
	shop.Call("POST /blacklist", apptest.Object{"phone": audience[0], "scope": "all"})
	callback := shop.Channel(gateway, apptest.Object{"batch_size": 1})["callback_url"].(string)
	gateway.Decide(func(gatewaytest.Message) gatewaytest.Verdict { return gatewaytest.Throttle })
	campaign := shop.Launch(nil)
	awaitSeries(t, node, `open_breakers{kind="http",owner="merchant"} 1`, `open_breakers{kind="http",owner="platform"} 0`,
		`backlog_messages{lane="bulk"} 5`, `backlog_messages{lane="code"} 0`)

	gateway.Decide(func(m gatewaytest.Message) gatewaytest.Verdict {
		return cmp.Or(map[string]gatewaytest.Verdict{audience[1]: gatewaytest.Reject, audience[2]: gatewaytest.DropAfter}[m.To], gatewaytest.Accept)
	})
	shop.Await(campaign, "finished")
	receipts := apptest.Object{"receipts": []apptest.Object{{"id": shop.Messages(campaign, "accepted")[0]["id"], "status": "delivered"}}}
	for range 2 {
		require.Less(t, apptest.Exchange(t, http.MethodPost, callback, receipts).Status, http.StatusMultipleChoices)
	}
	shop.Try("DELETE /blacklist/"+audience[0], nil)
	shop.Try("GET /nothing/"+audience[0], nil)
	awaitSeries(t, node,
		`messages_total{kind="http",outcome="accepted"} 3`, `messages_total{kind="http",outcome="delivered"} 1`,
		`messages_total{kind="http",outcome="failed"} 1`, `messages_total{kind="http",outcome="unknown"} 1`,
		`messages_total{kind="none",outcome="suppressed"} 1`, `provider_calls_total{kind="http",outcome="accepted"} 3`,
		fmt.Sprint(`provider_call_duration_seconds_count{kind="http"} `, gateway.Offers("")),
		`backlog_messages{lane="bulk"} 0`, `unknown_messages 1`,
		`requests_total{route="POST /api/v1/campaigns",status="201"} 1`, `requests_total{route="/api/",status="404"} 1`,
		`back_end_up{back_end="database-delivery"} 1`, `nodes{role="ops"} 1`, `ready 1`)

	names := regexp.MustCompile(`(?m) \S+$`).ReplaceAllString(node.Metrics(), "") // A sum's digits could be anything.
	for _, private := range []string{audience[0][3:], path.Base(callback), path.Base(campaign), shop.ID.String()} {
		require.NotContains(t, names, private)
	}
	require.NotContains(t, string(apptest.Exchange(t, http.MethodGet, node.URL+"/metrics", nil).Raw), "hongyan_")
}

// The recorder belongs to the process, so no other test may set one meanwhile.
func TestSpansReachTheCollectorByTheStop(t *testing.T) {
	config, collector, gateway := apptest.Config(t), otlptest.Start(t), gatewaytest.Start(t)
	config.OTLP = collector.URL
	node := apptest.StartWith(t, config)
	shop := node.Shop().Unlimited()
	shop.AddCustomers(1)
	address, sent := tap(t, gateway.URL)
	shop.Channel(gateway, apptest.Object{"config": apptest.Object{"url": address + "/send"}})
	campaign := shop.Draft(nil)
	id := callTraced(shop, "POST "+campaign+"/launch", nil)
	shop.Await(campaign, "finished")
	node.Stop()

	spans := map[string]otlptest.Span{}
	for _, span := range collector.Spans() {
		if span.Trace == id && spans[span.Name].ID == "" {
			spans[span.Name] = span
		}
	}
	require.Subset(t, slices.Collect(maps.Keys(spans)), []string{"launch", "event campaign.directed.v1", "event batch.reported.v1"})
	require.Equal(t, callersSpan, spans["POST /api/v1/campaigns/{id}/launch"].Parent)
	require.Equal(t, "00-"+id+"-"+spans["send http"].ID+"-01", next(t, sent))
	require.Equal(t, "hongyan", spans["launch"].Resource["service.name"])
}

func TestABadAddressForWatchingStopsTheStart(t *testing.T) {
	t.Parallel()
	valid := apptest.Config(t)
	for flag, spoil := range map[string]func(*app.Config){
		"--otlp":           func(c *app.Config) { c.OTLP = "collector:4318" },
		"--metrics-listen": func(c *app.Config) { c.MetricsListen = "9464" },
	} {
		config := valid
		spoil(&config)
		node, err := app.Open(t.Context(), config, io.Discard)
		require.NoError(t, err)
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		err = node.Serve(t.Context(), listener)
		require.ErrorContains(t, err, flag)
		require.NotContains(t, err.Error(), "%!", "the cause is garbled")
		require.NoError(t, node.Close())
	}
}

func TestANodeThatIsStoppingIsAliveButNotReady(t *testing.T) {
	t.Parallel()
	config, gateway := apptest.Config(t), gatewaytest.Start(t)
	config.MetricsListen = "127.0.0.1:0"
	node := apptest.StartWith(t, config)
	shop := node.Shop().Unlimited()
	shop.Channel(gateway, nil)
	gateway.StallAfter(0) // The stop waits for this call.
	shop.Create("/messages", apptest.Object{"phone": "13800138000", "template_id": shop.Template("notice", "您好")})
	apptest.Until(t, "the call is made", func() bool { return gateway.Stalled() == 1 })
	var stopping sync.WaitGroup
	defer stopping.Wait()
	defer gateway.Resume()
	stopping.Go(node.Stop)

	awaitSeries(t, node, "ready 0")
	require.Equal(t, http.StatusServiceUnavailable, apptest.Exchange(t, http.MethodGet, node.URL+"/readyz", nil).Status)
	alive := apptest.Exchange(t, http.MethodGet, node.URL+"/healthz", nil)
	require.Equal(t, []any{http.StatusOK, "alive\n"}, []any{alive.Status, string(alive.Raw)})
}

func TestAForwardedRequestCountsOnceAndOnlyDeliveryShowsTheLedger(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	config.MetricsListen, config.Roles = "127.0.0.1:0", []string{"customer", "campaign", "delivery", "schedule", "ops"}
	home := apptest.StartWith(t, config)
	config.Roles = []string{"receivable"}
	entrance := apptest.StartWith(t, config)
	shop := home.Shop()
	shop.URL = entrance.URL
	shop.Call("GET /templates", nil)
	shop.Call("GET /staff", nil)

	awaitSeries(t, home, `requests_total{route="GET /api/v1/templates",status="200"} 1`, `unknown_messages 0`, `nodes{role="receivable"} 1`)
	awaitSeries(t, entrance, `requests_total{route="GET /api/v1/staff",status="200"} 1`, `nodes{role="delivery"} 1`)
	require.NotContains(t, entrance.Metrics(), "/templates")
	require.NotContains(t, entrance.Metrics(), "hongyan_unknown_messages")
}
