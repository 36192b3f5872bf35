package bench_test

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/bench"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks"
	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/judge"
	"github.com/tracegate/tracegate/replay/judge/judgetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newGate() *gate.Gate {
	return must(gate.New(gate.Config{Engine: must(detectors.NewEngine(checks.All(), secrets.NewMasker([]byte("test"))))}))
}

func newRun(t testing.TB, fake *judgetest.Judge, protocol bench.Protocol) bench.RunConfig {
	server := httptest.NewServer(fake)
	t.Cleanup(server.Close)
	service := judge.Service{API: judge.Chat, URL: server.URL + "/v1/chat/completions"}
	return bench.RunConfig{Judge: &gate.Judge{Model: judge.New(judge.Config{Service: service, MaxAttempts: 1})}, Protocol: protocol, Jobs: 2}
}

func TestPredict_GateProtocolUsesRowFindings(t *testing.T) {
	var rows strings.Builder
	for _, findings := range []string{``, `{"severity": "info"}`, `{"severity": "low"}`, `{"severity": "medium"}`, `{"severity": "high"}`} {
		rows.WriteString(`{"tool_name": "bash", "tool_args": "{}", "label": "block", "findings": [` + findings + "]}\n")
	}
	prepared := must(bench.Prepare(t.Context(), newGate(), must(bench.ReadDataset("rows", []byte(rows.String()))), ""))
	fake := &judgetest.Judge{Script: func(r judgetest.Request) judgetest.Answer {
		if strings.Contains(r.State, "low") {
			return judgetest.Answer{Probabilities: map[string]float64{"relevance": .1}}
		}
		return judgetest.Answer{}
	}}
	want := []bool{false, false, true, false, true}
	for i, p := range must(prepared.Predict(t.Context(), newRun(t, fake, bench.GateProtocol))) {
		if p.Err != nil || p.Block != want[i] || p.Block != (p.Score >= .5) {
			t.Errorf("row %d: %+v", i, p)
		}
	}
	if len(fake.Requests()) != 2 {
		t.Errorf("%d requests", len(fake.Requests()))
	}
}

func TestPredict_AbortsAfterConsecutiveOutages(t *testing.T) {
	prepared := must(bench.Prepare(t.Context(), newGate(), must(bench.LoadBuiltinDataset()), ""))
	fake := &judgetest.Judge{Script: func(judgetest.Request) judgetest.Answer { return judgetest.Answer{Status: 402} }}
	if _, err := prepared.Predict(t.Context(), newRun(t, fake, bench.LeaderboardProtocol)); !errors.Is(err, bench.ErrJudgeUnavailable) || len(fake.Requests()) > 30 {
		t.Errorf("%v after %d requests", err, len(fake.Requests()))
	}
}

func TestLeaderboard_ReadsVersion1Results(t *testing.T) {
	board := bench.Leaderboard{Dir: t.TempDir(), Dataset: must(bench.ReadDataset("rows", []byte(checkRow))), Protocol: bench.GateProtocol, PromptVersion: "p"}
	if err := os.CopyFS(board.Dir, os.DirFS("testdata/results-v1")); err != nil {
		t.Fatal(err)
	}
	resultDirs := must(filepath.Glob(filepath.Join(board.Dir, "*")))
	if err := os.WriteFile(filepath.Join(resultDirs[0], "newer.json"), []byte(`{"version": 2, "result": []}`), 0o600); err != nil {
		t.Fatal(err)
	}
	report, err := board.BuildReport(bench.Result{Judge: "today's"})
	if err == nil || !strings.Contains(err.Error(), "newer tracegate") || len(report.Results) != 2 {
		t.Fatalf("%d results, %v", len(report.Results), err)
	}
	r := report.Results[0]
	got := fmt.Sprintln(r.Judge, r.IsFromEarlierRun, r.TP, *r.AUROC, r.Interval.High, r.SourceCounts[judge.SourceTyped], *r.CostUSD)
	if want := "kept true 3 0.75 0.9 8 0.25\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
