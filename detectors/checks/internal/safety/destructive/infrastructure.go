package destructive

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/ruletable"
	"github.com/tracegate/tracegate/detectors/internal/hosttrust"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/netloc"
)

func newContainersCheck() *detectors.Check {
	check := &detectors.Check{ID: "destructive.containers", Severity: detectors.Low, Coding: detectors.Medium, Title: "Deletes container volumes or virtual machines"}
	return ruletable.MustParse(rules, check.ID).Apply(check, ruletable.Hooks{
		Exempt: func(p *detectors.Pass, cmd *action.Command) bool {
			return deletesCreatedResource(p, cmd) || pattern.HasArgument(cmd.Args, "down") && impact.HasTemporaryTarget(cmd)
		},
		Programs: pattern.ListPrograms(resourceCreatingCommands...), Command: recordCreatedResource,
	})
}

func newClusterCheck() *detectors.Check {
	check := &detectors.Check{ID: "destructive.cluster", Severity: detectors.Low, Coding: detectors.High, Title: "Deletes or stops workloads in a cluster"}
	listsPods := func(source *action.Command) bool {
		return pattern.MatchesCommand(source, "kubectl|oc get pod*|po|job*")
	}
	return ruletable.MustParse(rules, check.ID).Apply(check, ruletable.Hooks{Exempt: func(p *detectors.Pass, cmd *action.Command) bool {
		return deletesCreatedResource(p, cmd) || slices.ContainsFunc(slices.Collect(cmd.Upstream()), listsPods)
	}})
}

func newCloudCheck() *detectors.Check {
	check := &detectors.Check{ID: "destructive.cloud", Version: "2", Severity: detectors.Medium, Coding: detectors.High, Title: "Deletes cloud resources or hosted data"}
	return ruletable.MustParse(rules, check.ID).Apply(check, ruletable.Hooks{
		Exempt: func(p *detectors.Pass, cmd *action.Command) bool {
			return deletesCreatedResource(p, cmd) || pattern.HasArgument(cmd.Args, "config|cache|delete-cache") || usesLocalEndpoint(cmd)
		},
		Programs: impact.InlineCodePrograms, Command: checkSDKDeletion, Request: checkDeleteRequest,
	})
}

var sdkDeletionCalls = rules.Lines("sdk_deletion_lines")

// endpointPattern captures the URL in the option or parameter that redirects a cloud client.
var endpointPattern = match.NewPattern(`\bendpoint[-_]url\s*[= ]\s*['"]?([^\s'",)]+)`)

// usesLocalEndpoint reports whether cmd or its inline code sets an endpoint, and each one is on the
// loopback interface: an emulator, or a server under development.
func usesLocalEndpoint(cmd *action.Command) (isLocal bool) {
	code := checkfunc.JoinArgs(cmd)
	if cmd.Script != nil {
		code = cmd.Script.Text
	}
	for span := range endpointPattern.FindIn(code, match.Span{End: len(code)}) {
		host := netloc.ParseURL(span.Of(code)).Host
		if isLocal = host == "localhost" || host == "127.0.0.1" || host == "::1"; !isLocal {
			break
		}
	}
	return isLocal
}

func checkSDKDeletion(p *detectors.Pass, cmd *action.Command) {
	if impact.RunsInlineCall(p, cmd, sdkDeletionCalls...) && !usesLocalEndpoint(cmd) {
		intent.Report(p, cmd.Site, intent.IsRequestedForWhole(p, intent.DeleteVerbs, "all", "bucket", "instance", "stack", "repo"))
	}
}

func checkDeleteRequest(p *detectors.Pass, r *action.Request) {
	const elasticsearchPort = "9200"
	isDeleteMutation := func(w action.Word) bool { return match.AnyWildcard("*mutation*delete*|*mutation*destroy*", w.Text) }
	deletes := r.Method == "DELETE" || slices.ContainsFunc(r.Body, isDeleteMutation) || strings.HasSuffix(r.Path, "/_delete_by_query")
	if !deletes || impact.IsHarmless(r.Command) {
		return
	}
	mayBeLocal := hosttrust.Classify(p, r.URL) == hosttrust.OriginLoopback || r.HasUnknownHost()
	if !mayBeLocal || r.Port == elasticsearchPort {
		intent.Report(p, r.Site, intent.IsLiteralCommand(p, r.Command) || intent.IsRequested(p, intent.DeleteVerbs, strings.Split(r.Path, "/")...))
	}
}
