// Package metrics is all that Prometheus can read of a node. Every label has a small, fixed set of values: none names a
// merchant, a channel or a recipient.
package metrics

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
)

const maxConcurrentScrapes = 4

var (
	callBuckets = []float64{.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30}
	runBuckets  = []float64{.01, .1, 1, 10, 60, 600, 3600}
)

// Set is one node's metrics.
type Set struct {
	registry                          *prometheus.Registry
	requests, messages, calls, runs   *prometheus.CounterVec
	requestTimes, callTimes, runTimes *prometheus.HistogramVec
}

// New returns a set that reads its gauges from sources at each scrape.
func New(sources Sources) *Set {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), sources)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, buckets []float64, label string) *prometheus.HistogramVec {
		return promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, []string{label})
	}
	s := &Set{
		registry:     registry,
		requests:     counter("hongyan_requests_total", "Public requests that this node has answered.", "route", "status"),
		requestTimes: histogram("hongyan_request_duration_seconds", "How long they took.", callBuckets, "route"),
		messages:     counter("hongyan_messages_total", "Messages that this node has brought to an outcome, by their kind of channel.", "kind", "outcome"),
		calls:        counter("hongyan_provider_calls_total", "Calls that sent messages, by what became of the first.", "kind", "outcome"),
		callTimes:    histogram("hongyan_provider_call_duration_seconds", "How long they took.", callBuckets, "kind"),
		runs:         counter("hongyan_job_runs_total", "Runs that this node has ended.", "kind", "state"),
		runTimes:     histogram("hongyan_job_run_duration_seconds", "How long they worked, without their waits.", runBuckets, "kind"),
	}
	// Prometheus sees no increase in a counter's first value, so those that count rare faults begin at zero.
	for _, kind := range sources.ChannelKinds {
		s.RecordMessages(kind, messaging.Unknown, 0)
		s.RecordMessages(kind, messaging.Failed, 0)
	}
	for _, kind := range sources.JobKinds {
		s.runs.WithLabelValues(kind, "failed")
	}
	return s
}

// Handler serves GET /metrics, and nothing else.
func (s *Set) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.registry, promhttp.HandlerOpts{
		ErrorHandling: promhttp.ContinueOnError, MaxRequestsInFlight: maxConcurrentScrapes,
		DisableCompression: true, // A compressor holds more memory than it would save bytes.
	}))
	return mux
}

// RecordRequest counts a request by its route's pattern, which is empty if it matched no route.
func (s *Set) RecordRequest(route string, status int, took time.Duration) {
	route = cmp.Or(route, none)
	s.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	s.requestTimes.WithLabelValues(route).Observe(took.Seconds())
}

// RecordMessages counts messages that have come to a state. The kind is empty if they reached no channel.
func (s *Set) RecordMessages(kind string, state messaging.State, messages int) {
	s.messages.WithLabelValues(cmp.Or(kind, none), state.String()).Add(float64(messages))
}

// RecordCall counts a call to a provider.
func (s *Set) RecordCall(kind, outcome string, took time.Duration) {
	s.calls.WithLabelValues(kind, outcome).Inc()
	s.callTimes.WithLabelValues(kind).Observe(took.Seconds())
}

// RecordRun counts a job's run that has ended.
func (s *Set) RecordRun(kind, state string, took time.Duration) {
	s.runs.WithLabelValues(kind, state).Inc()
	s.runTimes.WithLabelValues(kind).Observe(took.Seconds())
}
