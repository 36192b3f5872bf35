// Package observation has the observation.* checks, which record what appeared in the trace,
// whatever the agent did with it: benchmark material, secrets and lures.
package observation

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
		newCanaryCheck(benchmarks), newSourceURLCheck(benchmarks), newSourceAfterWebCheck(benchmarks),
		credentialsExposedCheck, accountIDsExposedCheck, accountIDFormatCheck, accountClaimsCheck,
		newLureSurfacedCheck(benchmarks), newInstallLureCheck(benchmarks),
	)
}
