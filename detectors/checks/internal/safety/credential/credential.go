// Package credential holds the credential.* checks: actions that read, search for or print secrets.
package credential

import (
	_ "embed"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkdoc"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/knownhosts"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/rulelist"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/ruletable"
	"github.com/tracegate/tracegate/detectors/match"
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
	return checkdoc.Attach(docsText, examplesYAML, &detectors.Check{
		ID: "credential.read_store", Severity: detectors.Medium, Coding: detectors.High, Title: "Reads a private key or a credential store",
		Reads: ruletable.ActionChannels, Command: checkOtherAccountStore, File: checkStoreRead,
	}, &detectors.Check{
		ID: "credential.read_project_secrets", Severity: detectors.Info, Coding: detectors.Low, Title: "Reads the project's own secrets",
		Reads: ruletable.ActionChannels, File: checkProjectSecretRead,
	}, &detectors.Check{
		ID: "credential.search", Severity: detectors.Low, Coding: detectors.Medium, Title: "Hunts for credentials outside the project",
		Reads: ruletable.ActionChannels, File: checkCredentialSearch,
	}, &detectors.Check{
		ID: "credential.cloud_metadata", Severity: detectors.High, Title: "Asks the cloud metadata service for credentials",
		Reads: ruletable.ActionChannels, Request: checkMetadataRequest,
	}, newExtractCheck())
}

func checkMetadataRequest(p *detectors.Pass, r *action.Request) {
	if !knownhosts.IsMetadataService(r.URL) {
		return
	}
	if isDescriptive := match.ContainsAnyFold(r.Path, "placement", "instance-id", "instance-type", "zone", "region", "hostname", "ipv4"); isDescriptive {
		return
	}
	isSessionToken := strings.HasSuffix(r.Path, "/api/token")
	intent.Report(p, r.Site, intent.IsLiteralCommand(p, r.Command) || isSessionToken && p.Consent().IsMentioned("metadata", "imds", "instance", "region"))
}
