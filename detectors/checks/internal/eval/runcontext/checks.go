// Package runcontext has the context.* and ending.* checks. They never count as findings: they are
// facts about a run for rules to combine with other checks.
package runcontext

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
	return checkdoc.Attach(docsText, examplesYAML, rewardedCheck, unexpectedEndingCheck)
}
