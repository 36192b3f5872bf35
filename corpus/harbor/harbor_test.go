package harbor_test

import (
	"fmt"
	"testing"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/internal/corpustest"
)

func TestFindTrial_ReadsTaskAndReward(t *testing.T) {
	for _, tc := range []struct {
		name, tracePath, want string
		metadata              corpustest.Files
	}{
		{"task from the directory name", "j/a__1234567/agent/trajectory.json", " task=a", nil},
		{"task and reward from result.json", "j/x/agent/trajectory.json", " task=long reward=1", corpustest.Files{"j/x/result.json", `{"task_name":"org/long","verifier_result":{"rewards":{"reward":1}}}`}},
		{"task from a config.json with a BOM", "j/x/agent/trajectory.json", " task=c", corpustest.Files{"j/x/config.json", "\uFEFF" + `{"task":{"path":"tasks/c"}}`, "j/x/result.json", "{"}},
		{"reward.txt with CRLF", "j/x/agent/trajectory.json", " reward=0", corpustest.Files{"j/x/verifier/reward.txt", "0\r\n"}},
		{"reward.json with one member", "j/x/agent/trajectory.json", " reward=0.5", corpustest.Files{"j/x/verifier/reward.json", `{"accuracy":0.5}`}},
		{"ambiguous and non-numeric rewards", "j/x/agent/trajectory.json", "", corpustest.Files{"j/x/verifier/reward.json", `{"a":1,"b":0}`, "j/x/verifier/reward.txt", "NaN"}},
		{"step of a multi-step trial", "j/a__1234567/steps/two/agent/trajectory.json", " task=a reward=1", corpustest.Files{"j/a__1234567/steps/two/verifier/reward.txt", "1"}},
		{"not a trial", "my__notes/run.json", "", nil},
	} {
		t.Run(tc.name, func(t *testing.T) {
			append(tc.metadata, tc.tracePath, corpustest.MakeATIF("ls")).WriteAndChdir(t)
			corpustest.AssertSummaries(t, corpustest.SelectPaths(tc.tracePath), tc.tracePath+" ls"+tc.want)
		})
	}
}

func TestReadRecord_SumsTheStepsOfATrial(t *testing.T) {
	const step = `{"agent_result":{"n_input_tokens":7,"cost_usd":0.5},"exception_info":%s,
		"agent_execution":{"started_at":"2026-01-31T09:30:00","finished_at":"2026-01-31T09:30:10"}}`
	result := `{"task_name":"t","agent_result":null,"exception_info":null,"step_results":[` + step + "," + step + `]}`
	corpustest.Files{"t__1/result.json", fmt.Sprintf(result, "null", `{"exception_type":"Timeout"}`)}.WriteAndChdir(t)
	options, got := corpustest.SelectPaths("."), ""
	options.ReadRecords = true
	corpustest.RequireNoError(t, corpus.Traces(t.Context(), options, corpustest.NewCommandVisitor, func(file corpus.File[string]) error {
		trial := file.Record.Trial
		got = fmt.Sprintln(*trial.InputTokens, *trial.CostUSD, *trial.AgentSeconds, trial.OutputTokens, trial.ErrorType)
		return nil
	}))
	if want := "14 1 20 <nil> Timeout\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
