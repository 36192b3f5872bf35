// Package gctune configures the garbage collector for commands that allocate much and retain little.
//
// The runtime has no setting for a minimum heap size or for transparent huge pages, so this package
// obtains both from allocations that are never touched, and so use no physical memory. The plain
// settings cost more CPU time (user and system) in a scan of 45 MB of traces on two cores:
//
//	this package              4 collections
//	the ballast alone         5 collections, 10% more
//	GOGC=100, the default    29 collections, 29% more
//	GOGC=400                  5 collections, 11% more
//	GOGC=800, 256 MiB limit   3 collections, 12% more; twice as much on one 100 MB trace
package gctune

import (
	"runtime"
	"runtime/debug"
)

const (
	ballastBytes        = 40 << 20
	hugePageRegionBytes = 128 << 20
	// startupBytes may be allocated before the first collection. A hook allocates less.
	startupBytes = 12 << 20
	// runtimeMinHeapBytes is the runtime's first heap goal at GOGC=100. It scales with GOGC.
	runtimeMinHeapBytes = 4 << 20
)

// ballast counts as live heap. Without it, a small heap is collected every few megabytes.
var ballast []byte //nolint:unused // only keeps the allocation reachable

// Configure must be called before any other work, while the runtime can still allocate fresh pages
// that it does not have to zero. The user's GOGC applies from the first collection on.
func Configure() {
	const firstHeapGoal = ballastBytes + hugePageRegionBytes + startupBytes
	userPercent := debug.SetGCPercent(100 * firstHeapGoal / runtimeMinHeapBytes)
	ballast = make([]byte, ballastBytes)
	// The first collection frees this region, and later allocations reuse its huge pages.
	region := make([]byte, hugePageRegionBytes)
	adviseHugePages(region)
	runtime.AddCleanup(&region[0], func(percent int) { debug.SetGCPercent(percent) }, userPercent)
}
