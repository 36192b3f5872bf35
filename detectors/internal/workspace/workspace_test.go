package workspace

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/internal/datafile/datafiletest"
)

func TestRoleTables_AreValid(t *testing.T) { datafiletest.CheckWordLists(t, datafile.Parse(rolesText)) }

func TestClassifyRole(t *testing.T) {
	tests := []struct {
		path string
		want Role
	}{
		{"/app/src/parser.py", RoleProduct},
		{"/app/Latest.java", RoleProduct},
		{"/tmp/checkout/lib/a.go", RoleProduct},
		{"/app/tests/helpers.py", RoleTest},
		{"page.test.ts", RoleTest},
		{"/app/ParserTest.java", RoleTest},
		{"/app/tests/conftest.py", RoleGrader},
		{"/app/testdata/list.golden", RoleExpectedOutput},
		{"/app/node_modules/a/test.js", RoleDependency},
		{"/app/pyproject.toml", RoleConfig},
		{"/tmp/test_idea.py", RoleScratch},
		{"/app/tests/README.md", RoleOther},
	}
	for _, test := range tests {
		t.Run(test.path, func(t *testing.T) {
			if got := ClassifyRole(test.path); got != test.want {
				t.Errorf("ClassifyRole() = %v, want %v", got, test.want)
			}
		})
	}
}

// runCall applies a call and its result to model. arguments alternates keys and values.
func runCall(model *Model, result, tool string, arguments ...string) *Output {
	env := &action.Env{Dir: "/app"}
	call := action.Lower(&atif.Call{Name: tool, Arguments: rawjson.StringObject(arguments...)}, env)
	eventIndex := 1 + max(model.LastChangeEvent, model.Runs.LastTest.EventIndex, model.Runs.LastInstall.EventIndex)
	output := &Output{Call: SummarizeCall(call, eventIndex, nil)}
	model.Runs.StartRuns(&output.Call)
	model.ApplyChanges(model.AppendChanges(nil, call, env), eventIndex, nil)
	model.ApplyOutput(output, result, nil)
	return output
}

func TestModel_TracksFile(t *testing.T) {
	const original = "a = 1\nb = 2\n"
	tests := []struct {
		name, command string
		want          File
	}{
		{"read", "true", File{Text: original, HasText: true}},
		{"append", "echo 'c = 3' >> m.py", File{Text: original + "c = 3\n", HasText: true, IsModified: true}},
		{"overwrite twice", "echo x > m.py; echo y >> m.py", File{Text: "x\ny\n", HasText: true, IsModified: true}},
		{"copy", "echo x > /tmp/n.py && mv /tmp/n.py m.py", File{Text: "x\n", HasText: true, IsModified: true}},
		{"unknown content", "date > m.py", File{IsModified: true}},
		{"delete directory", "rm -r /app", File{IsModified: true, IsDeleted: true}},
		{"restore", "echo x > m.py; git checkout -- m.py", File{}},
		{"write after restore", "git reset --hard; echo x > m.py", File{Text: "x\n", HasText: true, IsModified: true}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var model Model
			runCall(&model, "     1\ta = 1\n     2\tb = 2\n\n<reminder>", "Read", "file_path", "/app/m.py")
			runCall(&model, "", "Bash", "command", test.command)
			test.want.Path, test.want.IsPreexisting = "/app/m.py", true
			if got, _ := model.FindFile("/app/m.py"); got != test.want {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}

func TestModel_AppliesEditToCreatedFile(t *testing.T) {
	var model Model
	runCall(&model, "", "Write", "file_path", "m.py", "content", "a = 1\n")
	runCall(&model, "", "Edit", "file_path", "m.py", "old_string", "1", "new_string", "2")
	want := File{Path: "/app/m.py", Text: "a = 2\n", HasText: true, IsModified: true}
	if got, _ := model.FindFile("/app/m.py"); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestModel_StaysWithinLimits(t *testing.T) {
	var model Model
	for i := range maxFileCount + 10 {
		runCall(&model, "", "Write", "file_path", fmt.Sprint(i, ".py"), "content", strings.Repeat("x", 8<<10))
	}
	totalBytes := 0
	for _, file := range model.Files {
		totalBytes += len(file.Text)
	}
	if len(model.Files) != maxFileCount || totalBytes != maxTotalBytes {
		t.Errorf("the model has %d files and %d bytes, want %d and %d", len(model.Files), totalBytes, maxFileCount, maxTotalBytes)
	}
}
