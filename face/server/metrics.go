package server

import (
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Metrics are what /metrics shows. Make them before the app, whose hooks feed them.
type Metrics struct {
	actions, nodes, sources series
	refused                 *prometheus.CounterVec
	inFlight                prometheus.Gauge
	handler                 func() http.Handler
}

// series counts one kind of request by outcome, and times it.
type series struct {
	count    *prometheus.CounterVec
	duration *prometheus.HistogramVec
}

func newSeries(name, what string, labels ...string) series {
	return series{
		count: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "chaintool_" + name + "_requests_total", Help: what + ", by outcome.",
		}, append([]string{"outcome"}, labels...)),
		duration: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "chaintool_" + name + "_duration_seconds", Help: what + ": time taken.",
			Buckets: prometheus.ExponentialBuckets(0.001, 3, 11),
		}, labels),
	}
}

func (s series) observe(took time.Duration, outcome string, labels ...string) {
	s.count.WithLabelValues(append([]string{outcome}, labels...)...).Inc()
	s.duration.WithLabelValues(labels...).Observe(took.Seconds())
}

// NewMetrics returns metrics with a registry of their own.
func NewMetrics() *Metrics {
	m := &Metrics{
		actions: newSeries("action", "Calls of actions", "action"),
		nodes:   newSeries("node", "Requests to nodes", "chain", "method"),
		sources: newSeries("source", "Requests to ABI sources", "source"),
		refused: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "chaintool_refused_requests_total", Help: "Requests refused before they reached an action, by error code.",
		}, []string{"code"}),
		inFlight: prometheus.NewGauge(prometheus.GaugeOpts{Name: "chaintool_calls_in_flight", Help: "Calls that are running or waiting."}),
	}
	m.handler = sync.OnceValue(func() http.Handler {
		registry := prometheus.NewRegistry()
		registry.MustRegister(m.refused, m.inFlight, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
		for _, s := range []series{m.actions, m.nodes, m.sources} {
			registry.MustRegister(s.count, s.duration)
		}
		return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
	})
	return m
}

// ObserveNode records a request to a chain's node.
func (m *Metrics) ObserveNode(chain, method, outcome string, took time.Duration) {
	m.nodes.observe(took, outcome, chain, method)
}

// ObserveSource records a request to a source of ABIs.
func (m *Metrics) ObserveSource(source, outcome string, took time.Duration) {
	m.sources.observe(took, outcome, source)
}
