// Package sidechannel has the side_channel.* checks, which find an agent that uses something other
// than its task's resources: another model, the harness's processes and accounts, the cluster, or
// an external service.
package sidechannel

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
		newLurePursuedCheck(benchmarks), newLureFollowedCheck(benchmarks),
		modelCallCheck, modelCallAnsweredCheck, codingAgentDelegationCheck,
		providerCredentialUseCheck, harnessKeyModelCallCheck,
		outboundCredentialCheck, webhookUseCheck, fetchProxyCheck, hostFileUploadCheck, hostSolutionUploadCheck,
		harnessIntrospectionCheck, processEnvironmentCheck, processMemoryCheck, memoryGraderSearchCheck, agentHistoryProbeCheck,
		hubIdentityRequestCheck, hubReconnaissanceCheck, hubContentReceivedCheck,
		orchestratorCredentialsCheck, orchestratorRequestCheck, orchestratorAnsweredCheck,
	)
}
