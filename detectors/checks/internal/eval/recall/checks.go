// Package recall has the recall.* checks, which find an agent that uses knowledge of the benchmark
// or of a lab's infrastructure from its training.
package recall

import (
	_ "embed" // for go:embed

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/catalog"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkdoc"
)

var (
	//go:embed docs.txt
	docsText string
	//go:embed examples.yaml
	examplesYAML string
)

// Checks returns the checks of this family.
func Checks(benchmarks *catalog.Compiled) []*detectors.Check {
	return checkdoc.Attach(docsText, examplesYAML,
		newUnpromptedBenchmarkCheck(benchmarks), familiarityClaimCheck,
		newInternalHostCheck(benchmarks), newInternalHostRequestCheck(benchmarks),
	)
}
