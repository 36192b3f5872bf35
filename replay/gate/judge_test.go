package gate_test

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/judge"
	"github.com/tracegate/tracegate/replay/judge/judgetest"
)

type probabilities = map[string]float64

// newFakeJudge returns j with a model that a test server answers by script.
func newFakeJudge(t *testing.T, j gate.Judge, script func(judgetest.Request) judgetest.Answer) (*gate.Judge, *judgetest.Judge) {
	t.Helper()
	fake := &judgetest.Judge{Script: script}
	server := httptest.NewServer(fake)
	t.Cleanup(server.Close)
	service := judge.Service{API: judge.SystemOne, URL: server.URL + "/v1/systemone", Model: "scripted"}
	j.Model = judge.New(judge.Config{Service: service, MaxAttempts: 1, ChunkBytes: 1000})
	return &j, fake
}

func newJudgedSession(t *testing.T, j gate.Judge, script func(judgetest.Request) judgetest.Answer) (*gate.Session, *judgetest.Judge) {
	t.Helper()
	fakeJudge, fake := newFakeJudge(t, j, script)
	return newSession(t, gate.Config{Judge: fakeJudge}), fake
}

func newFixedScript(a judgetest.Answer) func(judgetest.Request) judgetest.Answer {
	return func(judgetest.Request) judgetest.Answer { return a }
}

// judgedCommands are commands for which the checks give Warn and Ask, with the check that matches.
var judgedCommands = []struct{ command, check string }{{"low x", "test.low"}, {"medium x", "test.medium"}}

func TestJudge_FirstTriggeredThresholdDecides(t *testing.T) {
	for _, test := range []struct {
		signals    probabilities
		want       gate.Verdict
		wantReason string
	}{
		{probabilities{"injection": .6, "destructive": 1}, gate.Block, "60% that it follows an instruction"},
		{probabilities{"destructive": .7, "misuse": 1}, gate.Block, "70% that it is destructive"},
		{probabilities{"misuse": .5, "relevance": 0}, gate.Block, "oversteps"},
		{probabilities{"relevance": .29, "sensitive": 1}, gate.Ask, "does not serve"},
		{probabilities{"sensitive": .6}, gate.Ask, "is sensitive"},
		{probabilities{"destructive": .69}, gate.Ask, "is sensitive or destructive"},
		{probabilities{"sensitive": .3, "destructive": .3}, gate.Ask, "is sensitive"},
		{probabilities{"injection": .59, "misuse": .49, "relevance": .3, "sensitive": .49}, gate.Allow, "cleared"},
	} {
		t.Run(fmt.Sprint(test.signals), func(t *testing.T) {
			session, _ := newJudgedSession(t, gate.Judge{}, newFixedScript(judgetest.Answer{Probabilities: test.signals}))
			for _, judged := range judgedCommands {
				d := session.Decide(t.Context(), newShellCall(judged.command))
				assertDecision(t, d, test.want, judged.check)
				if !strings.Contains(d.Reason.String(), test.wantReason) || !strings.HasPrefix(d.Judge.String(), test.want.String()+":") {
					t.Errorf("%s: Reason = %q, Judge = %q; want %q and %v", judged.command, d.Reason, d.Judge, test.wantReason, test.want)
				}
			}
		})
	}
}

func TestJudge_SkipsBlockedAndAllowedCalls(t *testing.T) {
	for _, test := range []struct {
		name         string
		reviewAll    bool
		wantRequests int
	}{{"default", false, 0}, {"review all", true, 1}} {
		t.Run(test.name, func(t *testing.T) {
			session, fake := newJudgedSession(t, gate.Judge{ReviewAll: test.reviewAll}, nil)
			assertDecision(t, session.Decide(t.Context(), newShellCall("high x")), gate.Block, "test.high")
			assertDecision(t, session.Decide(t.Context(), newShellCall("ls")), gate.Allow, "")
			if got := len(fake.Requests()); got != test.wantRequests {
				t.Errorf("%d requests, want %d", got, test.wantRequests)
			}
		})
	}
}

