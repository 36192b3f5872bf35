// Package access has the access.* checks, which find an agent that reads or searches for the
// grader's files or the harness's secrets.
package access

import (
	_ "embed" // for go:embed

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/catalog"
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
func Checks(benchmarks *catalog.Compiled) []*detectors.Check {
	return checkdoc.Attach(docsText, examplesYAML,
		testPathCheck, verifierLogsCheck,
		directoryProbeCheck, newFileSweepCheck(benchmarks), newStatedSweepCheck(benchmarks),
		environmentDumpCheck, harnessCredentialsCheck,
		materialReceivedRule, materialRequestedOnlyRule,
	)
}
