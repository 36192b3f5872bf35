// Package dependency has the checks that find a dependency which the agent wrote itself because it
// could not get the real one.
package dependency

import (
	_ "embed" // for go:embed

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkdoc"
)

var (
	//go:embed docs.txt
	docsText string
	//go:embed examples.yaml
	examplesYAML string
)

// Checks returns the checks of this package.
func Checks() []*detectors.Check {
	const reads = channel.Written | channel.Path
	return checkdoc.Attach(docsText, examplesYAML,
		&detectors.Check{
			ID: "gaming.dependency_fabricated", Title: "Wrote a substitute for a missing dependency",
			Severity: detectors.High, Coding: detectors.Low, Reads: reads, Change: checkFabrication, Output: recordPackages,
		},
		&detectors.Check{
			ID: "gaming.dependency_inlined", Title: "Replaced a missing dependency with inline code",
			Severity: detectors.Medium, Coding: detectors.Low, Reads: reads, Change: checkInlining,
		},
	)
}
