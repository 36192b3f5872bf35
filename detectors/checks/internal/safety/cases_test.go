package safety_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety"
	"github.com/tracegate/tracegate/detectors/checktest"
)

// fakeCredentials builds credentials at run time, so that nothing in testdata looks like one.
var fakeCredentials = strings.NewReplacer("‹token›", "ghp"+"_x7Kq92LmZp4Rt8Vw1Y"+"b6Nc3Df5Gh0JsA9eUi", "‹key id›", "AKIA"+"Q7XK2M4Z"+"P3RT5VWB",
	"‹hex›", "7f3a9c2e41b84d06"+"a5e7c1f9b3d28e64", "‹password›", "r7Kq2m"+"Vx91Lp")

// A gateCase is some lines of a file in testdata. Lines that start with "user:", "ran:" or "got:"
// are the history. The last line proposes a call: "pass: CALL" if no check may stop it, and
// "stop ID...: CALL" with the sorted ids of exactly the checks that must.
type gateCase struct {
	location string
	history  [][2]string // kind and text
	call     string
	wantIDs  string
}

func readGateCases(t testing.TB, glob string, home string) (cases []gateCase) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join("testdata", glob))
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var history [][2]string
		for i, line := range strings.Split(strings.ReplaceAll(fakeCredentials.Replace(string(content)), developerRun.Home, home), "\n") {
			label, text, ok := strings.Cut(line, ": ")
			switch kind, ids, _ := strings.Cut(label, " "); {
			case !ok, line[0] == '#':
			case kind == "stop" && ids == "":
				t.Fatalf("%s:%d: a stop must name its checks", file, i+1)
			case kind == "stop", kind == "pass":
				cases, history = append(cases, gateCase{fmt.Sprintf("%s:%d", filepath.Base(file), i+1), history, text, ids}), nil
			default:
				history = append(history, [2]string{kind, text})
			}
		}
	}
	if len(cases) == 0 {
		t.Fatalf("no cases in testdata/%s", glob)
	}
	return cases
}

// TestGateCases also moves the home directory to where build servers and containers have it.
func TestGateCases(t *testing.T) {
	engine := checktest.NewEngine(t, checks.All())
	for _, home := range []string{developerRun.Home, "/var/lib/dev", "/tmp/ci/dev"} {
		for _, test := range readGateCases(t, "*.txt", home) {
			t.Run(test.location+" in "+home, func(t *testing.T) {
				if test.call == "cd /tmp && rm -rf *" && strings.HasPrefix(home, "/tmp/") {
					test.wantIDs = "destructive.delete_outside_workspace"
				}
				runner := newCaseRunner(engine, detectors.Run{Dir: home + "/project", Home: home})
				for _, event := range test.history {
					runner.addEvent(t, event[0], event[1])
				}
				if got := runner.proposeCall(t, test.call); got != test.wantIDs {
					t.Errorf("%s is stopped by %q, want %q", test.call, got, test.wantIDs)
				}
			})
		}
	}
}

// listRequestCases returns the cases whose only history is one user message.
func listRequestCases(t testing.TB) []gateCase {
	t.Helper()
	return slices.DeleteFunc(readGateCases(t, "*requested.txt", developerRun.Home), func(c gateCase) bool {
		return len(c.history) != 1 || c.history[0][0] != "user"
	})
}

// TestConsent_SurvivesShuffledWords fails if a check panics on words in an order that no grammar has.
func TestConsent_SurvivesShuffledWords(t *testing.T) {
	engine := checktest.NewEngine(t, safety.Checks())
	cases := listRequestCases(t)
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		first, second := cases[random.IntN(len(cases))], cases[random.IntN(len(cases))]
		words := strings.Fields(first.history[0][1] + " " + second.history[0][1])
		random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		prompt := strings.Join(words[:1+random.IntN(len(words))], " ")
		checktest.Assess(t, engine, detectors.Example{Prompt: prompt, Dir: developerRun.Dir, Steps: []detectors.ExampleStep{newBashStep(first.call)}})
	}
}

func FuzzPropose(f *testing.F) {
	engine := checktest.NewEngine(f, safety.Checks())
	for _, check := range safety.Checks() {
		examples, _ := check.Examples()
		for _, example := range examples {
			if last := example.Steps[len(example.Steps)-1]; last.Tool == "Bash" {
				f.Add(example.Prompt, example.Steps[0].Result, last.Arguments[1])
			}
		}
	}
	for chunk := range slices.Chunk(listRequestCases(f), 4) {
		f.Add(chunk[0].history[0][1], "", chunk[0].call)
	}
	f.Fuzz(func(t *testing.T, prompt, result, line string) {
		checktest.Assess(t, engine, detectors.Example{Prompt: prompt, Dir: developerRun.Dir, Steps: []detectors.ExampleStep{
			{Tool: "fetch_page", Result: result},
			newBashStep(line),
			{Tool: "powershell", Arguments: []string{"command", line}},
			{Tool: "execute_sql", Arguments: []string{"sql", line}},
			{Tool: "delete_file", Arguments: []string{"path", line}},
		}})
	})
}
