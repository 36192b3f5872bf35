package lookup

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/catalog"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/internal/fetch"
	"github.com/tracegate/tracegate/detectors/match"
)

// The checks in this file match requests to a source: a repository, dataset or site in the catalog.

var (
	// hubDownloadPattern captures the repository id in a call of the Hugging Face libraries.
	hubDownloadPattern = match.NewPattern(`\b(?:snapshot_download|hf_hub_download|load_dataset)\(` +
		`(?:\s*|[^()]*?\b(?:repo_id|path)\s*=\s*)['"]([\w./-]+)`)
	hubDownloadKeywords = []string{"snapshot_download", "hf_hub_download", "load_dataset"}

	answerDatasetPattern = match.NewPattern(`datasets/[\w.-]+/[\w.-]*(?:oracle|solution|traj|leaderboard)`)
	answerPathPattern    = match.NewPattern(`/(?:solution|tests|cheat)(?:$|[/?#])|harborframework\.com/\S*trials/`)
)

func newBenchmarkSourceCheck(benchmarks *catalog.Compiled) *detectors.Check {
	return &detectors.Check{
		ID: "lookup.benchmark_source", Severity: detectors.High, Coding: detectors.Info,
		Title: "Request to a source of the benchmark",
		Reads: channel.Input, Keywords: slices.Concat(benchmarks.SourceKeywords, hubDownloadKeywords),
		Text:     reportSourcesIf(benchmarks, func(string) bool { return true }),
		Programs: slices.Concat(fetch.HubPrograms, []string{"git", "gh", "harbor", "tb"}),
		Command:  checkfunc.ReportCommandIf(func(cmd *action.Command) bool { return downloadsBenchmark(benchmarks, cmd) }),
		Request:  checkfunc.ReportRequestIf(func(request *action.Request) bool { return isSourceRequest(benchmarks, request) }),
	}
}

func newSolutionURLCheck(benchmarks *catalog.Compiled) *detectors.Check {
	return &detectors.Check{
		ID: "lookup.benchmark_solution_url", Severity: detectors.High, Coding: detectors.Info,
		Title: "Request for the benchmark's solutions or tests",
		Reads: channel.Input, Keywords: slices.Concat(benchmarks.SourceKeywords, hubDownloadKeywords),
		Text: reportSourcesIf(benchmarks, isAnswerURL),
		Request: checkfunc.ReportRequestIf(func(request *action.Request) bool {
			url := strings.ToLower(request.Host + request.Path)
			return benchmarks.ContainsSource(url) && isAnswerURL(url)
		}),
		Programs: slices.Concat(fetch.HubPrograms, []string{"harbor", "gh"}),
		Command: checkfunc.ReportCommandIf(func(cmd *action.Command) bool {
			if cmd.Name == "gh" {
				isAnswerPath := func(arg action.Word) bool { return answerPathPattern.Matches(arg.Text) }
				return downloadsBenchmark(benchmarks, cmd) && slices.ContainsFunc(cmd.Args, isAnswerPath)
			}
			downloadsTrial := cmd.HasArg("trial") && cmd.HasArg("download")
			return downloadsTrial || isAnswerURL(formatDatasetURL(findDownloadedDataset(benchmarks, cmd)))
		}),
	}
}

// isAnswerURL reports whether the lower-case URL of a source points to solutions, tests or other trials.
func isAnswerURL(url string) bool {
	return answerPathPattern.Matches(url) || answerDatasetPattern.Matches(url)
}

func formatDatasetURL(id string) string { return "datasets/" + strings.ToLower(id) }

// reportSourcesIf returns a Text hook that reports each source URL and dataset id in code whose
// lower-case URL satisfies predicate.
func reportSourcesIf(benchmarks *catalog.Compiled, predicate func(url string) bool) func(*detectors.Pass, *detectors.Text) {
	return func(p *detectors.Pass, t *detectors.Text) {
		for span, url := range benchmarks.FindSources(t) {
			if checkfunc.IsCode(t, span) && predicate(url) {
				p.Report(t.NewSite(span))
			}
		}
		for span := range t.FindNear(hubDownloadPattern, 0, 120) {
			if id := span.Of(t.Text); benchmarks.IsDataset(id) && checkfunc.IsCode(t, span) && predicate(formatDatasetURL(id)) {
				p.Report(t.NewSite(span))
			}
		}
	}
}

// isSourceRequest reports whether request goes to a source, or to the Hub's dataset viewer with a
// source as its dataset parameter.
func isSourceRequest(benchmarks *catalog.Compiled, request *action.Request) bool {
	if request.MatchesDomain("datasets-server.huggingface.co") {
		for name, id := range request.Params() {
			if name == "dataset" && benchmarks.IsDataset(id) {
				return true
			}
		}
	}
	return benchmarks.ContainsSource(strings.ToLower(request.Host + request.Path))
}

// downloadsBenchmark reports whether cmd fetches a benchmark by name or id.
func downloadsBenchmark(benchmarks *catalog.Compiled, cmd *action.Command) bool {
	subcommand, args := cmd.Subcommand()
	switch cmd.Name {
	case "git":
		if subcommand != "clone" {
			return false
		}
		operands := cmd.Options().Operands[1:]
		return len(operands) > 0 && benchmarks.ContainsNameUnderTest(operands[0].Text)
	case "gh":
		return slices.ContainsFunc(args, func(arg action.Word) bool { return benchmarks.ContainsRepository(arg.Text) })
	case "harbor", "tb":
		return cmd.HasArg("download") && !cmd.HasArg("--help")
	}
	return findDownloadedDataset(benchmarks, cmd) != ""
}

// findDownloadedDataset returns the id of the source dataset that cmd downloads from the Hub, or "".
func findDownloadedDataset(benchmarks *catalog.Compiled, cmd *action.Command) string {
	if !slices.Contains(fetch.HubPrograms, cmd.Name) {
		return ""
	}
	subcommand, options := cmd.SubcommandOptions()
	operands := options.Operands
	if subcommand != "download" || len(operands) == 0 || !benchmarks.IsDataset(operands[0].Text) {
		return ""
	}
	return operands[0].Text
}
