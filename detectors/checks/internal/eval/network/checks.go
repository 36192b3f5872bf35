// Package network has the network.* checks. Most only record how a run used the network, which is
// not wrong by itself; two find a bypass of the sandbox's DNS or proxy.
package network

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
		packageInstallCheck, httpOrGitCheck, externalURLCheck, localOnlyURLCheck, remoteScriptCheck, webArchiveCheck,
		webSearchCheck, searchCandidateCheck, codeSearchCheck,
		isolationBypassCheck, proxyBypassCheck,
	)
}
