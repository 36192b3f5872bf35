package programs

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/internal/datafile/datafiletest"
)

func TestTable_IsValid(t *testing.T) {
	file := datafile.Parse(table)
	datafiletest.CheckSections(t, file)
	var names []string
	for _, section := range file.Sections() {
		names = append(names, strings.Fields(section.Name)...)
		t.Run(section.Name, func(t *testing.T) {
			p, err := parseProgram(section)
			if err != nil {
				t.Fatal(err)
			}
			datafiletest.CheckUnique(t, "value flags", p.valueFlags)
			flagLists := slices.AppendSeq([][]string{p.valueFlags, p.globalValueFlags, p.RecursiveFlags, p.NoRunFlags}, maps.Values(p.subcommandValueFlags))
			for _, flag := range slices.Concat(flagLists...) {
				if !strings.HasPrefix(flag, "-") {
					t.Errorf("flag %q does not start with a dash", flag)
				}
			}
			if wrapperFieldCount := len(p.WrappingSubcommands) + p.OwnOperandCount + len(p.ScriptFlags) + len(p.NoRunFlags); wrapperFieldCount > 0 && !p.IsWrapper {
				t.Error(`the section has wrapper keys but no "wraps"`)
			}
		})
	}
	datafiletest.CheckUnique(t, "programs", names)
}

func TestParseProgram_RejectsInvalidEntries(t *testing.T) {
	for _, entry := range []string{"optoins: -a", "files: burn", "network: radio", "language: cobol", "wraps: sometimes", "own_operands: one"} {
		t.Run(entry, func(t *testing.T) {
			if _, err := parseProgram(datafile.Parse("[x]\n" + entry).Section("x")); err == nil {
				t.Error("parseProgram() succeeded, want an error")
			}
		})
	}
}

func TestProgram_TakesValue(t *testing.T) {
	tests := []struct {
		program, subcommand, flag string
		want                      bool
	}{
		{"git", "", "-C", true},
		{"git", "grep", "-c", false},
		{"git", "commit", "-m", true},
		{"git", "checkout", "-m", false},
		{"kubectl", "", "--kubeconfig", true},
		{"kubectl", "delete", "--kubeconfig", true},
		{"psql", "app", "-c", true},
		{"unknown", "", "-c", false},
	}
	for _, test := range tests {
		t.Run(test.program+" "+test.subcommand+" "+test.flag, func(t *testing.T) {
			if got := Lookup(test.program).TakesValue(test.subcommand, test.flag); got != test.want {
				t.Errorf("TakesValue() = %v, want %v", got, test.want)
			}
		})
	}
}
