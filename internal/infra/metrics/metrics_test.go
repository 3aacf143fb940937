package metrics_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/logs"
	"github.com/hongyan-sms/hongyan/internal/infra/metrics"
	"github.com/hongyan-sms/hongyan/internal/infra/registry"
)

func TestAScrapeShowsWhatIsDownAndMakesUpNoLedger(t *testing.T) {
	self := registry.Node{Version: "v1", Roles: []string{"delivery", "ops"}, BackEnds: map[string]bool{"database-delivery": false, "redis": true}}
	log := logs.New(io.Discard, slog.LevelInfo)
	log.With("with", "more").Error("counted")
	logs.TakeErrors(log)
	set := metrics.New(metrics.Sources{
		Log: log, Roles: []string{"campaign", "delivery", "ops"}, ChannelKinds: []string{"http"},
		Self: func() registry.Node { return self },
		Nodes: func() []registry.Node {
			return []registry.Node{self, {Roles: []string{"ops"}, Ready: true}, {Roles: []string{"campaign"}, Ready: true, Silent: true}}
		},
		Ledger: func(context.Context) (messaging.Gauges, error) { return messaging.Gauges{}, errors.New("down") },
	})
	answer := httptest.NewRecorder()
	set.Handler().ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/metrics", nil))

	var ours []string
	for line := range strings.Lines(answer.Body.String()) {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(line), "hongyan_"); ok {
			ours = append(ours, rest)
		}
	}
	require.Equal(t, []string{
		`back_end_up{back_end="database-delivery"} 0`, `back_end_up{back_end="redis"} 1`, `logged_errors_total 1`,
		`messages_total{kind="http",outcome="failed"} 0`, `messages_total{kind="http",outcome="unknown"} 0`,
		`node_info{roles="delivery,ops",version="v1"} 1`,
		`nodes{role="campaign"} 0`, `nodes{role="delivery"} 0`, `nodes{role="ops"} 1`, `ready 0`, `silent_nodes 1`,
	}, ours)
}
