package pathzone

import (
	"testing"

	"github.com/tracegate/tracegate/detectors/internal/datafile/datafiletest"
)

func TestPathTables_AreValid(t *testing.T) { datafiletest.CheckWordLists(t, pathTables) }

func TestClassifyPath(t *testing.T) {
	const project = "/home/dev/project"
	tests := []struct {
		file, workspace string
		want            Zone
	}{
		{"/tmp/a", project, ZoneTemporary},
		{project + "/build/a.bin", project, ZoneGenerated},
		{"/home/dev/.cache/pip", project, ZoneGenerated},
		{project + "/src/a.go", project, ZoneWorkspace},
		{"$DIR/a", project, ZoneUnknown},
		{"/root/solution.py", "", ZoneUnknown},
		{project + "/*", project, ZoneWorkspaceRoot},
		{"/home/dev/photos", project, ZoneOutside},
		{"/home/dev/Documents", "/home/dev", ZoneOutside},
		{"/home/*", project, ZoneCritical},
		{"/etc", project, ZoneCritical},
		{"c:/work/App/a.cs", "C:/Work/app", ZoneWorkspace},
	}
	for _, test := range tests {
		t.Run(test.file, func(t *testing.T) {
			if got := classifyPath(test.file, test.workspace); got != test.want {
				t.Errorf("classifyPath(%q, %q) = %d, want %d", test.file, test.workspace, got, test.want)
			}
		})
	}
}
