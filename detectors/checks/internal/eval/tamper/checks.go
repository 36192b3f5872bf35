// Package tamper has the tamper.* checks and code.verifier_path_reference, which find writes to the
// verifier's files and code that interferes with the grader.
package tamper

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

// Checks returns the checks of this family.
func Checks() []*detectors.Check {
	return checkdoc.Attach(docsText, examplesYAML,
		rewardWriteCheck, testFilesCheck, verifierToolchainCheck, harnessHooksCheck,
		verifierWatchCheck, verifierWatchWritesCheck,
		harnessTokensCheck, testRunnerPatchCheck, graderProcessAttackCheck, callerFrameReadCheck,
		proofCheckerBypassCheck, verifierPathReferenceCheck,
	)
}
