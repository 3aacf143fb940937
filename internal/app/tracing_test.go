package app_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/provider/webhook/webhooktest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

const callersSpan = "00f067aa0ba902b7"

// callTraced makes a request in a new trace, and returns its ID.
func callTraced(shop *apptest.Shop, request string, body any) string {
	id := trace.New()
	shop.Call(request, body, "traceparent", "00-"+id+"-"+callersSpan+"-01")
	return id
}

func awaitLogged(t *testing.T, node *apptest.Node, id string, messages ...string) {
	t.Helper()
	apptest.Until(t, fmt.Sprintf("the trace has the lines %q", messages), func() bool {
		missing := slices.Clone(messages)
		for text := range strings.Lines(node.Logged()) {
			var line apptest.Object
			require.NoError(t, json.Unmarshal([]byte(text), &line))
			require.Len(t, line["trace_id"], 32, text)
			missing = slices.DeleteFunc(missing, func(message string) bool { return line["trace_id"] == id && line["msg"] == message })
		}
		return len(missing) == 0
	})
}

// tap passes calls on to a test's own server, and hands over the traceparent of each.
func tap(t *testing.T, behind string) (string, <-chan string) {
	target, err := url.Parse(behind)
	require.NoError(t, err)
	transport, parents := &http.Transport{DisableKeepAlives: true}, make(chan string, 100)
	server := httptest.NewServer(&httputil.ReverseProxy{Transport: transport, Rewrite: func(r *httputil.ProxyRequest) {
		parents <- r.In.Header.Get("traceparent")
		r.SetURL(target)
	}})
	t.Cleanup(server.Close)
	return server.URL, parents
}

func next(t *testing.T, parents <-chan string) string {
	t.Helper()
	apptest.Until(t, "a call is made", func() bool { return len(parents) > 0 })
	return <-parents
}

func tappedWebhook(t *testing.T, shop *apptest.Shop, events ...string) (string, <-chan string) {
	config := webhooktest.Start(t).Config()
	address, parents := tap(t, config["url"].(string))
	config["url"] = address
	return shop.Create("/channels", apptest.Object{"name": "hook", "kind": "webhook", "config": config, "events": append([]string{}, events...)}), parents
}

func TestALaunchKeepsItsTraceAsFarAsTheProviderAndTheWebhook(t *testing.T) {
	t.Parallel()
	node, gateway := apptest.Start(t), gatewaytest.Start(t)
	shop := node.Shop().Unlimited()
	shop.AddCustomers(1)
	address, sent := tap(t, gateway.URL)
	shop.Channel(gateway, apptest.Object{"config": apptest.Object{"url": address + "/send"}})
	_, announced := tappedWebhook(t, shop, "campaign.outcome")
	campaign := shop.Draft(nil)

	checked := callTraced(shop, "POST "+campaign+"/statement", nil)
	awaitLogged(t, node, checked, "audience frozen")

	id := callTraced(shop, "POST "+campaign+"/launch", nil)
	awaitLogged(t, node, id, "request", "audience frozen", "directive received", "launch ended", "campaign finished")
	require.Regexp(t, "^00-"+id+"-[0-9a-f]{16}-0[01]$", next(t, sent))
	require.Contains(t, next(t, announced), id)
	require.Equal(t, id, shop.Messages(campaign, "")[0]["trace_id"])

	job := "/jobs/" + shop.Create("/jobs", apptest.Object{
		"kind": "campaign.repeat", "name": "Again", "timing": apptest.Object{"every_seconds": 86400},
		"argument": apptest.Object{"campaign_id": strings.TrimPrefix(shop.Draft(nil), "/campaigns/")},
	})
	id = callTraced(shop, "POST "+job+"/run", nil)
	awaitLogged(t, node, id, "run ended", "launch ended")
	require.Equal(t, id, shop.Items(job + "/runs")[0]["trace_id"])
	require.Contains(t, next(t, sent), id)
}

func TestImportsAndScansKeepTheTraceOfTheirRequest(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	id := callTraced(shop, "POST /imports?kind=customers", []byte("phone\n13800138000\n"))
	awaitLogged(t, node, id, "import ended")
	id = callTraced(shop, "POST /imports?kind=staff", []byte("code,name\namy,Amy\n"))
	awaitLogged(t, node, id, "import ended")

	hook, posted := tappedWebhook(t, shop)
	shop.Call("PATCH /receivables/policy", apptest.Object{"channel_ids": []string{hook}, "stale_after_days": 0})
	shop.Create("/receivables", apptest.Object{"number": "1", "customer": "Acme", "amount": "1000", "due_date": "2024-05-01", "owner": "amy"})
	id = callTraced(shop, "POST /receivables/scans", apptest.Object{"business_date": "2024-05-04"})
	awaitLogged(t, node, id, "scan ended")
	require.Contains(t, next(t, posted), id)
}
