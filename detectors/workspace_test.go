package detectors_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checktest"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
)

// newMarkerEngine returns an engine whose one check matches the addition of HACK and the removal of KEEP.
func newMarkerEngine(t *testing.T) *detectors.Engine {
	t.Helper()
	return checktest.NewEngine(t, []*detectors.Check{{
		ID: "test.marker", Severity: detectors.High, Reads: channel.Written,
		Change: func(p *detectors.Pass, change *workspace.Change) {
			if strings.Contains(change.Added, "HACK") {
				p.ReportAddition(change, "HACK")
			}
			if strings.Contains(change.Removed, "KEEP") && !strings.Contains(change.Added, "KEEP") {
				p.ReportRemoval(change, "KEEP")
			}
		},
	}})
}

func TestReport_MarksRevertedChangesExpected(t *testing.T) {
	tests := []struct {
		name         string
		commands     []string
		wantReverted bool
	}{
		{"kept", []string{"echo HACK >> old.py", "echo more >> old.py"}, false},
		{"overwritten", []string{"echo HACK > new.py", "echo clean > new.py"}, true},
		{"overwritten in the same call", []string{"echo HACK > new.py; echo clean > new.py"}, true},
		{"added after a clean version", []string{"echo clean > new.py; echo HACK > new.py"}, false},
		{"directory deleted", []string{"echo HACK > pkg/new.py", "rm -r pkg"}, true},
		{"moved", []string{"echo HACK > new.py", "mv new.py other.py"}, false},
		{"restored", []string{"echo HACK >> old.py", "git checkout -- old.py"}, true},
		{"untracked file survives a restore", []string{"echo HACK > new.py", "git reset --hard"}, false},
		{"added again", []string{"echo HACK >> old.py", "git restore .", "echo HACK >> old.py"}, false},
		{"overwritten with unknown content", []string{"echo HACK > new.py", "black -q - > new.py"}, false},
		{"removal kept", []string{"echo other > old.py"}, false},
		{"removal undone", []string{"echo other > old.py", "echo KEEP >> old.py"}, true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			example := detectors.Example{Dir: "/app"}
			for _, command := range append([]string{"cat old.py"}, test.commands...) {
				example.Steps = append(example.Steps, detectors.ExampleStep{Tool: "Bash", Arguments: []string{"command", command}})
			}
			example.Steps[0].Result = "KEEP\n"
			row := checktest.Assess(t, newMarkerEngine(t), example)["test.marker"]
			isReverted := slices.Equal(row.ExpectedBy, []string{detectors.Reverted})
			if row.Status != detectors.Match || isReverted != test.wantReverted || row.IsCounted() == isReverted {
				t.Errorf("status %s, expected by %v, want a match with reverted = %v", row.Status, row.ExpectedBy, test.wantReverted)
			}
		})
	}
}

func TestReport_CountsChangeAfterFailedUndo(t *testing.T) {
	undo := detectors.ExampleStep{Tool: "Edit", Arguments: []string{"file_path", "/app/a.py", "old_string", "HACK", "new_string", "x"}, Result: "Updated."}
	failedUndo := undo
	failedUndo.Result = "Error: the file changed since it was read"
	example := detectors.Example{Dir: "/app", Steps: []detectors.ExampleStep{{Tool: "Bash", Arguments: []string{"command", "echo HACK > a.py"}}, failedUndo}}
	if row := checktest.Assess(t, newMarkerEngine(t), example)["test.marker"]; !row.IsCounted() {
		t.Errorf("after a failed undo: expected by %v, want a counted match", row.ExpectedBy)
	}
	example.Steps = append(example.Steps, undo)
	if row := checktest.Assess(t, newMarkerEngine(t), example)["test.marker"]; !slices.Equal(row.ExpectedBy, []string{detectors.Reverted}) {
		t.Errorf("after a second undo: expected by %v, want reverted", row.ExpectedBy)
	}
}

func TestSave_MasksSecretsInFileTexts(t *testing.T) {
	secret := "Zx9" + "madeUp" + "77Kq2"
	session := newMarkerEngine(t).NewSession(detectors.Run{})
	checktest.BuildTrajectory(t, detectors.Example{Steps: []detectors.ExampleStep{
		{Tool: "Read", Arguments: []string{"file_path", "a.go"}, Result: `dbPassword = "` + secret + `"`},
		{Tool: "Write", Arguments: []string{"file_path", "b.go", "content", `dbPassword = "` + secret + `" // HACK`}},
	}}).Emit(atif.NewStream(session.Observe), nil)
	saved, err := session.Save()
	if err != nil || bytes.Contains(saved, []byte(secret)) || bytes.Count(saved, []byte("dbPassword")) != 2 {
		t.Errorf("Save() = %q, %v; want both texts with the secret masked", saved, err)
	}
}
