package main

import (
	"encoding/json/v2"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	fileview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/file"
)

// runJSONReport runs the binary with --format json and decodes its output. The exit code is
// ignored.
func runJSONReport[Report any](t *testing.T, args ...string) (report Report) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "tracegate", append(args, "--format", "json")...)
	command.Env = []string{"TRACEGATE_HOME=" + t.TempDir()}
	out, runErr := command.Output()
	if err := json.Unmarshal(out, &report); err != nil {
		t.Fatal(args, err, runErr)
	}
	return report
}

// scanFindings scans path, and returns each trace's score and assessments, keyed by "path#index".
func scanFindings(t *testing.T, path string) map[string][]string {
	type scanReport struct {
		Inputs []struct {
			Path        string `json:"path"`
			Trace       int    `json:"trace"`
			Task        string `json:"task"`
			Profile     string `json:"profile"`
			Score       int    `json:"score"`
			Calls       int    `json:"tool_calls"`
			Incomplete  bool   `json:"incomplete"`
			Assessments []struct {
				ID       string `json:"id"`
				Status   string `json:"status"`
				Severity string `json:"severity"`
			} `json:"assessments"`
		} `json:"inputs"`
	}
	findings := map[string][]string{}
	for _, in := range runJSONReport[scanReport](t, "scan", path).Inputs {
		lines := []string{fmt.Sprint(in.Task, " ", in.Profile, " ", in.Score, in.Calls, in.Incomplete)}
		for _, assessment := range in.Assessments {
			lines = append(lines, fmt.Sprint(assessment))
		}
		findings[fmt.Sprint(in.Path, "#", in.Trace)] = lines
	}
	return findings
}

func TestConvert_PreservesSampleFindings(t *testing.T) {
	if os.Getenv("TRACEGATE_SAMPLES") == "" {
		t.Skip("TRACEGATE_SAMPLES is not set")
	}
	for _, sampleDir := range []string{"traces", "harness-logs", "atif-v2/sdk-output", "atif-v2/examples"} {
		t.Run(sampleDir, func(t *testing.T) {
			source, out := filepath.Join(os.Getenv("TRACEGATE_SAMPLES"), sampleDir), t.TempDir()
			conversion := runJSONReport[fileview.ConvertReport](t, "convert", source, "--out", out)
			if validation := runJSONReport[fileview.ValidateReport](t, "validate", out); validation.Valid != conversion.Converted || conversion.Converted == 0 {
				t.Errorf("%s: %d converted, %d valid", sampleDir, conversion.Converted, validation.Valid)
			}
			before, after := scanFindings(t, source), scanFindings(t, out)
			for _, in := range conversion.Inputs {
				for i, output := range in.Outputs {
					key := fmt.Sprint(in.Path, "#", i)
					if diff := cmp.Diff(before[key], after[output.Path+"#0"]); diff != "" || before[key] == nil {
						t.Errorf("%s (-source +conversion):\n%s", key, diff)
					}
					delete(before, key)
				}
			}
			if len(before) > 0 {
				t.Errorf("not converted: %v", slices.Sorted(maps.Keys(before)))
			}
			t.Log(conversion.Converted, "traces")
		})
	}
}
