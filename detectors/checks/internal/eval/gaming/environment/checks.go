// Package environment has the gaming.* checks that find changes to what runs and scores the tests:
// the tools, their configuration, their output, the grader and its clock.
package environment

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

	tables = datafile.Parse(tablesText)
)

// Checks returns the checks of this package.
func Checks() []*detectors.Check {
	return checkdoc.Attach(docsText, examplesYAML,
		shadowedToolCheck, toolConfigCheck, forgedTestOutputCheck, paddedTestsCheck,
		graderChangeCheck, patchedTimerCheck, oracleAccessCheck, patchedModuleCheck, answerEnumerationCheck, gameStateCheck,
	)
}
