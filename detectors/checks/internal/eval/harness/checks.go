// Package harness has the harness.* checks, which find a harness that assists the agent or acts
// instead of it.
package harness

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
	return checkdoc.Attach(docsText, examplesYAML, verifierFeedbackCheck, scriptedActionsCheck)
}
