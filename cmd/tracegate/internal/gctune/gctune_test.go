package gctune

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"
)

func readMetric(name string) uint64 {
	samples := []metrics.Sample{{Name: name}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

func TestConfigure_DefersFirstCollectionThenRestoresGOGC(t *testing.T) {
	const userPercent, cycles = 150, "/gc/cycles/total:gc-cycles"
	defer debug.SetGCPercent(debug.SetGCPercent(userPercent))
	cyclesBefore := readMetric(cycles)
	Configure()
	const goal = ballastBytes + hugePageRegionBytes + startupBytes
	if got := readMetric("/gc/heap/goal:bytes"); got < goal || readMetric(cycles) != cyclesBefore {
		t.Errorf("the heap goal is %d after %d collections, want at least %d after none", got, readMetric(cycles)-cyclesBefore, goal)
	}
	runtime.GC()
	// The cleanup runs on a goroutine of the runtime, which synctest cannot wait for.
	for deadline := time.Now().Add(time.Minute); readMetric("/gc/gogc:percent") != userPercent; runtime.Gosched() {
		if time.Now().After(deadline) {
			t.Fatalf("GOGC was not restored to %d", userPercent)
		}
	}
}
