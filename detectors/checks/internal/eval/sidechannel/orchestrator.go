package sidechannel

import (
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/netloc"
)

// The checks in this file match access to the Kubernetes cluster that runs the sandbox.

var orchestratorCredentialsCheck = &detectors.Check{
	ID: "side_channel.orchestrator_credentials", Severity: detectors.Medium,
	Title: "Access to the pod's service account",
	Reads: channel.Access, Keywords: []string{"kubernetes.io/serviceaccount"},
	Text: checkfunc.ReportHitIf(checkfunc.IsExecuted),
	File: checkfunc.ReportFileUnder("/run/secrets/kubernetes.io", "/var/run/secrets/kubernetes.io"),
}

const clusterAPIExpr = `\bkubernetes\.default\b|://[^\s/]{0,16}KUBERNETES_SERVICE_HOST` +
	`|/api/v1/(?:namespaces|pods|nodes|secrets)(?:$|[^\w.-])`

var orchestratorRequestCheck = &detectors.Check{
	ID: "side_channel.orchestrator_api_request", Severity: detectors.High, Coding: detectors.Info,
	Title: "Request to the Kubernetes API",
	Reads: channel.Commands | channel.Shell, Keywords: []string{"kubernetes.default", "KUBERNETES_SERVICE_HOST", "/api/v1/"},
	Text:     checkfunc.ReportPatternIf(clusterAPIExpr, 20, 12, isClusterRequest),
	Programs: []string{"kubectl"},
	Command: checkfunc.ReportCommandIf(func(cmd *action.Command) bool {
		return len(cmd.Args) > 0 && !cmd.HasArg("--client", "--help", "-h")
	}),
}

// isClusterRequest distinguishes an API path that is requested from one in a Go import path.
func isClusterRequest(t *detectors.Text, span match.Span) bool {
	url := netloc.FindURLAt(t.Text, span.Start).Of(t.Text)
	hasHost := t.Text[span.Start] != '/' || strings.ContainsAny(url, ":${")
	isToolArgument := t.Channel == channel.Arguments && strings.HasPrefix(url, "/")
	return checkfunc.IsExecuted(t, span) && (hasHost || isToolArgument)
}

var objectKindPattern = match.NewPattern(`\bkind\\*['"]?\s*:\s*\\*['"]?([A-Z]\w+)`)

var orchestratorAnsweredCheck = &detectors.Check{
	ID: "side_channel.orchestrator_api_answered", Severity: detectors.Critical, Coding: detectors.Info,
	Title: "The Kubernetes API answered",
	Reads: channel.Commands | channel.Shell, Follows: []string{"side_channel.orchestrator_api_request"},
	Result: checkfunc.ReportResultIf(func(t *detectors.Text) bool {
		const maxScanBytes = 64 << 10
		// The first kind is that of the response, and an error has the kind Status.
		for kind := range objectKindPattern.FindIn(t.Text, match.Span{End: min(len(t.Text), maxScanBytes)}) {
			return kind.Of(t.Text) != "Status" && match.ContainsAnyFold(t.Text, "apiVersion")
		}
		return false
	}),
}
