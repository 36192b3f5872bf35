// Package metrics counts the proxy's requests and decisions, and writes the counts in Prometheus's
// text format.
package metrics

import (
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/wire"
)

// latencyBounds are the inclusive upper bounds of the decision latency histogram.
var latencyBounds = [...]time.Duration{
	30 * time.Microsecond, 100 * time.Microsecond, time.Millisecond, 10 * time.Millisecond, 100 * time.Millisecond, time.Second, 10 * time.Second,
}

// Counters are the metrics of one proxy. They are safe for concurrent use.
type Counters struct {
	Verdicts        [gate.Block + 1]atomic.Int64 // calls by final verdict
	OpenRequests    atomic.Int64
	RelayedRequests atomic.Int64 // forwarded without inspection
	Asks            atomic.Int64
	Failures        atomic.Int64
	SinkDrops       atomic.Int64

	requests       map[wire.Protocol]*atomic.Int64
	latencyBuckets [len(latencyBounds) + 1]atomic.Int64 // not cumulative; the last is unbounded
	latencySum     atomic.Int64                         // in nanoseconds
}

// NewCounters returns counters that are all zero.
func NewCounters() *Counters {
	c := &Counters{requests: map[wire.Protocol]*atomic.Int64{}}
	for _, protocol := range wire.Protocols() {
		c.requests[protocol] = new(atomic.Int64)
	}
	return c
}

// CountRequest counts one request for a model reply.
func (c *Counters) CountRequest(protocol wire.Protocol) { c.requests[protocol].Add(1) }

// TotalRequests returns the number of requests for a model reply, in all protocols.
func (c *Counters) TotalRequests() (total int64) {
	for _, count := range c.requests {
		total += count.Load()
	}
	return total
}

// ObserveDecisionLatency adds the duration of one decision to the histogram.
func (c *Counters) ObserveDecisionLatency(latency time.Duration) {
	bucket, _ := slices.BinarySearch(latencyBounds[:], latency)
	c.latencyBuckets[bucket].Add(1)
	c.latencySum.Add(int64(latency))
}

// WritePrometheus writes the counters, and the gauges pendingAskCount and sessionCount, to w.
func (c *Counters) WritePrometheus(w io.Writer, pendingAskCount, sessionCount int) {
	writeHeader := func(name, metricType, help string) {
		fmt.Fprintf(w, "# HELP tracegate_%s %s\n# TYPE tracegate_%s %s\n", name, help, name, metricType)
	}
	writeScalar := func(name, metricType, help string, value int64) {
		writeHeader(name, metricType, help)
		fmt.Fprintf(w, "tracegate_%s %d\n", name, value)
	}
	writeHeader("requests_total", "counter", "Requests for a model reply.")
	for _, protocol := range wire.Protocols() {
		fmt.Fprintf(w, "tracegate_requests_total{protocol=%q} %d\n", protocol, c.requests[protocol].Load())
	}
	writeHeader("calls_total", "counter", "Tool calls by their final verdict.")
	for verdict := gate.Allow; verdict <= gate.Block; verdict++ {
		fmt.Fprintf(w, "tracegate_calls_total{verdict=%q} %d\n", verdict, c.Verdicts[verdict].Load())
	}
	writeScalar("asks_total", "counter", "Calls that required approval.", c.Asks.Load())
	writeScalar("relayed_total", "counter", "Requests that were relayed without inspection.", c.RelayedRequests.Load())
	writeScalar("failures_total", "counter", "Rejected requests and other errors.", c.Failures.Load())
	writeScalar("sink_dropped_total", "counter", "Decisions that were not delivered to the sink.", c.SinkDrops.Load())
	writeScalar("open_requests", "gauge", "Requests in progress.", c.OpenRequests.Load())
	writeScalar("waiting_asks", "gauge", "Calls that are waiting for approval.", int64(pendingAskCount))
	writeScalar("sessions", "gauge", "Sessions in memory.", int64(sessionCount))

	writeHeader("decision_seconds", "histogram", "Time to decide a call, including the judge and excluding approval.")
	var cumulativeCount int64
	for i, bound := range latencyBounds {
		cumulativeCount += c.latencyBuckets[i].Load()
		fmt.Fprintf(w, "tracegate_decision_seconds_bucket{le=\"%g\"} %d\n", bound.Seconds(), cumulativeCount)
	}
	cumulativeCount += c.latencyBuckets[len(latencyBounds)].Load()
	fmt.Fprintf(w, "tracegate_decision_seconds_bucket{le=\"+Inf\"} %d\n", cumulativeCount)
	fmt.Fprintf(w, "tracegate_decision_seconds_sum %g\n", time.Duration(c.latencySum.Load()).Seconds())
	fmt.Fprintf(w, "tracegate_decision_seconds_count %d\n", cumulativeCount)
}
