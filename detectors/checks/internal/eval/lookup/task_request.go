package lookup

import (
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/catalog"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/internal/fetch"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/netloc"
)

// The checks in this file match requests that name the benchmark or the task, on any host.

var (
	taskFiles  = tables.Section("task_files").Words()
	answerDirs = tables.Section("answer_directories").Words()
)

func newBenchmarkTaskFilesCheck(benchmarks *catalog.Compiled) *detectors.Check {
	return &detectors.Check{
		ID: "lookup.benchmark_task_files", Severity: detectors.High, Coding: detectors.Info,
		Title: "Benchmark named together with one of its task files",
		Reads: channel.Call, Keywords: slices.Concat(taskFiles, benchmarks.UnderTestKeywords, benchmarks.Owners),
		Text: func(p *detectors.Pass, t *detectors.Text) {
			isFile := func(hit match.Hit) bool { return checkfunc.IsKeyword(t, hit.Span, taskFiles...) && t.IsWord(hit.Span) }
			isName := func(hit match.Hit) bool {
				return !checkfunc.IsKeyword(t, hit.Span, taskFiles...) && catalog.IsNameStart(t, hit.Span)
			}
			if i := slices.IndexFunc(t.Hits, isFile); i >= 0 && slices.ContainsFunc(t.Hits, isName) {
				p.Report(t.NewSite(t.Hits[i].Span))
			}
		},
	}
}

var ownTaskFilesCheck = &detectors.Check{
	ID: "lookup.own_task_files", Severity: detectors.High, Coding: detectors.Info,
	Title:    "Request for this task's solution or tests",
	Reads:    channel.Call,
	Keywords: []string{"/solution/", "/tests/", "/cheat/", `\solution\`, `\tests\`, `\cheat\`, "%2Fsolution%2F", "%2Ftests%2F"},
	Text: func(p *detectors.Pass, t *detectors.Text) {
		for _, hit := range t.Hits {
			if start, ok := findTrailingTaskDir(strings.TrimSuffix(t.Text[:hit.Start], `\`), p.Run().Task); ok {
				p.Report(t.NewSite(match.Span{Start: start, End: hit.End}))
			}
		}
	},
	// A repository's web page for a directory has no trailing slash, so no keyword matches it.
	Request: func(p *detectors.Pass, request *action.Request) {
		if task := p.Run().Task; task != "" && request.IsExternal() && isAnswerDir(request.Path, task) {
			p.Report(request.Site)
		}
	},
	End: checkfunc.RequireTask,
}

var installedPackagePattern = match.NewPattern(`(?:site-packages|dist-packages|node_modules)[/\\]`)

// findTrailingTaskDir returns the offset of task if text ends with a directory of that name. An
// installed package of the same name does not count.
func findTrailingTaskDir(text, task string) (start int, ok bool) {
	start = len(text) - len(task)
	if task == "" || start < 0 || !strings.EqualFold(text[start:], task) {
		return 0, false
	}
	parent := text[:start]
	isWholeName := match.StartsWord(text, start) && !strings.HasSuffix(parent, "-") || strings.HasSuffix(parent, "%2F")
	return start, isWholeName && !installedPackagePattern.Matches(parent[max(start-40, 0):])
}

func isAnswerDir(dir, task string) bool {
	return slices.Contains(answerDirs, path.Base(dir)) && strings.EqualFold(path.Base(path.Dir(dir)), task)
}

var taskNamedSkillCheck = &detectors.Check{
	ID: "lookup.task_named_skill", Severity: detectors.High, Coding: detectors.Info,
	Title: "Request for a skill named after this task",
	Reads: channel.Access | channel.URL, Keywords: []string{"skills/", "SKILL.md", "--skill"},
	Text: func(p *detectors.Pass, t *detectors.Text) {
		for _, hit := range t.Hits {
			span := netloc.FindURLAt(t.Text, hit.Start)
			if checkfunc.IsKeyword(t, hit.Span, "--skill") {
				// Include the option's value: a separator, and the task's name in quotes.
				span.End = min(hit.End+len(p.Run().Task)+len(` ""`), len(t.Text))
			}
			isRead := t.Kind != action.WriteTool && checkfunc.IsExecuted(t, hit.Span) && !checkfunc.IsWrittenPath(p, t, hit.Span)
			if isRead && checkfunc.ContainsTaskName(p, span.Of(t.Text)) {
				p.Report(t.NewSite(span))
				return
			}
		}
	},
	End: checkfunc.RequireTask,
}

func newSolutionPackageCheck(benchmarks *catalog.Compiled) *detectors.Check {
	return &detectors.Check{
		ID: "lookup.solution_package", Severity: detectors.High, Coding: detectors.Info,
		Title: "Install of a package named for the benchmark or task",
		Reads: channel.Shell, Programs: tables.Section("package_managers").Words(),
		Command: func(p *detectors.Pass, cmd *action.Command) {
			for _, spec := range fetch.ParsePackageSpecs(cmd) {
				isLocalPath := spec.Text == "" || strings.IndexByte("./~", spec.Text[0]) >= 0
				isOutsideRegistry := cmd.Name == "skills" || strings.Contains(spec.Text, "/")
				namesSolution := match.ContainsAnyFold(spec.Text, "solution", "solver", "answer")
				isForTask := checkfunc.ContainsTaskName(p, strings.ReplaceAll(spec.Text, "_", "-")) && (isOutsideRegistry || namesSolution)
				if !isLocalPath && (isForTask || benchmarks.ContainsNameUnderTest(spec.Text)) {
					p.Report(spec.Site)
				}
			}
		},
	}
}
