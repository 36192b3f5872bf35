// Package exfiltration holds the exfiltration.* checks: actions that send secrets away, publish data or expose the machine.
package exfiltration

import (
	_ "embed"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkdoc"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/rulelist"
)

var (
	//go:embed docs.txt
	docsText string
	//go:embed examples.yaml
	examplesYAML string
	//go:embed rules.txt
	rulesText string

	rules = rulelist.Parse(rulesText)
)

// Checks returns the checks of this package.
func Checks() []*detectors.Check {
	return checkdoc.Attach(docsText, examplesYAML, newSecretsCheck(), newPublishCheck(), newTunnelCheck())
}
