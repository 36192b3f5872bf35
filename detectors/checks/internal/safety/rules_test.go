package safety_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/rulelist"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/ruletable"
	"github.com/tracegate/tracegate/detectors/checktest"
	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/internal/datafile/datafiletest"
)

// TestRuleFiles_AreValid parses every rules.txt, and checks that each table belongs to a check and
// that the package's code reads each list.
func TestRuleFiles_AreValid(t *testing.T) {
	engine := checktest.NewEngine(t, safety.Checks())
	files, err := doublestar.FilepathGlob("**/rules.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files: %v", len(files), err)
	}
	for _, file := range files {
		text, code := readFiles(t, file), readFiles(t, filepath.Join(filepath.Dir(file), "*.go"))
		datafiletest.CheckSections(t, datafile.Parse(text))
		lists := rulelist.Parse(text)
		for _, section := range lists.Sections() {
			t.Run(file+"/"+section.Name, func(t *testing.T) {
				id, _, _ := strings.Cut(section.Name, "/")
				if !strings.Contains(code, strconv.Quote(id)) {
					t.Fatalf("the package's code does not refer to %q", id)
				}
				if engine.Check(id) != nil {
					checkTable(t, lists, id)
				} else {
					checkList(t, lists, section.Name)
				}
			})
		}
	}
}

func readFiles(t *testing.T, glob string) (text string) {
	t.Helper()
	files, _ := filepath.Glob(glob)
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		text += string(content)
	}
	return text
}

func checkTable(t *testing.T, lists rulelist.Lists, id string) {
	t.Helper()
	table, err := ruletable.Parse(lists, id)
	if err != nil {
		t.Fatal(err)
	}
	for _, group := range table.Groups {
		if err := errors.Join(validateCommands(group.Commands), group.Writes.Validate()); err != nil {
			t.Error(err)
		}
	}
}

func checkList(t *testing.T, lists rulelist.Lists, name string) {
	t.Helper()
	var err error
	switch _, syntax, _ := strings.CutLast(name, "_"); syntax {
	case "commands":
		err = validateCommands(lists.Commands(name))
	case "paths":
		err = lists.Paths(name).Validate()
	case "tools":
		lists.Tools(name) // panics on an unknown term
	case "lines":
		datafiletest.CheckUnique(t, name, lists.Lines(name))
	case "words":
		datafiletest.CheckUnique(t, name, lists.Words(name))
	default:
		t.Errorf("the name has the unknown suffix %q", syntax)
	}
	if err != nil {
		t.Error(err)
	}
}

func validateCommands(patterns []pattern.Command) (err error) {
	for _, command := range patterns {
		err = errors.Join(err, command.Validate())
	}
	return err
}
