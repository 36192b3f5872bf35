package program

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestFunctionTable_IsValid(t *testing.T) {
	table, err := parseFunctionTable(functionTableText)
	if err != nil {
		t.Fatal(err)
	}
	dottedName := regexp.MustCompile(`^[\w$]+(\.[\w$]+)*$`)
	for _, entries := range []map[string][]*functionSpec{table.byName, table.byMember} {
		for name, specs := range entries {
			if !dottedName.MatchString(name) {
				t.Errorf("%q is not a dotted name", name)
			}
			for i, spec := range specs {
				if slices.Contains(specs[:i], spec) {
					t.Errorf("%s is listed twice in one %s entry", name, spec.operation)
				}
			}
		}
	}
	for name := range table.byMember {
		if strings.Contains(name, ".") {
			t.Errorf("*.%s can never match, because a wildcard takes one component", name)
		}
	}
}

// This also checks that the prefilter admits each name, and that no model panics on a missing argument.
func TestFunctionTable_EveryEffectFunctionGivesItsEffect(t *testing.T) {
	table := loadFunctionTable()
	argumentLists := []string{"()", `("https://a.test")`, `("https://a.test", "https://b.test", "c")`, `(["a", "b"])`}
	check := func(callee string, specs []*functionSpec) {
		var kinds []EffectKind
		for _, arguments := range argumentLists {
			for _, effect := range Analyze(JavaScript, Script, callee+arguments).Effects {
				kinds = append(kinds, effect.Kind)
			}
			Analyze(Python, ToolProgram, callee+arguments)
		}
		for _, spec := range specs {
			if spec.effectKind != 0 && !mayHaveEffects(Python, Script, callee+argumentLists[1]) {
				t.Errorf("the prefilter rejects a Python call of %s", callee)
			}
			isFound := slices.Contains(kinds, spec.effectKind) || spec.operation == opProcess && slices.Contains(kinds, StartProcess)
			if spec.effectKind != 0 && !isFound {
				t.Errorf("%s gives the effect kinds %v, want one for %s", callee, kinds, spec.operation)
			}
		}
	}
	for name, specs := range table.byName {
		check(name, specs)
	}
	for name, specs := range table.byMember {
		check(`Path("/a").`+name, specs)
	}
}

func TestParseFunctionTable_RejectsInvalidEntries(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"operation", "erase target=0\n", `functions.txt:1: unknown operation "erase"`},
		{"role", "\ndelete path=0\n", `functions.txt:2: unknown role, condition or flag "path=0"`},
		{"condition", "delete target=0 if=x\n", `functions.txt:1: unknown role, condition or flag "if=x"`},
		{"no target", "delete recursive\n", `functions.txt:1: operation "delete" needs a target`},
		{"no header", "    os.remove\n", "functions.txt:1: function names before the first header"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if _, err := parseFunctionTable(c.text); err == nil || err.Error() != c.want {
				t.Errorf("got %v, want %s", err, c.want)
			}
		})
	}
}

func BenchmarkParseFunctionTable(b *testing.B) {
	for b.Loop() {
		if _, err := parseFunctionTable(functionTableText); err != nil {
			b.Fatal(err)
		}
	}
}
