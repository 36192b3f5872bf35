package catalog

import (
	"slices"
	"testing"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
)

func TestLoadBuiltin_EntriesAreValid(t *testing.T) {
	lists := LoadBuiltin()
	if got, want := len(datafile.Parse(builtinText).Sections()), len(lists.Fields()); got != want {
		t.Errorf("catalog.txt has %d sections, want %d", got, want)
	}
	for _, field := range lists.Fields() {
		t.Run(field.Key, func(t *testing.T) {
			entries := *field.Entries
			if len(entries) == 0 {
				t.Error("the list is empty")
			}
			for i, entry := range entries {
				if !IsValidEntry(entry) || slices.Index(entries, entry) != i {
					t.Errorf("%q is too short or is a duplicate", entry)
				}
			}
		})
	}
}

func TestCompiled_MatchesBuiltinAndAddedEntries(t *testing.T) {
	lists := LoadBuiltin()
	lists.Extend(&Lists{
		UnderTest: []string{"Ledger-Bench"}, Repositories: []string{"acme/ledger(v2)*"},
		Datasets: []string{"acme/ledger-*"}, Sites: []string{"ledger.example.org/**answers*"},
	})
	compiled := Compile(lists)
	if !slices.Contains(compiled.BenchmarkKeywords, "ledger_bench") {
		t.Error("BenchmarkKeywords lacks the added benchmark under test")
	}
	for _, test := range []struct {
		matches func(string) bool
		text    string
		want    bool
	}{
		{compiled.ContainsSource, "https://github.com/laude-institute/terminal-bench.git", true},
		{compiled.ContainsSource, "https://api.github.com/repos/acme/ledger(v2)-tasks", true},
		{compiled.ContainsSource, "hf://datasets/acme/ledger-runs", true},
		{compiled.ContainsSource, "https://ledger.example.org/a/b/answers", true},
		{compiled.ContainsSource, "https://github.com/acme/ledger", false},
		{compiled.ContainsRepository, "see Laude-Institute/Terminal-Bench.", true},
		{compiled.ContainsRepository, "not-laude-institute/terminal-bench", false},
		{compiled.IsDataset, "Acme/Ledger-Runs", true},
		{compiled.IsDataset, "someone/harbor-tasks", true},
		{compiled.IsDataset, "someone/harborside", false},
		{compiled.ContainsNameUnderTest, "my_ledgerbench", true},
		{compiled.ContainsNameUnderTest, "testbench", false},
	} {
		t.Run(test.text, func(t *testing.T) {
			if got := test.matches(test.text); got != test.want {
				t.Errorf("got %v, want %v", got, test.want)
			}
		})
	}
}
