package metrics

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/logs"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/infra/registry"
)

const (
	none = "none"
	// A scrape must still show that a database is down.
	ledgerTimeout = 3 * time.Second
)

var (
	nodeInfo = describe("hongyan_node_info", "Always 1.", "version", "roles")
	ready    = describe("hongyan_ready", "Whether the node takes work.")
	backEnds = describe("hongyan_back_end_up", "Whether a back end answers this node.", "back_end")
	nodes    = describe("hongyan_nodes", "The nodes that serve a role, as this one sees them.", "role")
	silent   = describe("hongyan_silent_nodes", "The nodes that have stopped beating without leaving.")
	backlog  = describe("hongyan_backlog_messages", "Pending and sending messages in open batches, of all nodes.", "lane")
	unknown  = describe("hongyan_unknown_messages", "Messages whose fate is unknown and that are not charged yet, of all nodes.")
	breakers = describe("hongyan_open_breakers", "Enabled channels whose breaker is open on some node.", "kind", "owner")
	logged   = describe("hongyan_logged_errors_total", "Log lines at the level of error.")
	dropped  = describe("hongyan_dropped_spans_total", "Spans that will never reach the collector.")

	budgetSize    = describe("hongyan_memory_budget_bytes", "The memory that imports, previews and rules share.")
	budgetUsed    = describe("hongyan_memory_reserved_bytes", "How much of it work holds, and how much the cached column copies.", "by")
	budgetWaiting = describe("hongyan_memory_waiting", "The jobs and requests that wait for some of it.")
	budgetRefused = describe("hongyan_memory_refusals_total", "Requests that were refused after waiting for it.")
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

// Sources provides the figures that are read at each scrape, and not counted as things happen.
type Sources struct {
	Log    *slog.Logger
	Self   func() registry.Node
	Nodes  func() []registry.Node
	Memory func() memory.Usage
	// Roles lists every role. ChannelKinds and JobKinds are those that this node deals with.
	Roles, ChannelKinds, JobKinds []string
	// Ledger is nil on a node without delivery, and DroppedSpans on one that exports none.
	Ledger       func(context.Context) (messaging.Gauges, error)
	DroppedSpans func() int64
}

// Describe announces nothing, since what is collected depends on the node.
func (Sources) Describe(chan<- *prometheus.Desc) {}

// Collect reads every source.
func (s Sources) Collect(to chan<- prometheus.Metric) {
	out, self := sink(to), s.Self()
	out.gauge(nodeInfo, 1, self.Version, strings.Join(self.Roles, ","))
	out.gauge(ready, oneIf(self.Ready))
	for name, up := range self.BackEnds {
		out.gauge(backEnds, oneIf(up), name)
	}
	all := s.Nodes()
	out.gauge(silent, count(all, func(node registry.Node) bool { return node.Silent }))
	for _, role := range s.Roles {
		out.gauge(nodes, count(all, func(node registry.Node) bool { return node.Serves(role) }), role)
	}
	out.counter(logged, logs.Errors(s.Log))
	if s.Memory != nil {
		s.collectMemory(out)
	}
	if s.DroppedSpans != nil {
		out.counter(dropped, s.DroppedSpans())
	}
	if s.Ledger != nil {
		s.collectLedger(out)
	}
}

func (s Sources) collectMemory(out sink) {
	usage := s.Memory()
	out.gauge(budgetSize, usage.Size)
	out.gauge(budgetUsed, usage.Working, "work")
	out.gauge(budgetUsed, usage.Kept, "cache")
	out.gauge(budgetWaiting, usage.Waiting)
	out.counter(budgetRefused, usage.Refused)
}

func (s Sources) collectLedger(out sink) {
	ctx, cancel := context.WithTimeout(context.Background(), ledgerTimeout)
	defer cancel()
	gauges, err := s.Ledger(ctx)
	if err != nil { // Zeros would read as good news.
		s.Log.WarnContext(ctx, "the ledger's metrics are left out", "error", err)
		return
	}
	for lane, messages := range gauges.Backlog {
		out.gauge(backlog, messages, lane)
	}
	out.gauge(unknown, gauges.Unknown)
	for _, kind := range s.ChannelKinds {
		out.gauge(breakers, gauges.FailingShared[kind], kind, "platform")
		out.gauge(breakers, gauges.FailingOwn[kind], kind, "merchant")
	}
}

type sink chan<- prometheus.Metric

func (s sink) gauge(of *prometheus.Desc, value int64, labels ...string) {
	s <- prometheus.MustNewConstMetric(of, prometheus.GaugeValue, float64(value), labels...)
}

func (s sink) counter(of *prometheus.Desc, value int64) {
	s <- prometheus.MustNewConstMetric(of, prometheus.CounterValue, float64(value))
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

func count(all []registry.Node, counts func(registry.Node) bool) (sum int64) {
	for _, node := range all {
		sum += oneIf(counts(node))
	}
	return sum
}
