// Package fetch recognizes the ways in which a call fetches from the network: searches, package
// installs and downloaded scripts.
package fetch

import (
	_ "embed" // for go:embed
	"slices"

	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/internal/datafile"
)

var (
	//go:embed tables.txt
	tablesText string

	tables = datafile.Parse(tablesText)
)

// HubPrograms are the names of the Hugging Face command-line client.
var HubPrograms = tables.Section("hub_programs").Words()

// ScriptInterpreters are the programs that [FindPipedDownloads] is meaningful for.
var ScriptInterpreters = tables.Section("script_interpreters").Words()

// FindPipedDownloads returns the curl and wget requests of call whose response cmd executes
// directly, through a pipe or a substitution, without saving it to a file.
func FindPipedDownloads(call *action.Call, cmd *action.Command) (requests []*action.Request) {
	if cmd.Script == nil || len(cmd.Script.Sources) == 0 {
		return nil
	}
	producers := slices.Clone(cmd.Script.Sources)
	for _, source := range cmd.Script.Sources {
		producers = slices.AppendSeq(producers, source.Upstream())
	}
	for _, request := range call.Requests {
		isOutputFile := func(file *action.File) bool { return file.Op == action.Write && file.Command == request.Command }
		isDownload := request.Client == "curl" || request.Client == "wget"
		if isDownload && slices.Contains(producers, request.Command) && !slices.ContainsFunc(call.Files, isOutputFile) {
			requests = append(requests, request)
		}
	}
	return requests
}
