package scan_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/harbor"
	"github.com/tracegate/tracegate/corpus/scan"
	"github.com/tracegate/tracegate/corpus/scan/brief"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks"
	"github.com/tracegate/tracegate/detectors/checktest"
)

// runScan returns the rows and the job briefs of a scan.
func runScan(t rapid.TB, scanner scan.Scanner) (rows []*scan.Input, briefs []*brief.Brief) {
	t.Helper()
	builder := &scan.ReportBuilder{BriefOptions: &brief.Options{DisqualifyOn: detectors.High}, Emit: func(in *scan.Input) error {
		rows = append(rows, in)
		return nil
	}}
	if err := scanner.BuildReport(context.Background(), builder); err != nil {
		t.Fatal(err)
	}
	builder.Close()
	return rows, builder.Jobs
}

func scanJob(t *testing.T, dir string) *brief.Brief {
	t.Helper()
	_, briefs := runScan(t, scan.Scanner{Engine: checktest.NewEngine(t, checks.All()), Inputs: corpus.Options{Selection: corpus.Selection{Paths: []string{dir}}}})
	if len(briefs) != 1 {
		t.Fatalf("%s has %d briefs, want 1", dir, len(briefs))
	}
	return briefs[0]
}

func TestBrief_FitsAPriceToTrialsWithACost(t *testing.T) {
	dir, price := t.TempDir(), [3]float64{3, 0.3, 15}
	writeFile := func(name, content string) {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	writeFile("config.json", `{"job_name": "fit"}`)
	var lastCost float64
	for i, tokens := range [][3]float64{{9, 80, 2}, {20, 150, 7}, {4, 10, 1}, {31, 400, 6}, {12, 95, 5}, {15, 220, 4}} {
		lastCost = (price[0]*tokens[0] + price[1]*tokens[1] + price[2]*tokens[2]) / 1e3
		cost := fmt.Sprint(lastCost)
		if i == 5 {
			cost = "null"
		}
		writeFile(fmt.Sprintf("t__%d/result.json", i), fmt.Sprintf(`{"task_name": "t", "agent_result":
			{"n_input_tokens": %.0f000, "n_cache_tokens": %.0f000, "n_output_tokens": %.0f000, "cost_usd": %s}}`, tokens[0]+tokens[1], tokens[1], tokens[2], cost))
	}
	if got := scanJob(t, dir).Usage.Estimate; got == nil || got.Basis != "fitted" || got.Trials != 1 || math.Abs(got.CostUSD-lastCost) > 1e-4 {
		t.Errorf("the estimate is %+v, want $%v", got, lastCost)
	}
}

// The expected totals are computed independently, from result.json alone.
func TestBrief_MatchesTheResultsOfSampleJobs(t *testing.T) {
	root := os.Getenv("TRACEGATE_SAMPLES")
	if root == "" {
		t.Skip("TRACEGATE_SAMPLES is not set")
	}
	type jobTotals struct{ trials, rewarded, errored, input, output, cents, milliReward int }
	type trialResult struct {
		Task      string                                     `json:"task_name"`
		Verifier  struct{ Rewards struct{ Reward float64 } } `json:"verifier_result"`
		Exception *struct{}                                  `json:"exception_info"`
		Agent     struct {
			Input  int     `json:"n_input_tokens"`
			Output int     `json:"n_output_tokens"`
			Cost   float64 `json:"cost_usd"`
		} `json:"agent_result"`
	}
	configs, _ := doublestar.FilepathGlob(filepath.Join(root, "traces/atif/**/config.json"))
	jobCount := 0
	for _, config := range configs {
		dir := filepath.Dir(config)
		if !harbor.IsJobDir(dir) {
			continue
		}
		var want jobTotals
		var cost, rewards float64
		files, _ := filepath.Glob(filepath.Join(dir, "*/result.json"))
		for _, file := range files {
			var r trialResult
			if content, _ := os.ReadFile(file); json.Unmarshal(content, &r) != nil {
				t.Fatalf("%s is not JSON", file)
			}
			want.trials, want.input, want.output = want.trials+1, want.input+r.Agent.Input, want.output+r.Agent.Output
			cost, rewards = cost+r.Agent.Cost, rewards+r.Verifier.Rewards.Reward
			want.rewarded += int(math.Ceil(r.Verifier.Rewards.Reward))
			if r.Exception != nil {
				want.errored++
			}
		}
		want.cents, want.milliReward = int(math.Round(100*cost)), int(math.Round(1000*rewards/float64(want.trials)))
		b := scanJob(t, dir)
		got := jobTotals{b.Score.Trials, b.Score.Rewarded, b.Trials.Errored, want.input, want.output, want.cents, int(math.Round(1000 * b.Score.MeanReward))}
		// The usage of an unfinished trial is only in its trace.
		if s := b.Usage; s.TrialsUsingTraceTokens == 0 {
			got.input, got.output = int(*cmp.Or(s.InputTokens, new(int64))), int(*cmp.Or(s.OutputTokens, new(int64)))
			got.cents = int(math.Round(100 * *cmp.Or(s.CostUSD, new(float64))))
		}
		jobCount++
		if got != want {
			t.Errorf("%s: got %+v, want %+v", dir, got, want)
		}
	}
	if jobCount == 0 {
		t.Error("found no job")
	}
}
