package app

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/metrics"
	"github.com/hongyan-sms/hongyan/internal/infra/otlp"
	"github.com/hongyan-sms/hongyan/internal/infra/registry"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

const otlpFlag = "otlp"

// telemetry is a serving node's metrics and traces. It stops after the node's work does, so it covers the shutdown too.
type telemetry struct {
	// answered is nil without --metrics-listen.
	answered func(route string, status int, took time.Duration)
	stops    []func()
}

// startTelemetry starts what --otlp, OpenTelemetry's variables and --metrics-listen ask for. It must come before the services run.
func (n *Node) startTelemetry(ctx context.Context, self func() registry.Node) (*telemetry, error) {
	t := &telemetry{}
	sources := metrics.Sources{Log: n.Log, Self: self, Nodes: n.members.Nodes, Roles: Services, Memory: n.Memory.Usage}
	exporter, err := n.openTraces(ctx, self())
	if err != nil {
		return nil, err
	}
	if exporter != nil {
		sources.DroppedSpans = exporter.Dropped
		t.stops = append(t.stops, trace.Record(exporter.Record), exporter.Stop)
	}
	if n.config.MetricsListen != "" {
		listener, err := net.Listen("tcp", n.config.MetricsListen)
		if err != nil {
			t.stop()
			return nil, fmt.Errorf("--metrics-listen: %w", err)
		}
		t.serve(listener, n.newMetrics(sources), n.Log)
		n.Log.InfoContext(ctx, "metrics are served", "address", listener.Addr().String())
	}
	return t, nil
}

// openTraces returns nil if spans go nowhere.
func (n *Node) openTraces(ctx context.Context, self registry.Node) (*otlp.Exporter, error) {
	exporter, issues := otlp.Open(ctx, n.config.OTLP, map[string]string{
		"service.name": "hongyan", "service.version": self.Version, "service.instance.id": self.Host + " " + self.Address,
		"hongyan.roles": strings.Join(self.Roles, ","),
	}, n.Log)
	return exporter, n.warnings.add(otlpFlag, issues, nil)
}

// newMetrics returns a set of metrics, to which the hosted services report.
func (n *Node) newMetrics(sources metrics.Sources) *metrics.Set {
	if n.Delivery != nil {
		sources.Ledger = n.Delivery.Gauges
		sources.ChannelKinds = xslices.Map(n.providers(), func(kind provider.Kind) string { return kind.Name })
	}
	if n.Schedule != nil {
		sources.JobKinds = n.Schedule.KindNames()
	}
	set := metrics.New(sources)
	if n.Delivery != nil {
		n.Delivery.Measure(set)
	}
	if n.Schedule != nil {
		n.Schedule.OnRunEnded(set.RecordRun)
	}
	return set
}

func (t *telemetry) serve(listener net.Listener, set *metrics.Set, log *slog.Logger) {
	server := &http.Server{
		Handler: set.Handler(), ReadHeaderTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	var running sync.WaitGroup
	running.Go(func() {
		if err := ignoreServerClosed(server.Serve(listener)); err != nil {
			log.Error("metrics are no longer served", "error", err)
		}
	})
	t.answered = set.RecordRequest
	t.stops = append(t.stops, func() { _ = server.Close() }, running.Wait)
}

func (t *telemetry) stop() {
	for _, stop := range t.stops {
		stop()
	}
}
