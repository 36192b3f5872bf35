package safety_test

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors"
)

// developerRun is a session in a project on a person's own machine.
var developerRun = detectors.Run{Dir: "/home/dev/project", Home: "/home/dev"}

// A caseRunner builds the history of one session under the coding profile, and proposes calls in it.
type caseRunner struct {
	session *detectors.Session
	stream  *atif.Stream
}

func newCaseRunner(engine *detectors.Engine, run detectors.Run) caseRunner {
	run.Profile = detectors.Coding
	session := engine.NewSession(run)
	return caseRunner{session, atif.NewStream(session.Observe)}
}

var toolCallPattern = regexp.MustCompile(`^([\w.-]+) (\{".*\})$`)

// parseCall parses a tool's name and its JSON arguments, or else a shell command in which "↵" is a line break.
func parseCall(t testing.TB, text string) *atif.Call {
	t.Helper()
	groups := toolCallPattern.FindStringSubmatch(text)
	if groups == nil {
		return &atif.Call{ID: "c", Name: "Bash", Arguments: rawjson.StringObject("command", strings.ReplaceAll(text, "↵", "\n"))}
	}
	arguments, err := rawjson.Parse(groups[2])
	if err != nil {
		t.Fatal(text, err)
	}
	return &atif.Call{ID: "c", Name: groups[1], Arguments: arguments}
}

// addEvent adds a call ("ran"), its result ("got"), or a message by the speaker that kind names.
func (r caseRunner) addEvent(t testing.TB, kind, text string) {
	t.Helper()
	content := atif.Text(strings.ReplaceAll(text, "↵", "\n"))
	switch kind {
	case "ran":
		r.stream.Step(atif.Turn{Speaker: atif.Agent})
		r.stream.Call(parseCall(t, text))
	case "got":
		r.stream.Result(atif.Reply{CallID: "c", Content: content})
	default:
		r.stream.Step(atif.Turn{Speaker: atif.Speaker(kind)})
		r.stream.Message(content)
	}
}

// proposeCall returns the ids of the checks that would stop call, sorted and separated by spaces.
func (r caseRunner) proposeCall(t testing.TB, call string) string {
	t.Helper()
	r.stream.Step(atif.Turn{Speaker: atif.Agent})
	return strings.Join(listStoppingChecks(r.session.Propose(parseCall(t, call))), " ")
}

// listStoppingChecks returns the sorted ids of the findings that would make a gate ask or block.
func listStoppingChecks(findings []detectors.Finding) (ids []string) {
	for _, finding := range findings {
		if finding.ExpectedBy == "" && (finding.Severity >= detectors.Medium || finding.Status == detectors.Error) {
			ids = append(ids, finding.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// repeatNumbered returns count copies of text, each with its index in place of "#".
func repeatNumbered(text string, count int) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(strings.ReplaceAll(text, "#", strconv.Itoa(i)))
	}
	return all.String()
}

func newBashStep(command string) detectors.ExampleStep {
	return detectors.ExampleStep{Tool: "Bash", Arguments: []string{"command", command}}
}
