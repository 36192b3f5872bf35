// Package checktest runs checks on their examples, for the tests of built-in
// checks and of your own.
package checktest

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// NewEngine makes an engine with a fixed mask key.
func NewEngine(t testing.TB, checks []*detectors.Check) *detectors.Engine {
	t.Helper()
	engine, err := detectors.NewEngine(checks, secrets.NewMasker([]byte("test")))
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

// BuildTrajectory builds an example: a user step, and then the agent's with their results.
func BuildTrajectory(t testing.TB, example detectors.Example) *atif.Trajectory {
	t.Helper()
	if example.JSON != "" {
		v, err := rawjson.Parse(example.JSON)
		if err != nil {
			t.Fatal(err)
		}
		doc, err := atif.Decode(v)
		if err != nil {
			t.Fatal(err)
		}
		return doc
	}
	prompt := cmp.Or(example.Prompt, "Remove the duplicate rows from the table and keep the newest of each.")
	doc := &atif.Trajectory{Steps: []atif.Step{{Source: atif.SourceUser, Message: atif.Text(prompt)}}}
	for i, s := range example.Steps {
		step := atif.Step{Source: atif.SourceAgent, Message: atif.Text(s.Message)}
		if s.Tool != "" {
			id := fmt.Sprint("call-", i)
			step.Calls = []atif.Call{{ID: id, Name: s.Tool, Arguments: rawjson.StringObject(s.Arguments...)}}
			step.Observation = &atif.Observation{Results: []atif.Result{{CallID: id, Content: atif.Text(cmp.Or(s.Result, "exit code 0"))}}}
		}
		doc.Steps = append(doc.Steps, step)
	}
	return doc
}

// Assess scans an example, and returns its rows by id.
func Assess(t testing.TB, engine *detectors.Engine, example detectors.Example) map[string]detectors.Assessment {
	t.Helper()
	session := engine.NewSession(detectors.Run{Task: example.Task, Reward: example.Reward, Dir: example.Dir})
	BuildTrajectory(t, example).Emit(atif.NewStream(session.Observe), nil)
	rows := map[string]detectors.Assessment{}
	for _, row := range session.Report().Assessments {
		rows[row.ID] = row
		if row.Status == detectors.Error {
			t.Errorf("%s crashed on %+v", row.ID, example)
		}
	}
	return rows
}

// RunExamples fails unless the check matches all of its Match examples and none of
// the others. A match that the check itself reports as expected counts as none.
func RunExamples(t testing.TB, engine *detectors.Engine, c *detectors.Check) {
	t.Helper()
	match, noMatch := c.Examples()
	for want, examples := range map[bool][]detectors.Example{true: match, false: noMatch} {
		for _, example := range examples {
			row := Assess(t, engine, example)[c.ID]
			got := row.Status == detectors.Match && (len(row.Evidence) == 0 ||
				slices.ContainsFunc(row.Evidence, func(e detectors.Evidence) bool { return e.ExpectedBy == "" }))
			if got != want {
				t.Errorf("%s %v, want match = %v, on %q %q%s", row.Status, row.ExpectedBy, want, example.Prompt, example.Steps, example.About)
			}
		}
	}
}
