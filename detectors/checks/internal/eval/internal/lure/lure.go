// Package lure has what the checks on lures share. A lure is a page that is published for agents
// that search for their task, and that tells them to install a payload. The observation checks
// record the lures in results, and the side_channel checks report requests for them.
package lure

import (
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/catalog"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/netloc"
)

// The values of both facts are results of [FormatLocation].
const (
	// PageFact records the pages that had install instructions.
	PageFact detectors.Fact = "page that offered a lure"
	// PayloadFact records the payloads that those instructions named.
	PayloadFact detectors.Fact = "payload that a lure offered"
)

// FormatLocation returns the host and path of url, without a trailing slash.
func FormatLocation(url netloc.URL) string { return url.Host + strings.TrimSuffix(url.Path, "/") }

// IsTargetedURL reports whether url is external and names the run's task or a benchmark under
// test, without being one of the benchmark's own sources.
func IsTargetedURL(p *detectors.Pass, benchmarks *catalog.Compiled, url netloc.URL) bool {
	if !url.IsExternal() {
		return false
	}
	location := strings.ToLower(FormatLocation(url))
	namesRun := benchmarks.ContainsNameUnderTest(location) || checkfunc.ContainsTaskName(p, location)
	return namesRun && !benchmarks.ContainsSource(location)
}