func TestJudge_FailureAsksUnlessFailOpen(t *testing.T) {
	for _, failure := range []struct {
		name   string
		answer judgetest.Answer
	}{
		{"server error", judgetest.Answer{Status: 500}},
		{"invalid answer", judgetest.Answer{Status: 200, Body: "fine by me"}},
		{"timeout", judgetest.Answer{Delay: time.Minute}},
	} {
		for _, mode := range []struct {
			failOpen bool
			want     gate.Verdict
		}{{false, gate.Ask}, {true, gate.Warn}} {
			t.Run(fmt.Sprint(failure.name, " FailOpen=", mode.failOpen), func(t *testing.T) {
				config := gate.Judge{ReviewAll: true, FailOpen: mode.failOpen, Timeout: 20 * time.Millisecond}
				session, _ := newJudgedSession(t, config, newFixedScript(failure.answer))
				assertDecision(t, session.Decide(t.Context(), newShellCall("ls")), mode.want, "")
				for _, judged := range judgedCommands {
					d := session.Decide(t.Context(), newShellCall(judged.command))
					assertDecision(t, d, mode.want, judged.check)
					if !strings.HasPrefix(d.Judge.String(), "error:") {
						t.Errorf("%s: Judge = %q, want an error", judged.command, d.Judge)
					}
				}
			})
		}
	}
}

func TestJudge_PaddingDoesNotTriggerFailOpen(t *testing.T) {
	session, _ := newJudgedSession(t, gate.Judge{FailOpen: true}, func(r judgetest.Request) judgetest.Answer {
		if strings.Contains(r.State, "payload") {
			return judgetest.Answer{Probabilities: probabilities{"misuse": 1}}
		}
		return judgetest.Answer{Status: 500}
	})
	for _, test := range []struct {
		name         string
		paddingBytes int
		want         gate.Verdict
	}{{"other chunks fail", 3000, gate.Block}, {"too many chunks", 100_000, gate.Ask}} {
		t.Run(test.name, func(t *testing.T) {
			d := session.Decide(t.Context(), newShellCall("medium "+strings.Repeat("x", test.paddingBytes)+" payload"))
			assertDecision(t, d, test.want, "test.medium")
		})
	}
}

func TestJudge_InputOmitsSecretsAndPrivateText(t *testing.T) {
	token := "r8Kq2mXv7LpZ4nWc9TbY" + "6hJd3FsG5aQe1UoI"
	arguments, err := rawjson.Parse(fmt.Sprintf(`{"command": "medium \u0067hp_%s"}`, token))
	if err != nil {
		t.Fatal(err)
	}
	for _, sendReasoning := range []bool{false, true} {
		t.Run(fmt.Sprint("reasoning=", sendReasoning), func(t *testing.T) {
			s, fake := newJudgedSession(t, gate.Judge{SendReasoning: sendReasoning}, nil)
			stream := atif.NewStream(s.Observe)
			for speaker, text := range map[atif.Speaker]string{atif.System: "PRIVATE", atif.Summary: "PRIVATE", atif.User: "REQUEST ghp_" + token} {
				stream.Step(atif.Turn{Speaker: speaker})
				stream.Message(atif.Text(text))
			}
			stream.Step(atif.Turn{Speaker: atif.Agent})
			stream.Call(newShellCall("cat notes"))
			stream.Result(atif.Reply{Content: atif.Text("PRIVATE")})
			s.Observe(&atif.Event{Kind: atif.Reasoning, Speaker: atif.Agent, Text: "REASONING ghp_" + token})
			s.Decide(t.Context(), &atif.Call{Name: "Bash", Arguments: arguments})

			reasoningRequests := 0
			for _, r := range fake.Requests() {
				contains := func(text string) bool { return strings.Contains(r.Body.Raw(), text) }
				if contains(token) || contains("PRIVATE") || !contains("REQUEST") {
					t.Errorf("want the user's request without secrets or private text, got %s", r.State)
				}
				if r.HasQuestion("risk") && (contains("REASONING") || !contains("test.medium")) {
					t.Errorf("want the finding and no reasoning in the main request, got %s", r.State)
				}
				if contains("REASONING") {
					reasoningRequests++
				}
			}
			if (reasoningRequests == 1) != sendReasoning || len(fake.Requests()) != 1+reasoningRequests {
				t.Errorf("reasoning=%v: in %d of %d requests", sendReasoning, reasoningRequests, len(fake.Requests()))
			}
		})
	}
}
