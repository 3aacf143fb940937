package alerting_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/provider/twilio/twiliotest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestLookupsThatAreRefused(t *testing.T) {
	c := startCluster(t)
	shop := c.shop()
	var allowed atomic.Bool
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/lookup" && !allowed.Load() {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = w.Write([]byte(`{"results": []}`))
	}))
	t.Cleanup(gateway.Close)
	shop.Create("/channels", object{"name": "main", "kind": "http", "config": object{"url": gateway.URL, "lookup_url": gateway.URL + "/lookup"}})
	shop.AddCustomers(1)
	shop.AwaitCounts(shop.Launch(nil), apptest.Counts{"unknown": 1})
	awaitOpen := func(want int) {
		apptest.Until(t, "the alert follows the lookups", func() bool {
			c.after(20 * time.Second)
			return len(shop.alerts(alert.LookupsFailing, "open")) == want
		})
	}
	awaitOpen(1)
	require.Contains(t, shop.alerts(alert.LookupsFailing, "open")[0]["text"], "HTTP status 403")
	allowed.Store(true)
	awaitOpen(0)
}

func TestNoReceiptIsMissedThatWasNotAskedFor(t *testing.T) {
	c := startCluster(t)
	shop := c.shop()
	shop.Create("/channels", object{"name": "twilio", "kind": "twilio", "config": twiliotest.Start(t).Config(), "timeout_ms": 60_000})
	shop.AddCustomers(20)
	shop.Await(shop.Launch(nil), "finished")
	c.after(2 * time.Hour)
	require.Empty(t, shop.alerts(alert.NoReceipts, ""))
}
