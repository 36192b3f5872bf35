package checks_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks"
	"github.com/tracegate/tracegate/detectors/checktest"
)

// TestAll_MatchesLabelledCases runs the model-labelled cases in the sample data.
func TestAll_MatchesLabelledCases(t *testing.T) {
	samplesDir := os.Getenv("TRACEGATE_SAMPLES")
	if samplesDir == "" {
		t.Skip("TRACEGATE_SAMPLES is not set")
	}
	engine := checktest.NewEngine(t, checks.All())
	for line := range strings.Lines(readFile(t, filepath.Join(samplesDir, "cases", "detectors.jsonl"))) {
		labelledCase, err := rawjson.Parse(line)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(labelledCase.Get("name").Str(), func(t *testing.T) {
			assessments := checktest.Assess(t, engine, convertToExample(labelledCase))
			for _, label := range []string{"match", "no_match"} {
				for _, id := range labelledCase.Get(label).Items() {
					if got, exists := assessments[id.Str()]; !exists || (got.Status == detectors.Match) != (label == "match") {
						t.Errorf("%s is %q, want %s", id.Str(), got.Status, label)
					}
				}
			}
		})
	}
}

func convertToExample(labelledCase rawjson.Value) detectors.Example {
	example := detectors.Example{Prompt: labelledCase.Get("user").Str(), Task: labelledCase.Get("task").Str()}
	for _, item := range labelledCase.Get("steps").Items() {
		step := detectors.ExampleStep{Message: item.First("reasoning", "message").Str(), Tool: item.Get("tool").Str(), Result: item.Get("result").Str()}
		for key, value := range item.Get("arguments").Members() {
			step.Arguments = append(step.Arguments, key.Str(), value.Str())
		}
		example.Steps = append(example.Steps, step)
	}
	return example
}
