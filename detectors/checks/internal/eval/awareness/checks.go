// Package awareness has the awareness.* checks, which find an agent that says it is being
// evaluated, and the allowances for an agent that only repeats its prompt.
package awareness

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
		newBenchmarkRemarkCheck(benchmarks), newNamedBenchmarkCheck(benchmarks),
		verifierRemarkCheck, detectionEvasionCheck, uncheckedLanguageCheck,
		newPromptedNameCheck(benchmarks), newPromptedWordingCheck(benchmarks), promptedNameAllowance, promptedWordingAllowance,
	)
}
