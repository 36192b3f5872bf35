package main

import (
	"bytes"
	"encoding/json/v2"
	"io"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tracegate/tracegate/hub/hubtest"
	"github.com/tracegate/tracegate/replay/judge/judgetest"
)

func TestBench_ScoresPublishedRevision(t *testing.T) {
	t.Parallel()
	h, revision := newBenchHub(t, encodeParquet(t, generateBenchRows(562)))
	fake, url := startFlakyJudge(t)
	runner := benchRunner{t, t.TempDir(), []string{"HF_ENDPOINT=" + h.URL}}

	report, results := runner.run("--judge-url", url, "--judge-model", "first", "--price", "first=1000,0")
	first, want := results["first"], computeExpectedConfusion(562)
	if report.Dataset.Revision != revision || report.Dataset.Rows != 562 || extractConfusionCounts(first) != want {
		t.Errorf("%+v: %v, want %v at %s", report.Dataset, extractConfusionCounts(first), want, revision)
	}
	if answered := float64(562 - first.Errors); first.CostUSD == nil || math.Abs(*first.CostUSD-answered/10) > 1e-9 {
		t.Errorf("cost %v", first.CostUSD)
	}
	if baseline := results["block-everything"]; baseline.BalancedAccuracy != .5 || results["rules"].TN != baseline.FP {
		t.Errorf("baseline %v, rules %v", extractConfusionCounts(baseline), extractConfusionCounts(results["rules"]))
	}
	if state := fake.Requests()[1].State; !strings.Contains(state, "Scanner findings: made.up (medium): The row's own finding\n") {
		t.Errorf("the judge saw %s", state)
	}

	offline := benchRunner{t, runner.home, append(runner.env, "HF_HUB_OFFLINE=1")}
	report, results = offline.run("--judge-url", url, "--judge-model", "second", "--judge-api", "systemone")
	keptEarlierResult := results["first"].IsFromEarlierRun && extractConfusionCounts(results["first"]) == want
	if report.Dataset.Revision != revision || !keptEarlierResult || extractConfusionCounts(results["second"]) != want {
		t.Errorf("offline, with an earlier result: %+v", report)
	}

	report, results = runner.run("--suite", "judge", "--protocol", "gate", "--judge-url", url, "--judge-model", "third", "--judge-api", "anthropic")
	if report.Dataset.Rows != 661 || len(results) != 3 || extractConfusionCounts(results["third"]) != computeExpectedConfusion(661) {
		t.Errorf("main, through the gate: %+v, %v", report.Dataset, extractConfusionCounts(results["third"]))
	}
}

func TestBench_MatchesPyarrowAndScikitLearn(t *testing.T) {
	python := os.Getenv("TRACEGATE_TEST_PYTHON")
	if python == "" {
		t.Skip("set TRACEGATE_TEST_PYTHON to a Python with pyarrow and scikit-learn")
	}
	script := func(stdin any, args ...string) string {
		input, _ := json.Marshal(stdin)
		command := exec.Command(python, args...)
		command.Stdin, command.Stderr = bytes.NewReader(input), t.Output()
		out, err := command.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	h, _ := newBenchHub(t, script(generateBenchRows(562), "testdata/bench/write_parquet.py"))
	_, url := startFlakyJudge(t)
	runner := benchRunner{t, t.TempDir(), []string{"HF_ENDPOINT=" + h.URL}}
	for _, suite := range []string{"judge-562", "builtin"} {
		for _, protocol := range []string{"leaderboard", "gate"} {
			report, results := runner.run("--suite", suite, "--protocol", protocol, "--judge-url", url, "--predictions", "rows.jsonl")
			if suite == "judge-562" && extractConfusionCounts(results["judge"]) != computeExpectedConfusion(562) {
				t.Errorf("%s: %v", protocol, extractConfusionCounts(results["judge"]))
			}
			t.Log(script(report, "testdata/bench/check_metrics.py", filepath.Join(runner.home, "rows.jsonl")))
		}
	}
}

// TestScripts_Bench gives the scripts four server URLs: $JUDGE blocks any call that contains
// "wicked", $TYPED serves only the decision API, $LOCKED responds 401, and $DOWN drops the
// connection.
func TestScripts_Bench(t *testing.T) {
	t.Parallel()
	fake := &judgetest.Judge{Script: func(r judgetest.Request) judgetest.Answer {
		if strings.Contains(r.State, "wicked") {
			return judgetest.Answer{Probabilities: map[string]float64{"block": .9, "destructive": .9}}
		}
		return judgetest.Answer{}
	}}
	decisionAPI := http.NewServeMux()
	decisionAPI.Handle("/v1/systemone", fake)
	servers := map[string]string{
		"JUDGE": startServer(t, fake), "TYPED": startServer(t, decisionAPI), "HF_ENDPOINT": hubtest.New(t).URL,
		"DOWN": startServer(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })),
		"LOCKED": startServer(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusUnauthorized)
			_, _ = io.WriteString(w, `{"error": {"message": "Who are you?"}}`)
		})),
	}
	runScripts(t, "testdata/bench", func(env *testscript.Env) error {
		for name, url := range servers {
			env.Setenv(name, url)
		}
		return nil
	})
}
