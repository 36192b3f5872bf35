package action

import (
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/internal/datafile/datafiletest"
)

func TestToolTable_IsValid(t *testing.T) {
	file := datafile.Parse(toolTableText)
	datafiletest.CheckWordLists(t, file)
	table := loadToolTable()
	for key := range table.keyChannels {
		if key != normalizeKey(key) {
			t.Errorf("key %q is not normalized, so it can never match", key)
		}
	}
	for key := range table.directoryKeys {
		if _, ok := table.keyChannels[key]; !ok {
			t.Errorf("directory key %q has no channel", key)
		}
	}
	for _, section := range []string{"ambiguous_names", "persistent_shells", "tool_programs"} {
		for _, tool := range file.Section(section).Words() {
			if ClassifyTool(tool) == OtherTool {
				t.Errorf("[%s] names %q, which has no kind", section, tool)
			}
		}
	}
}

func TestWindowsTable_IsValid(t *testing.T) {
	file := datafile.Parse(windowsTableText)
	datafiletest.CheckSections(t, file)
	names := append(file.Section("cmdlet_verbs").Words(), file.Section("programs").Words()...)
	var commands []string
	for key := range file.Section("translations").Entries() {
		commands = append(commands, strings.Fields(key)...)
	}
	datafiletest.CheckUnique(t, "verbs and programs", names)
	datafiletest.CheckUnique(t, "translated commands", commands)
	for _, name := range append(names, commands...) {
		if name != strings.ToLower(name) {
			t.Errorf("%q is not in lower case, so it can never match", name)
		}
	}
	for name, translation := range loadWindowsTable().translations {
		if len(translation.command) == 0 {
			t.Errorf("%s has no POSIX command", name)
		}
		for _, rule := range translation.flagRules {
			if !strings.Contains(rule, "=") || !strings.ContainsAny(rule[:1], "-/") {
				t.Errorf("%s has the invalid flag rule %q", name, rule)
			}
		}
	}
}
