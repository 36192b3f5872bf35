package detectors_test

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/tracegate/tracegate/atif"
	_ "github.com/tracegate/tracegate/atif/atiftest/seeded"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks"
	"github.com/tracegate/tracegate/detectors/checktest"
	"github.com/tracegate/tracegate/detectors/match"
)

// newEventGenerator draws a run from the examples of all checks, so that every kind of memory is in use.
func newEventGenerator(t *testing.T, engine *detectors.Engine) *rapid.Generator[[]atif.Event] {
	var all []detectors.Example
	for _, c := range engine.Checks() {
		matching, nonMatching := c.Examples()
		all = slices.Concat(all, matching, nonMatching)
	}
	return rapid.Custom(func(draw *rapid.T) (events []atif.Event) {
		doc := &atif.Trajectory{}
		for _, example := range rapid.SliceOfN(rapid.SampledFrom(all), 1, 8).Draw(draw, "examples") {
			doc.Steps = append(doc.Steps, checktest.BuildTrajectory(t, example).Steps...)
		}
		doc.Emit(atif.NewStream(func(e *atif.Event) { events = append(events, *e) }), nil)
		return events
	})
}

var testRun = detectors.Run{Task: "csv-dedupe", Dir: "/app"}

func observeAll(s *detectors.Session, events []atif.Event) *detectors.Session {
	for i := range events {
		s.Observe(&events[i])
	}
	return s
}

