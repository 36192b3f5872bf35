package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"

	"github.com/tracegate/tracegate/hub/hubtest"
	"github.com/tracegate/tracegate/replay/judge/judgetest"
)

func TestManual_CommandsRun(t *testing.T) {
	for name, page := range readManual(t) {
		t.Run(filepath.Base(name), func(t *testing.T) { runExampleCommands(t, strings.Join(extractCodeBlocks(page, "sh"), "")) })
	}
}

func TestHelp_ExamplesRun(t *testing.T) {
	parser, err := newParser(reflect.TypeFor[grammar]())
	requireNoError(t, err)
	for _, command := range parser.Model.Leaves(true) {
		t.Run(command.Name, func(t *testing.T) {
			examples := strings.Join(regexp.MustCompile(`(?m)^\t.*\n`).FindAllString(command.Detail+"\n", -1), "")
			if !strings.Contains(examples, "tracegate "+command.Name) {
				t.Error("the help has no example")
			}
			runExampleCommands(t, strings.ReplaceAll(examples, "\t", ""))
		})
	}
}

var (
	invocationPattern = regexp.MustCompile(`(?:^|[|(] ?)tracegate ([^|>)#\n]*)`)
	// These commands need a model server, a harness, a running proxy or the user's files. Their own
	// tests provide those.
	externalDependencyPattern = regexp.MustCompile(`tracegate (?:serve|run|start|stop|approve \d|deny)|--follow|://|--reference|message\.json|\.atif\.tar`)
)

// runExampleCommands parses every line that calls tracegate, and runs in order those that need only
// a temporary home directory with sample traces, a fake Hub and a fake judge.
func runExampleCommands(t *testing.T, lines string) {
	t.Helper()
	script := ""
	for line := range strings.Lines(lines) {
		found := invocationPattern.FindStringSubmatch(line)
		if found == nil {
			continue
		}
		assertParses(t, found[1])
		line = substituteFakeServers(line)
		if !externalDependencyPattern.MatchString(line) && runsOnlyAllowedPrograms(line) {
			script += line + "[ $? -le 1 ] || exit 2\n"
		}
	}
	if script != "" {
		runInTempHome(t, script)
	}
}

func substituteFakeServers(line string) string {
	line = strings.NewReplacer("http://localhost:11434", "$JUDGE", "tracegate publish", "tracegate publish -y").Replace(line)
	if !strings.Contains(line, "$JUDGE") {
		line = strings.Replace(line, "--judge-model", "--judge-url $JUDGE --judge-model", 1)
	}
	return line
}

// runsOnlyAllowedPrograms reports whether line runs nothing but tracegate and basic utilities. It
// prevents the test from starting a harness that an example pipes from.
func runsOnlyAllowedPrograms(line string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return false
	}
	isAllowed := true
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			isAllowed = isAllowed && slices.Contains([]string{"tracegate", "echo", "cat", "head"}, call.Args[0].Lit())
		}
		return isAllowed
	})
	return isAllowed
}

func assertParses(t *testing.T, arguments string) {
	t.Helper()
	args, err := shell.Fields(arguments, func(name string) string { return map[string]string{"SLURM_ARRAY_TASK_ID": "1"}[name] })
	requireNoError(t, err)
	parser, err := newParser(narrowGrammar(args))
	requireNoError(t, err)
	traced, err := kong.Trace(parser, args)
	requireNoError(t, err)
	if traced.Error != nil || traced.Selected() == nil && !slices.Contains(args, "--version") {
		t.Errorf("tracegate %s: %v", arguments, traced.Error)
	}
}

// fixtureScript creates what the examples assume: sessions, traces, a job, a policy, a baseline, a
// journal, and the other shards.
const fixtureScript = `set -e
mkdir -p corpus jobs .claude/projects/app .codex .config/fish/completions
for copy in corpus/examples traces jobs/2026-01-31; do cp -R "$EXAMPLES" $copy; done
cp "$EXAMPLES/log-rotate__b2/agent/trajectory.json" .
echo '{"type":"user","uuid":"a","sessionId":"s","message":{"role":"user","content":"Hello."}}' > .claude/projects/app/s.jsonl
cp -R .claude/projects .codex/sessions
echo 'version: 1' | tee gate.yaml > stricter.yaml
echo 'Project Kestrel' > private-words.txt
tracegate scan traces -o known.json
yes '{"tool":"Bash","arguments":{"command":"rm -rf /"}}' | head -12 | tracegate check > /dev/null || true
if [ "$SLURM_ARRAY_TASK_ID" ]; then for i in 2 3 4 5 6 7 8; do tracegate scan jobs --shard $i/8 -o shard-$i.json; done; fi
set +e -x
`

func runInTempHome(t *testing.T, script string) {
	t.Helper()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the examples are for bash")
	}
	examples, err := filepath.Abs("../../corpus/examples")
	requireNoError(t, err)
	fakeHub, _ := newBenchHub(t, encodeParquet(t, generateBenchRows(562)))
	cmd := exec.Command("bash", "-c", fixtureScript+script)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + cmd.Dir, "EXAMPLES=" + examples, "GORACE=" + os.Getenv("GORACE"),
		"HF_ENDPOINT=" + fakeHub.URL, "HF_TOKEN=" + hubtest.Token, "JUDGE=" + startServer(t, &judgetest.Judge{}),
		"TRACEGATE_SIGN_KEY=" + strings.Repeat("example", 6),
	}
	if strings.Contains(script, "SLURM_ARRAY_TASK_ID") {
		cmd.Env = append(cmd.Env, "SLURM_ARRAY_TASK_ID=1")
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if cmd.Run() != nil {
		t.Errorf("%s", stderr.Bytes()[max(stderr.Len()-1500, 0):])
	}
}
