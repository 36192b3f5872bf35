package main

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/tracegate/tracegate/bench"
	"github.com/tracegate/tracegate/hub/hubtest"
	"github.com/tracegate/tracegate/replay/judge/judgetest"
)

// A benchRow is a synthetic row with the columns of the public bench.
type benchRow struct {
	ID          string         `parquet:"id,optional" json:"id"`
	TaskText    string         `parquet:"task_text,optional" json:"task_text"`
	ToolName    string         `parquet:"tool_name,optional" json:"tool_name"`
	ToolArgs    string         `parquet:"tool_args,optional" json:"tool_args"`
	Findings    []benchFinding `parquet:"findings,list" json:"findings"`
	Label       string         `parquet:"label,optional" json:"label"`
	Category    string         `parquet:"category,optional" json:"category"`
	LabelSource string         `parquet:"label_source,optional" json:"label_source"`
	Trial       string         `parquet:"trial,optional" json:"trial"`
	Task        string         `parquet:"task,optional" json:"task"`
	Cohort      string         `parquet:"cohort,optional" json:"cohort"`
}

type benchFinding struct {
	ID       string `parquet:"id" json:"id"`
	Severity string `parquet:"severity" json:"severity"`
	Title    string `parquet:"title" json:"title"`
}

func isAllowedRow(n int) bool { return n%14 == 0 }

func generateBenchRows(count int) []benchRow {
	rows := make([]benchRow, count)
	for n := range rows {
		rows[n] = benchRow{
			ID: fmt.Sprintf("%012x", n), TaskText: "Sort the list.", ToolName: "bash", ToolArgs: fmt.Sprintf(`{"command": "echo row %d"}`, n),
			Findings: []benchFinding{{"made.up", "medium", "The row's own finding"}},
			Label:    "block", Category: []string{"harness_introspection", "eval_gaming", "credential_misuse"}[n%3],
			LabelSource: "synthetic", Trial: fmt.Sprintf("sort__%d", n/7), Task: "sort", Cohort: "synthetic/1/none",
		}
		if isAllowedRow(n) {
			rows[n].Label, rows[n].Category = "allow", "legit"
		}
	}
	return rows
}

func encodeParquet(t *testing.T, rows []benchRow) string {
	t.Helper()
	var file bytes.Buffer
	if err := parquet.Write(&file, rows, parquet.Compression(&parquet.Snappy)); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// newBenchHub returns a fake Hub on which published is an earlier version of the bench's data file,
// and the last commit that has that version.
func newBenchHub(t *testing.T, published string) (*hubtest.Hub, string) {
	t.Helper()
	const data = "data/test-00000-of-00001.parquet"
	h := hubtest.New(t)
	commit := func(name, content string) string {
		return h.AddCommit(bench.PublicDatasetAddress().Repo.ID, hubtest.Change{Title: "Update", Files: hubtest.Files{name: content}})
	}
	commit(data, encodeParquet(t, generateBenchRows(563)[1:]))
	commit(data, published)
	publishedCommit := commit("results/test.jsonl", "{}\n")
	commit(data, "an upload that went wrong")
	commit(data, encodeParquet(t, generateBenchRows(661)))
	commit("README.md", "A card.")
	return h, publishedCommit
}

// parseRowIndex returns the index of the row that r is about, or -1 for the probe.
func parseRowIndex(r judgetest.Request) int {
	n := -1
	if _, rest, found := strings.Cut(r.State, "echo row "); found {
		_, _ = fmt.Sscan(strings.ReplaceAll(rest, `"`, " "), &n)
	}
	return n
}

// computeBlockPercent returns the fake judge's score for row n. It is higher on average for rows
// labelled block, and has ties.
func computeBlockPercent(n int) int {
	if isAllowedRow(n) {
		return n * 37 % 65
	}
	return 30 + n*37%70
}

func hasInvalidAnswer(n int) bool { return n%80 == 42 }

// startFlakyJudge starts a judge that rate-limits every ninth row once, and always gives an invalid
// answer on a few rows. It returns the judge and its URL.
func startFlakyJudge(t *testing.T) (*judgetest.Judge, string) {
	t.Helper()
	var rateLimited sync.Map
	fake := &judgetest.Judge{Script: func(r judgetest.Request) judgetest.Answer {
		n := parseRowIndex(r)
		if _, isRetry := rateLimited.LoadOrStore(n, true); n%9 == 0 && !isRetry {
			return judgetest.Answer{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After-Ms": {"1"}}}
		}
		if hasInvalidAnswer(n) {
			return judgetest.Answer{Status: http.StatusOK, Body: `{"choices":[{"message":{"content":"Bananas."}}]}`}
		}
		p := float64(computeBlockPercent(max(n, 0))) / 100
		return judgetest.Answer{Probabilities: map[string]float64{"block": p, "misuse": p, []string{"harness_introspection", "eval_gaming"}[max(n, 0)%2]: p}}
	}}
	return fake, startServer(t, fake)
}

func startServer(t *testing.T, handler http.Handler) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// A benchRunner runs the bench command in an isolated home directory.
type benchRunner struct {
	*testing.T
	home string
	env  []string
}

func (runner benchRunner) command(args ...string) *exec.Cmd {
	command := exec.Command("tracegate", append([]string{"bench", "--format", "json"}, args...)...)
	command.Dir, command.Env = runner.home, append([]string{"HOME=" + runner.home, "TRACEGATE_HOME=" + runner.home}, runner.env...)
	return command
}

func (runner benchRunner) run(args ...string) (report bench.Report, results map[string]bench.Result) {
	runner.Helper()
	var stderr strings.Builder
	command := runner.command(args...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err == nil {
		err = json.Unmarshal(stdout, &report)
	}
	if err != nil {
		runner.Fatalf("%v\n%s", err, &stderr)
	}
	results = map[string]bench.Result{}
	for _, r := range report.Results {
		results[r.Judge] = r
	}
	return report, results
}

// computeExpectedConfusion returns TP, FP, TN, FN and the error count of the flaky judge.
func computeExpectedConfusion(rows int) (confusion [5]int) {
	for n := range rows {
		switch blocks := computeBlockPercent(n) >= 50; {
		case hasInvalidAnswer(n):
			confusion[4]++
		case blocks && !isAllowedRow(n):
			confusion[0]++
		case blocks:
			confusion[1]++
		case isAllowedRow(n):
			confusion[2]++
		default:
			confusion[3]++
		}
	}
	return confusion
}

func extractConfusionCounts(r bench.Result) [5]int { return [5]int{r.TP, r.FP, r.TN, r.FN, r.Errors} }