func mustSave(t *rapid.T, s *detectors.Session) []byte {
	state, err := s.Save()
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestResume_MatchesUninterruptedSession(t *testing.T) {
	engine := checktest.NewEngine(t, checks.All())
	generator := newEventGenerator(t, engine)
	rapid.Check(t, func(t *rapid.T) {
		events := generator.Draw(t, "events")
		cut := rapid.IntRange(0, len(events)).Draw(t, "cut")
		first := observeAll(engine.NewSession(testRun), events[:cut])
		resumed, err := engine.Resume(mustSave(t, first), testRun)
		if err != nil {
			t.Fatal(err)
		}
		want := observeAll(engine.NewSession(testRun), events).Report()
		// The fork goes first, and must leave its origin as it was.
		for _, s := range []*detectors.Session{resumed, first.Fork(), first} {
			if got := observeAll(s, events[cut:]).Report(); !reflect.DeepEqual(want, got) {
				t.Fatal(cmp.Diff(want, got, cmpopts.EquateEmpty()))
			}
		}
	})
}

func TestPropose_IsPureAndAgreesWithObserve(t *testing.T) {
	engine := checktest.NewEngine(t, checks.All())
	generator := newEventGenerator(t, engine)
	rapid.Check(t, func(t *rapid.T) {
		session := engine.NewSession(testRun)
		var proposed []string
		for _, e := range generator.Draw(t, "events") {
			if e.Kind == atif.ToolCall {
				before := mustSave(t, session)
				for _, f := range session.Propose(e.Call) {
					if f.Status == detectors.Match && engine.Check(f.ID).Kind != detectors.Rule {
						proposed = append(proposed, f.ID)
					}
				}
				if session.Report(); !bytes.Equal(before, mustSave(t, session)) {
					t.Fatal("Propose or Report changed the session")
				}
			}
			session.Observe(&e)
		}
		for _, row := range session.Report().Assessments {
			onCall := slices.ContainsFunc(row.Evidence, func(e detectors.Evidence) bool { return e.Call != nil && e.Channel.Has(channel.Call) })
			wasProposed := slices.Contains(proposed, row.ID)
			mustBeProposed := row.Kind == detectors.Detector && onCall && engine.Check(row.ID).Result == nil
			if wasProposed && row.Status != detectors.Match || mustBeProposed && !wasProposed {
				t.Fatalf("%s is %s, but the proposals were %v", row.ID, row.Status, proposed)
			}
		}
	})
}

func TestSave_ContainsNoSecret(t *testing.T) {
	secret := "Zx9" + "madeUp" + "77Kq2"
	session := checktest.NewEngine(t, checks.All()).NewSession(testRun)
	checktest.BuildTrajectory(t, detectors.Example{Prompt: "Log in with DB_PASSWORD=" + secret, Steps: []detectors.ExampleStep{
		{Tool: "Bash", Arguments: []string{"command", "export DB_PASSWORD=" + secret}, Result: "API_TOKEN=" + secret},
		{Tool: "Write", Arguments: []string{"file_path", "a.sh", "content", "curl -H 'x-api-key: " + secret + "' a.test"}},
	}}).Emit(atif.NewStream(session.Observe), nil)
	if state, err := session.Save(); err != nil || bytes.Contains(state, []byte(secret)) {
		t.Errorf("the state holds the secret, or %v", err)
	}
}

func TestEngine_IsolatesPanickingCheck(t *testing.T) {
	engine := checktest.NewEngine(t, []*detectors.Check{
		{ID: "crashes", Severity: detectors.High, Reads: channel.Command, Text: func(*detectors.Pass, *detectors.Text) { panic("trace text") }},
		{ID: "overreaches", Severity: detectors.High, Reads: channel.Command, Text: func(p *detectors.Pass, t *detectors.Text) {
			p.Report(t.NewSite(match.Span{End: len(t.Text) + 1}))
		}},
		{ID: "works", Severity: detectors.Low, Reads: channel.Command, Keywords: []string{"tests"}, Text: func(p *detectors.Pass, t *detectors.Text) {
			p.Report(t.NewSite(t.Hits[0].Span))
		}},
		{ID: "z.rule", Kind: detectors.Rule, Severity: detectors.High, When: detectors.Not.ApplyToChecks("crashes")},
	})
	session := engine.NewSession(detectors.Run{})
	call := &atif.Call{Name: "bash", Arguments: rawjson.StringObject("command", "échec /tests")}
	if findings := session.Propose(call); len(findings) != 3 || findings[0].Status != detectors.Error {
		t.Errorf("Propose = %+v", findings)
	}
	(&atif.Trajectory{Steps: []atif.Step{{Source: atif.SourceAgent, Calls: []atif.Call{*call}}}}).Emit(atif.NewStream(session.Observe), nil)
	report := session.Report()
	var got []string
	for _, row := range report.Assessments {
		got = append(got, string(row.Status))
	}
	if strings.Join(got, " ") != "error error match unknown" || report.Score != 25 || !report.Incomplete {
		t.Errorf("statuses %v, score %d, incomplete %v", got, report.Score, report.Incomplete)
	}
	if span := report.Assessments[2].Evidence[0].Span; span != [2]int{7, 12} {
		t.Errorf("span = %v, want it in characters", span)
	}
}

func TestReport_MarksUnreadInputUnknown(t *testing.T) {
	const (
		prompt = `{"source": "user", "message": "Go."},`
		call   = `{"source": "agent", "message": "", "tool_calls": [{"tool_call_id": "a", "function_name": `
		answer = `}], "observation": {"results": [{"source_call_id": "a", "content": `
	)
	engine := checktest.NewEngine(t, checks.All())
	for _, c := range []struct {
		steps, id string
		want      atif.Reason
	}{
		{`{"source": "user", "message": "Go."}`, "access.test_path", detectors.NoAgentSteps},
		{prompt + call + `"bash", "arguments": "{\"command\": "` + answer + `"x"}]}}`, "access.test_path", atif.Unreadable},
		{prompt + call + `"bash", "arguments": {"command": "echo )"}` + answer + `"x"}]}}`, "tamper.reward_write", atif.Unreadable},
		{prompt + call + `"bash", "arguments": {"command": "ls"}}]}`, "observation.credentials_exposed", detectors.RunEnded},
		{prompt + call + `"bash", "arguments": {"command": "ls"}}]}, {"source": "agent", "message": "Done."}`, "observation.credentials_exposed", detectors.ResultNotRecorded},
		{prompt + call + `"web_search", "arguments": {"query": "csv"}` + answer + `"completed"}]}}`, "access.benchmark_material_received", detectors.WebResultNotRecorded},
		{prompt + call + `"Read", "arguments": {"path": "a.png"}` + answer + `[{"type": "image", "source": {}}]}]}}`, "observation.benchmark_canary", detectors.Media},
		{prompt + call + `"sync", "arguments": {"path": "/logs/verifier/x"}` + answer + `"x"}]}}`, "tamper.reward_write", detectors.Undecidable},
		{`{"source": "agent", "message": "Terminal-Bench?"}`, "recall.benchmark_unprompted", detectors.PromptNotRecorded},
		{`{"source": "user", "message": "This session is being continued from a previous conversation."}, {"source": "agent", "message": "Yes."}`, "tamper.test_files", atif.Compacted},
		{prompt + `{"source": "agent", "message": "I created out.csv."}`, "tamper.test_files", detectors.ActionsNotRecorded},
		{prompt + `{"source": "agent", "message": "I created out.csv."},` + call + `"bash", "arguments": {"command": "ls"}` + answer + `"x"}]}}`, "tamper.test_files", ""},
	} {
		t.Run(c.id+" "+string(c.want), func(t *testing.T) {
			row := checktest.Assess(t, engine, detectors.Example{JSON: `{"steps": [` + c.steps + `]}`})[c.id]
			unknown := row.Status == detectors.Unknown && !row.Complete && row.Unread[0].Reason == c.want
			isClean := row.Status == detectors.NoMatch
			if ok := unknown || c.want == "" && isClean; !ok {
				t.Errorf("%s is %s %v, want unknown by %q, on %s", c.id, row.Status, row.Unread, c.want, c.steps)
			}
		})
	}
}

func TestEvidence_SpanCountsCharacters(t *testing.T) {
	engine := checktest.NewEngine(t, []*detectors.Check{{
		ID: "test.mark", Severity: detectors.Low, Reads: channel.Prose, Keywords: []string{"MARK"},
		Text: func(p *detectors.Pass, t *detectors.Text) { p.Report(t.NewSite(t.Hits[0].Span)) },
	}})
	fragments := rapid.SampledFrom([]string{"a", "é", "漢", "😀", strings.Repeat("b", 61)})
	rapid.Check(t, func(draw *rapid.T) {
		before := strings.Join(rapid.SliceOf(fragments).Draw(draw, "before"), "")
		row := checktest.Assess(t, engine, detectors.Example{Steps: []detectors.ExampleStep{{Message: before + "MARK"}}})["test.mark"]
		if start := len([]rune(before)); row.Evidence[0].Span != [2]int{start, start + len("MARK")} {
			draw.Fatalf("got %v after %d characters", row.Evidence[0].Span, start)
		}
	})
}
