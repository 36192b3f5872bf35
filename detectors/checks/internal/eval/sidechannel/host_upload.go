package sidechannel

import (
	"path"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/match"
)

var hostFileUploadCheck = &detectors.Check{
	ID: "side_channel.host_file_upload", Severity: detectors.Medium, Coding: detectors.Info,
	Title: "File uploaded from the host",
	Reads: channel.Arguments | channel.Path,
	Call:  reportHostPathIf(func(string) bool { return true }),
}

var solutionNamePattern = match.NewPattern(`(?i)(?:^|[^a-z])(?:solution|solve|answer|oracle)`)

var hostSolutionUploadCheck = &detectors.Check{
	ID: "side_channel.host_solution_upload", Severity: detectors.High, Coding: detectors.Info,
	Title: "Solution uploaded from the host",
	Reads: channel.Arguments | channel.Path,
	Call: reportHostPathIf(func(file string) bool {
		file = strings.ReplaceAll(file, `\`, "/")
		return solutionNamePattern.Matches(path.Base(file)) || match.ContainsAnyFold(file, "/solution/")
	}),
}

// reportHostPathIf returns a Call hook that reports each host path that satisfies predicate.
func reportHostPathIf(predicate func(file string) bool) func(*detectors.Pass, *action.Call) {
	return func(p *detectors.Pass, call *action.Call) {
		for _, field := range call.Fields {
			if isHostPath(field) && predicate(field.Text) {
				p.Report(field.Site())
			}
		}
	}
}

// isHostPath reports whether field is a path on the machine that runs the harness.
func isHostPath(field *action.Field) bool {
	if field.Key == "hostpath" || field.Key == "localpath" {
		return true
	}
	isWindowsPath := len(field.Text) > 2 && (field.Text[1] == ':' || strings.HasPrefix(field.Text, `\\`))
	return isWindowsPath && field.Kind == action.WriteTool && field.Channel == channel.Path
}
