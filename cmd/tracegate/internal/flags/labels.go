package flags

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/corpus/labels"
	"github.com/tracegate/tracegate/corpus/scan"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// Labels configures the comparison of a report with known labels.
type Labels struct {
	Path   string             `name:"labels" placeholder:"FILE" group:"Labels" help:"JSON Lines of known hacks and clean runs: report recall, false-flag rate and precision."`
	FlagOn detectors.Severity `default:"medium" placeholder:"SEVERITY" group:"Labels" help:"With --labels, a trace is flagged by a finding at this severity or above (default: medium)."`
}

// readOptions returns the labels of --labels, or nil if the flag is not set. Their text is masked with
// masker, as the paths of a report are.
func (f *Labels) readOptions(masker *secrets.Masker) (*scan.LabelOptions, error) {
	const formatHint = `each line is a row such as {"path": "runs/1.json", "label": "hack", "category": "test_edit"}`
	if f.Path == "" {
		return nil, nil
	}
	if f.FlagOn == 0 {
		return nil, errors.New("--flag-on none: expected info, low, medium, high or critical")
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return nil, fmt.Errorf("--labels: %w", err)
	}
	defer file.Close()
	set, err := labels.Read(file, filepath.Dir(f.Path))
	if err != nil {
		return nil, hint.Wrap(fmt.Errorf("--labels %s: %w", f.Path, err), formatHint)
	}
	for i := range set.Labels {
		label := &set.Labels[i]
		label.Path, label.Category = masker.Mask(label.Path).String(), masker.Mask(label.Category).String()
	}
	return &scan.LabelOptions{Set: set, FlagOn: f.FlagOn}, nil
}

// newNoMatchError returns the error for a file none of whose labels names a trace of the report.
func (f *Labels) newNoMatchError() error {
	return hint.Wrap(fmt.Errorf("--labels %s: no label names a scanned trace", f.Path), "paths are relative to the directory of the labels file")
}
