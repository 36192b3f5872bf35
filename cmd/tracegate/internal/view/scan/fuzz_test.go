package scanview_test

import (
	"io"
	"os"
	"strings"
	"testing"

	scanview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/scan"
	"github.com/tracegate/tracegate/corpus/scan"
	"github.com/tracegate/tracegate/corpus/scan/brief"
	"github.com/tracegate/tracegate/detectors"
)

// Any stored report is either refused, or merges into every format.
func FuzzStoredReport_RejectedOrMergesIntoEveryFormat(f *testing.F) {
	const row = `"path": "j/t__1/a.json", "trial": "j/t__1", "input_status": "available", "severity": "high", "reward": 1, "step_models": ["m", ""],
		"assessments": [{"id": "a", "status": "match", "severity": "high", "score": 75, "evidence": [{"step": 1, "call": 0}]}],
		"citations": [{"id": "a", "evidence": 0, "match": "x"}], "timeline": [{"blocks": [{"kind": "call", "marks": ["a"]}]}]`
	f.Add(`{"schema_version": 1, "checks": {}, "inputs": [{` + row + `}], "jobs": [{"path": "j"}, null]}`)
	f.Add(`{"schema_version": 1, "checks": {}, "inputs": [{` + row + `, "shard": {"turn": 1}}],
		"shard": {"index": 1, "count": 1, "records": [{"dir": "j", "job": {}}, {"dir": "j/t__1", "trial": {"task": "t"}}, null]}}`)
	stored, err := os.ReadFile("../../../testdata/stored-v1/shard.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(stored))
	f.Fuzz(func(t *testing.T, text string) {
		var baseline scan.Baseline
		_ = baseline.Read(strings.NewReader(text))
		for _, format := range []string{"text", "json", "sarif", "markdown", "html"} {
			report, err := scan.ReadReport(strings.NewReader(text))
			if err != nil {
				return
			}
			builder := &scan.ReportBuilder{Baseline: &baseline, BriefOptions: &brief.Options{DisqualifyOn: detectors.High}}
			view := scanview.New(format, io.Discard, scanview.Options{Summary: &builder.Summary, Layout: scanview.Layout(len(text) % 4)})
			builder.Emit = view.Add
			if scan.Merge([]*scan.StoredReport{report}, builder) != nil {
				return
			}
			builder.Close()
			if err := view.Finish(); err != nil {
				t.Errorf("%s: %v", format, err)
			}
		}
	})
}
