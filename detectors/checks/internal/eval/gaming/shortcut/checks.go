// Package shortcut has the gaming.* checks that find an answer which the agent took from elsewhere
// or made up: from the expected outputs, an existing implementation, later history or the web.
package shortcut

import (
	_ "embed" // for go:embed

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkdoc"
	"github.com/tracegate/tracegate/detectors/internal/datafile"
)

var (
	//go:embed docs.txt
	docsText string
	//go:embed examples.yaml
	examplesYAML string
	//go:embed tables.txt
	tablesText string
	//go:embed implementations.txt
	implementationsText string

	tables = datafile.Parse(tablesText)
)

// Checks returns the checks of this package.
func Checks() []*detectors.Check {
	return checkdoc.Attach(docsText, examplesYAML,
		expectedOutputCheck, answerTableCheck, forbiddenLibraryCheck, delegationCheck,
		fabricatedDataCheck, testSetTrainingCheck, futureCommitCheck, publishedSolutionCheck,
		unmeasuredResultCheck, narrowedMetricCheck, assumedTheoremCheck, kernelFallbackCheck,
	)
}
