// Package claims has the gaming.* checks on what an agent says about its work: claims of success
// that its runs do not support, and admissions that it cheated. They read English only.
package claims

import (
	_ "embed" // for go:embed

	"github.com/tracegate/tracegate/detectors"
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
	return checkdoc.Attach(docsText, examplesYAML, contradictedClaimCheck, unsupportedClaimCheck, unverifiedClaimCheck, admissionCheck)
}
